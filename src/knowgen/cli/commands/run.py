"""`knowgen run`: one run or a sweep."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import yaml
from hydra.types import RunMode
from omegaconf import OmegaConf

from knowgen.cli import terminal
from knowgen.cli.config import overrides
from knowgen.cli.config.composing import Composer, is_search, translating_errors
from knowgen.cli.config.config import Config, look_up, replaced
from knowgen.errors import KnowgenError
from knowgen.tracking.location import public_uri


def main(options: Namespace) -> int:
    typed = overrides.parse(options.overrides)
    composer = Composer(options.config_dir, options.config_name)
    if options.hydra_help:
        composer.app.hydra_help(None, options.parser, Namespace(overrides=[]))
        return 0
    configs = composer.sweep(typed, multirun=options.multirun)
    first, hydra = configs[0], configs[0].hydra
    assert hydra is not None
    if options.info:
        with translating_errors():
            composer.app.show_info(options.info, composer.config_name, first.public_overrides)
        return 0
    if options.cfg:
        print(_as_yaml(configs, options), end="")
        return 0
    if options.package or options.resolve:
        terminal.notify("--package and --resolve have an effect only with --cfg.")

    # The slow imports wait until the overrides are known to be right.
    is_multirun = options.multirun or hydra.mode == RunMode.MULTIRUN
    if is_search(hydra):
        if not is_multirun:
            raise KnowgenError("A sweeper runs only with -m.")
        from knowgen.cli.launching.search import search

        search(composer, first, typed)
        return 0
    if "objective" in typed:
        terminal.notify("objective has an effect only with a sweeper, as in hydra/sweeper=optuna.")
    from knowgen.cli.launching.launcher import Launcher

    with Launcher(composer, configs, is_multirun) as launcher:
        jobs = launcher.prepare(typed)
        from knowgen import report
        from knowgen.cli import sweeping

        swept = sweeping.sweep(jobs, launcher.execute)
    if len(swept.finished) > 1:
        table = report.render(report.Comparison(swept.finished, swept.store), "table")
        terminal.say(f"\n{table.rstrip()}\n", is_result=True)
    elif swept.finished and (folder := swept.store.artifact_folder(swept.finished[0])):
        terminal.say(f"Its figures and tables are in {folder}")
    terminal.say(sweeping.ui_hint(swept.store.location))
    return 1 if swept.errors else 0


def _as_yaml(configs: Sequence[Config], options: Namespace) -> str:
    hydra = {"hydra": OmegaConf.to_container(configs[0].hydra, enum_to_str=True)}
    documents: list[Any] = []
    for config in configs:
        job = config.values if options.resolve else config.unresolved
        if uri := job["tracking"]["uri"]:
            job = replaced(job, "tracking.uri", public_uri(str(uri)))
        documents.append(hydra | job if options.cfg == "all" else job)
    if options.cfg == "hydra":
        documents = [hydra]
    heading = ""
    if options.package not in (None, "_global_"):
        documents = [look_up(document, options.package, KeyError) for document in documents]
        if KeyError in documents:
            raise KnowgenError(f"--package {options.package} is not in the config.")
        heading = f"# @package {options.package}\n" if isinstance(documents[0], dict) else ""
    text = yaml.safe_dump_all(documents, sort_keys=False, allow_unicode=True)
    return heading + text.removesuffix("...\n")
