"""A learner that never ends."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from sklearn.dummy import DummyClassifier


class Hanging(DummyClassifier):
    """Notes its children and a temporary folder in `left.txt`, then never yields to Python."""

    def fit(self, X, y):
        sleeper = [sys.executable, "-c", "import time; time.sleep(300)"]
        pids = [subprocess.Popen(sleeper, start_new_session=apart).pid for apart in (False, True)]
        Path("left.txt").write_text(f"{pids[0]} {pids[1]} {tempfile.mkdtemp()}")
        re.fullmatch("(a+)+b", "a" * 100)
