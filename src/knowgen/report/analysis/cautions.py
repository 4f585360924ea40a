"""Ways in which groups differ apart from their settings, and which a reader should be told of."""

from collections.abc import Iterable, Iterator, Sequence

from knowgen.metrics import TIMES
from knowgen.records.stored_run import SOURCE_TAG
from knowgen.report.analysis import pooling, summaries
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import counted

#: Sets of groups that a reader will hold against each other.
Blocks = Iterable[Sequence[Group]]

_CHECKPOINT_KEYS = ("learner.n_trials", "n_checkpoints")


def mixed_sources(groups: Sequence[Group], keys: Sequence[str]) -> Iterator[str]:
    if mixed := [g for g in groups if len({run.tags.get(SOURCE_TAG) for run in g.runs}) > 1]:
        example = f" (such as {mixed[0].label(keys)})" if keys else ""
        yield (
            f"Runs from different versions of the source code are mixed in "
            f"{counted(len(mixed), 'group')}{example}. Run them again to replace the older ones."
        )


def uneven_pools(blocks: Blocks, pool: Sequence[str]) -> Iterator[str]:
    for groups in blocks:
        if keys := pooling.uneven_keys([group.runs for group in groups], pool):
            yield (
                f"The groups do not all pool the same values of {' and '.join(keys)} in the same "
                "shares on each data seed, which alone can make them differ. Add the missing "
                "runs, or select the values that all have."
            )


def uneven_checkpoints(blocks: Blocks, metrics: Sequence[str]) -> Iterator[str]:
    times = TIMES.keys() & set(metrics)
    for groups in blocks if times else ():
        timed = [
            [run for run in group.runs if times & summaries.run_values(run.metrics).keys()]
            for group in groups
        ]
        for key in _CHECKPOINT_KEYS:
            if len({frozenset(run.params.get(key) for run in runs) for runs in timed if runs}) > 1:
                yield (
                    f"The groups differ in {key}, which sets how far apart the checkpoints are. "
                    "A time to 100% is read at a checkpoint, so that alone can make times differ."
                )
