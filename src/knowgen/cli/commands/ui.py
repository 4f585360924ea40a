"""`knowgen ui`: the MLflow UI on this store."""

from argparse import Namespace
from collections.abc import Callable

from knowgen.cli import terminal
from knowgen.cli.config import overrides
from knowgen.sweep import shutdown
from knowgen.tracking import ui
from knowgen.tracking.store import Store


def main(options: Namespace) -> int:
    typed = overrides.parse(options.overrides)
    location, experiment = overrides.take_store(typed)
    overrides.refuse_rest(typed, "ui")
    # Opening the store first also mends the artifact paths of one that was moved.
    store = Store(location)
    experiments = store.experiments(experiment)
    if location.is_server:
        _show_links(store.shared_view_link, str(location), experiments)
        terminal.say('To keep the columns after a reload, choose "Override saved view" there.')
        return 0
    terminal.say("Starting the MLflow UI. Ctrl-C stops it.")
    server = ui.UiServer(location, ui.free_port(options.port, location.ui_port))
    try:
        with shutdown.on_stop(server.stop):
            server.wait_until_ready()
            _show_links(server.link, server.address, experiments)
            server.serve_forever()
    finally:
        server.stop()


def _show_links(link: Callable[[str], str], address: str, experiments: dict[str, str]) -> None:
    links = [f"{name}: {link(key)}" for key, name in experiments.items()]
    terminal.say("\n".join(links) or address, is_result=True)
