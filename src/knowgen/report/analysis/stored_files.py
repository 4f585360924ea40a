"""The files that runs stored, each fetched once however many sections of a report use it."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from knowgen.formats.formula_escaping import plain_text
from knowgen.records.stored_run import RunArchive, StoredRun
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.param_values import counted
from knowgen.report.analysis.statistics import Floats

Rows = list[dict[str, str]]


def read_table(archive: RunArchive, run: StoredRun, name: str) -> Rows:
    """The rows of a run's CSV file; none if it is missing or cut short."""
    text = (archive.read_artifact(run, name) or b"").decode("utf-8-sig", "replace")
    try:
        rows = list(csv.DictReader(io.StringIO(text, newline="")))
    except csv.Error:
        return []
    if any(None in row or None in row.values() for row in rows):
        return []
    return [{column: plain_text(cell) for column, cell in row.items()} for row in rows]


class StoredFiles:
    def __init__(self, archive: RunArchive, notify: Callable[[str], None]) -> None:
        self._archive, self._notify = archive, notify
        self._tables: dict[tuple[str, str], Rows] = {}

    def table(self, run: StoredRun, name: str, columns: Iterable[str]) -> Rows:
        """As `read_table`, but none if it lacks one of `columns`."""
        if (run.run_id, name) not in self._tables:
            self._tables[run.run_id, name] = read_table(self._archive, run, name)
        rows = self._tables[run.run_id, name]
        return rows if rows and set(columns) <= rows[0].keys() else []

    def rows(
        self,
        groups: Sequence[Group],
        name: str,
        columns: Sequence[str],
        has_file: Callable[[StoredRun], bool],
    ) -> Iterator[tuple[int, StoredRun, dict[str, str]]]:
        """Each row of each run's file, after its group's position, with a notice of any gaps."""
        n_missing = 0
        for position, group in enumerate(groups):
            for run in filter(has_file, group.runs):
                rows = self.table(run, name, columns)
                n_missing += not rows
                yield from ((position, run, row) for row in rows)
        if n_missing:
            self._notify(
                f"Left out {counted(n_missing, 'run')} whose {name} is missing or unreadable."
            )

    def curve(self, run: StoredRun, metric: str) -> Floats:
        """Rows of step and value, from `curves.csv` or else from the store's own history."""
        points: Sequence[tuple[object, object]] = []
        if "n_trials" in run.metrics and metric in run.metrics:
            if rows := self.table(run, "curves.csv", ["step"]):
                points = [(row["step"], row[metric]) for row in rows if row.get(metric)]
            else:
                points = self._archive.read_curve(run, metric)
        return np.array(points, dtype=float).reshape(-1, 2)
