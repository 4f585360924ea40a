"""Training that its caller drives, so that the model can be scored on the way."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(eq=False)
class Training:
    """One fit in progress. Steps count the examples presented, and pauses change nothing learned.

    >>> by_tens = Training(n_steps=30, train=lambda step, target: step + 10)
    >>> by_tens.advance(11), by_tens.advance(99)
    (20, 30)
    """

    n_steps: int
    #: Trains from one step towards another, and returns the step that it has reached.
    train: Callable[[int, int], int]
    #: Ends the training wherever it stands, with work such as compaction. Call it once.
    finish: Callable[[], None] = lambda: None
    #: False if the first `advance` trains to the end.
    is_online: bool = True
    step: int = 0

    def advance(self, step: int) -> int:
        """Train up to `step`, or to the end of its epoch or batch, and return the step reached."""
        target = min(int(step), self.n_steps)
        while self.step < target:
            self.step = self.train(self.step, target)
        return self.step

    def complete(self) -> None:
        """Train to the last step, and finish."""
        self.advance(self.n_steps)
        self.finish()
