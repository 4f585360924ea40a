"""From a store to a comparison."""

import os
from collections.abc import Mapping, Sequence

from knowgen.records.identity import param_text
from knowgen.report import Comparison
from knowgen.tracking.location import Location, uri_or_environment
from knowgen.tracking.store import Store


def compare(
    select: Mapping[str, object] | None = None,
    *,
    metrics: Sequence[str] = (),
    pool: Sequence[str] = (),
    dir: str | os.PathLike[str] = ".",
    uri: str | None = None,
    experiment: str | None = None,
) -> Comparison:
    """Compare the stored runs, grouped as `knowgen compare` groups them.

    Parameters
    ----------
    select
        The runs to keep: a value or a list of values by key, as in `{"sampler": ["srs", "ris"]}`.
    metrics
        The metrics to show. By default these are the main ones that the runs have.
    pool
        The settings to average over.
    dir, uri, experiment
        The `tracking.*` keys. `uri=""` ignores MLFLOW_TRACKING_URI.

    Returns
    -------
    Comparison
        The groups, whose tables are DataFrames.
    """
    store = Store(Location.of(dir, uri_or_environment(uri)))
    wanted = {key: _as_words(values) for key, values in (select or {}).items()}
    runs = store.runs(experiment)
    return Comparison(runs, store, select=wanted, metrics=_as_words(metrics), pool=_as_words(pool))


def _as_words(values: object) -> list[str]:
    several = values if isinstance(values, list | tuple | range | set) else [values]
    return [param_text(value) for value in several]
