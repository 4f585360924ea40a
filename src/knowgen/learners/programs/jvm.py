"""Java commands in a JVM that stays, since starting one takes far longer than a small fit."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from subprocess import PIPE, STDOUT, CompletedProcess, Popen
from tempfile import TemporaryDirectory

from knowgen.errors import KnowgenError, shortened

#: By process, class path and working folder. Each ends when its input closes, with this process.
_jvms: dict[tuple[int, str, Path], Popen[str]] = {}
_one_call = threading.Lock()


def run_main(class_path: str, words: Sequence[str], cwd: Path) -> CompletedProcess[str]:
    """What `java -cp class_path words` would print and exit with."""
    key = os.getpid(), class_path, cwd
    with _one_call, TemporaryDirectory(prefix="knowgen-java-") as folder:
        if (jvm := _jvms.pop(key, None)) is None or jvm.poll() is not None:
            java = ["java", "-cp", class_path, str(Path(__file__).with_name("RunMains.java"))]
            jvm = Popen(java, cwd=cwd, stdin=PIPE, stdout=PIPE, stderr=STDOUT, encoding="utf-8")
        Path(folder, "words").write_text("\0".join(words), encoding="utf-8")
        try:
            print(folder, file=jvm.stdin, flush=True)
            said: list[str] = []
            while (line := jvm.stdout.readline()) not in ("0\n", "1\n"):  # type: ignore[union-attr]
                if not line:
                    raise KnowgenError(
                        f"Java ended with {jvm.wait()} while it ran {words[0]}. It must be version "
                        f"11 or newer, with its compiler. {shortened(' '.join(said), 300)}"
                    )
                said.append(line.strip())
        except BaseException:  # its next answer would be to this call
            jvm.kill()
            jvm.communicate()
            raise
        _jvms[key] = jvm
        out, err = (Path(folder, name).read_text("utf-8") for name in ("stdout", "stderr"))
    return CompletedProcess(words, int(line), out, err)
