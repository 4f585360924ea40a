import threading
from concurrent.futures import ThreadPoolExecutor

from knowgen.tracking.location import Location
from knowgen.tracking.run_writer import DataInput, RunContent, RunWriter
from knowgen.tracking.store import Store


def test_runs_that_store_the_same_new_data_set_at_once_all_list_it(home):
    store = Store(Location.of(home), create=True)
    experiment_id = store.open_experiment("race")
    together, digests = threading.Barrier(4, timeout=30), list("abcdefgh")

    def record(name):
        writer = RunWriter(store, experiment_id, name, RunContent())
        for digest in digests:
            together.wait()
            writer.add(RunContent(data=[DataInput("rows", digest, 10, 2)]))
        return writer.run_id

    with ThreadPoolExecutor(4) as threads:
        for run_id in threads.map(record, "1234"):
            inputs = store.client.get_run(run_id).inputs.dataset_inputs
            assert sorted(each.dataset.digest for each in inputs) == digests
