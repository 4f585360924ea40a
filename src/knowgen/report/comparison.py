"""Grouped runs that display as their table, in a terminal and in a notebook."""

from knowgen.report.analysis.grouped_runs import GroupedRuns
from knowgen.report.tables import rendering


class Comparison(GroupedRuns):
    """Finished runs in groups of replicates, and the tables that compare the groups.

    Each method returns a DataFrame that starts with `keys`, the fewest settings that tell the
    groups apart, and whose index is the group's position in `groups`.

    Parameters
    ----------
    runs : sequence of StoredRun
        Those that did not finish are left out, with a notice.
    archive : RunArchive
        The store that holds the runs' files.
    select : mapping of str to sequence of str, optional
        Keeps the runs that have one of the listed values for each key.
    metrics : sequence of str, optional
        Limits the tables to these metrics.
    pool : sequence of str, optional
        The settings to average over on purpose.

    Examples
    --------
    >>> from knowgen.records.stored_run import StoredRun
    >>> runs = [
    ...     StoredRun(f"{learner}{seed}", "", "knowgen", "1", "FINISHED", 0,
    ...               {"learner": learner, "data_seed": seed}, {}, {"test_accuracy": score})
    ...     for learner, seed, score in [("knn", "0", 0.8), ("knn", "1", 0.9), ("tree", "0", 0.7)]
    ... ]
    >>> Comparison(runs, archive=None).summary()[["learner", "mean", "n"]]
      learner  mean  n
    0     knn  0.85  2
    1    tree  0.70  1
    """

    def __repr__(self) -> str:
        return rendering.render(self).rstrip()

    def _repr_html_(self) -> str:
        return rendering.for_notebook(self)
