"""One run: draw data from a domain, train a learner, and hold the model against the concept."""

from knowgen.run.checks import check
from knowgen.run.data import training_set
from knowgen.run.result import Result
from knowgen.run.running import Observer, run
from knowgen.settings import Settings

__all__ = ["Observer", "Result", "Settings", "check", "run", "training_set"]
