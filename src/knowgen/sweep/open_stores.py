"""The stores that this process has opened."""

from functools import cache

from knowgen.sweep import shutdown
from knowgen.tracking.location import Location
from knowgen.tracking.store import Store


@cache
def open_store(location: Location, experiment: str) -> tuple[Store, str]:
    """The store and the experiment's id, opened once in each process."""
    with shutdown.uninterrupted():
        store = Store(location, create=True)
        return store, store.open_experiment(experiment)
