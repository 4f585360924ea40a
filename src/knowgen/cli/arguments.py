"""Commands, flags and help. Nothing heavy is imported here, so that --help is instant."""

import argparse
import sys
import textwrap
from collections.abc import Sequence
from typing import NoReturn

from knowgen.cli.config import catalogue
from knowgen.tracking.location import redact

_COMMANDS = {
    "run": (
        "train and score one run, or a sweep with -m",
        "learner=xcs sampler=ris -m seed=0,1,2",
        "domain=position -m sampler=srs,ris 'seed=range(10)' hydra/launcher=joblib",
        "domain=gaussians learner=tree tune=true",
        "domain=rules domain.path=concept.txt learner=sklearn.svm.SVC learner.C=10",
        "domain=data domain.path=votes.arff learner=random_forest",
        "learner=ucs --cfg job",
    ),
    "compare": (
        "mean ± std over the stored runs; overrides other than tracking.* select runs",
        "learner=xcs sampler=srs,ris --tests",
        "--metric pct_optimal --pool learner.population_size --format latex",
        "tracking.experiment=paper --out reports/paper",
    ),
    "study": (
        "run a study's sweeps on all cores, skipping finished runs, and write its report",
        "course",
        "paper domain=position learner.n_trials=10000",
        "benchmark_quick --add-learner sklearn.svm.SVC learner.C=10",
    ),
    "ui": ("open the MLflow UI on this store", "tracking.dir=results --port 5001"),
    "generate": (
        "write the training set that `run` would use, as CSV or ARFF",
        "domain=position sampler=srs n_train=100 out=train.csv",
        "domain=rules domain.path=concept.pla out=train.csv",
    ),
    "optimal": ("print the domain's [O], or write it as CSV", "domain=carry out=optimal.csv"),
    "score": (
        "score a rule file from any tool against the domain",
        "domain=multiplexer rules=population.csv out=score.json",
        "domain=monks rules=decision_list.txt ordered=true",
    ),
    "repeat": ("run a stored run again, and check that its metrics are the same", "3f9c01ab"),
}
_TAKE_CONFIGS = ("run", "study", "generate", "optimal", "score")
_INFO = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")
_ADD_LEARNER = "enter your own learner in the study, by its import path or its YAML file's name"
_PUBLISHED = "in a benchmark, take the published runs and do not train those learners again"
_COMPLETION = 'install tab completion: eval "$(knowgen -sc install=bash)"'


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {redact(message)}. See {self.prog} --help.\n")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    command = argv[0] if argv else ""
    if {"-sc", "--shell-completion"} & set(argv):
        request = [word for word in argv if "=" in word]
        return argparse.Namespace(command="complete", request=request, commands=list(_COMMANDS))
    if command not in _COMMANDS:
        _answer_without_command(command)
    parser = _parser(command)
    # Hydra's own parser takes no overrides after a flag, as in `learner=xcs -m seed=0,1`.
    options = parser.parse_intermixed_args(argv[1:], argparse.Namespace(command=command))
    options.parser = parser
    if "subject" in options:  # a study's name or a run's id, wherever it stands among them
        given = [options.subject, *options.overrides]
        options.subject, *options.overrides = sorted(given, key=lambda word: "=" in word)
    return options


def _answer_without_command(word: str) -> NoReturn:
    if word == "--version":
        from knowgen.records.provenance import version

        print(f"knowgen {version()}")
    elif word in ("", "-h", "--help", "help"):
        print("knowgen: how much of a known concept does a learner recover?\n")
        print("usage: knowgen COMMAND [key=value ...]\n")
        for name, (summary, *_) in _COMMANDS.items():
            print(f"  {name:<10}{summary}")
        print(f"\n{_choices()}\n\n`knowgen COMMAND --help` shows a command's flags and examples.")
    else:
        choices = ", ".join(_COMMANDS)
        _Parser("knowgen").error(f"{word!r} is not a command. Choose from: {choices}")
    sys.exit(0)


def _parser(command: str) -> argparse.ArgumentParser:
    summary, *examples = _COMMANDS[command]
    sections = [_choices()] if command in _TAKE_CONFIGS else []
    sections.append("examples:\n" + "\n".join(f"  knowgen {command} {e}" for e in examples))
    parser = _Parser(
        f"knowgen {command}",
        description=summary,
        epilog="\n\n".join(sections),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    if command == "study":
        add(
            "subject", metavar="NAME", help=f"a YAML file, or {', '.join(catalogue.files('study'))}"
        )
        add("--out", metavar="DIR", help="the report's folder (default: reports/NAME)")
        add("--add-learner", action="append", default=[], metavar="NAME", help=_ADD_LEARNER)
        add("--published", action="store_true", help=_PUBLISHED)
    if command == "repeat":
        add("subject", metavar="RUN_ID", help="the run's id, or the start of it")
    add("overrides", nargs="*", metavar="key=value", default=[], help="settings, in any order")
    if command == "run":
        add("-m", "--multirun", action="store_true", help="sweep over overrides such as seed=0,1,2")
        add("-c", "--cfg", choices=["job", "hydra", "all"], help="show the config; run nothing")
        add("--resolve", action="store_true", help="with --cfg, fill in ${...} values")
        add("-p", "--package", metavar="KEY", help="with --cfg, show this part alone")
        add("-i", "--info", nargs="?", const="all", choices=_INFO, help="show Hydra's own state")
        add("-r", "--run", dest="multirun", action="store_false", help="one run (the default)")
        add("--hydra-help", action="store_true", help="show Hydra's help")
        add("-sc", "--shell-completion", action="store_true", help=_COMPLETION)
    if command in _TAKE_CONFIGS:
        add("-cd", "--config-dir", metavar="DIR", help="your own domain/, learner/, study/ ...")
        add("-cn", "--config-name", metavar="NAME", help="your own main config, in --config-dir")
    if command == "compare":
        add("--format", choices=["table", "csv", "json", "markdown", "latex"], default="table")
        add("--metric", action="append", default=[], metavar="NAME", help="show these metrics")
        add("--pool", action="append", default=[], metavar="KEY", help="average over this setting")
        add("--tests", action="store_true", help="show paired tests between the groups")
        add("--out", metavar="DIR", help="also write a full report: HTML, figures and tables")
    if command == "ui":
        add("--port", type=int, help="default: as last time, or the first free one from 5000")
    return parser


def _choices() -> str:
    lines = [
        textwrap.fill(
            ", ".join(catalogue.files(group)),
            width=96,
            initial_indent=f"  {group + '=':<13}",
            subsequent_indent=" " * 15,
        )
        for group in catalogue.GROUPS
    ]
    return "\n".join(["config groups (`knowgen run --cfg job` shows every key):", *lines])
