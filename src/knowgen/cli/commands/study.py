"""`knowgen study`: the runs that a study file asks for, then their report."""

from argparse import Namespace
from pathlib import Path

from knowgen.cli import terminal
from knowgen.cli.config import overrides
from knowgen.cli.config.composing import Composer
from knowgen.cli.config.overrides import Overrides
from knowgen.cli.launching.launcher import Launcher
from knowgen.cli.studies import files
from knowgen.cli.studies.added_learners import study_configs
from knowgen.errors import KnowgenError
from knowgen.records.study import Study


def main(options: Namespace) -> int:
    study = files.load(options.subject, options.config_dir)
    typed = overrides.parse(options.overrides)
    composer = Composer(options.config_dir, options.config_name)
    presets = overrides.parse(
        ["resume=true", "hydra/launcher=joblib", f"tracking.experiment={study.name}"]
    )
    return (_benchmark if study.benchmark else _sweeps)(study, options, composer, presets, typed)


def _sweeps(
    study: Study, options: Namespace, composer: Composer, presets: Overrides, typed: Overrides
) -> int:
    if options.published:
        raise KnowgenError(f"--published is for a benchmark, which {study.name} is not.")
    configs = study_configs(study.sweeps, options.add_learner, composer, presets, typed)
    with Launcher(composer, configs) as launcher:
        jobs = launcher.prepare(typed)
        # These slow imports would keep the workers from starting.
        from knowgen import report
        from knowgen.cli import sweeping

        swept = sweeping.sweep(jobs, launcher.execute)
    if not swept.finished:
        terminal.say("No run finished, so there is no report.")
        return 1
    page = report.write_report(
        report.Comparison(swept.finished + swept.failed, swept.store),
        options.out or swept.store.location.folder / "reports" / study.name,
        title=study.title,
        description=study.description,
        sections=study.report,
        added=options.add_learner,
    )
    terminal.say(f"The report is in {page}", is_result=True)
    terminal.say(sweeping.ui_hint(swept.store.location))
    return 1 if swept.errors else 0


def _benchmark(
    study: Study, options: Namespace, composer: Composer, presets: Overrides, typed: Overrides
) -> int:
    from knowgen import report
    from knowgen.cli import sweeping
    from knowgen.cli.studies import ladder
    from knowgen.cli.studies.benchmark import Benchmark

    assert study.benchmark is not None
    benchmark = Benchmark(study.benchmark, options.add_learner, composer, presets, typed)
    climbs = benchmark.climbs(use_published=options.published or bool(options.add_learner))
    sweeps = ladder.run_rungs(climbs, composer, typed)
    page, ranking = report.write_benchmark(
        benchmark.results(climbs),
        sweeps[0].store if sweeps else None,
        Path(options.out or benchmark.folder / "reports" / study.name),
        title=study.title,
        description=study.description,
    )
    terminal.say(f"\n{ranking}\n\nThe report is in {page}", is_result=True)
    if sweeps:
        terminal.say(sweeping.ui_hint(sweeps[0].store.location))
    return 1 if any(swept.errors for swept in sweeps) else 0
