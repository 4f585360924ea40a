"""`knowgen study`: the runs that a study file asks for, then their report."""

from argparse import Namespace
from pathlib import Path

from knowgen.cli import terminal
from knowgen.cli.config import overrides
from knowgen.cli.config.composing import Composer
from knowgen.cli.launching.launcher import Launcher
from knowgen.cli.studies import files
from knowgen.cli.studies.added_learners import study_configs


def main(options: Namespace) -> int:
    study = files.load(options.subject, options.config_dir)
    typed = overrides.parse(options.overrides)
    composer = Composer(options.config_dir, options.config_name)
    presets = overrides.parse(
        ["resume=true", "hydra/launcher=joblib", f"tracking.experiment={study.name}"]
    )
    if study.suite:
        from knowgen.cli.studies.benchmark import Benchmark

        benchmark = Benchmark(study.suite, options.add_learner, composer, presets, typed)
        configs = benchmark.configs
    else:
        benchmark = None
        configs = study_configs(study.sweeps, options.add_learner, composer, presets, typed)
    with Launcher(composer, configs) as launcher:
        jobs = launcher.prepare(typed)
        if benchmark:
            benchmark.check(jobs)
        # These slow imports would keep the workers from starting.
        from knowgen import report
        from knowgen.cli import sweeping

        swept = sweeping.sweep(jobs, launcher.execute)
    if swept.finished:
        location = swept.store.location
        comparison = report.Comparison(swept.finished + swept.failed, swept.store)
        folder = Path(options.out or location.folder / "reports" / study.name)
        if benchmark:
            results = benchmark.results(jobs, swept.finished)
            page, ranking = report.write_benchmark(
                results, comparison, folder, title=study.title, description=study.description
            )
            terminal.say(f"\n{ranking}\n", is_result=True)
        else:
            page = report.write_report(
                comparison,
                folder,
                title=study.title,
                description=study.description,
                sections=study.report,
                added=options.add_learner,
            )
        terminal.say(f"The report is in {page}", is_result=True)
        terminal.say(sweeping.ui_hint(location))
    else:
        terminal.say("No run finished, so there is no report.")
    return 1 if swept.errors else 0
