"""knowgen: how much of a known concept does a learner recover?

The public interface is the names below, `knowgen.run` and `knowgen.scoring`.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from knowgen.moved import MovedModules

if TYPE_CHECKING:
    from knowgen.bits import PackedBits as PackedBits
    from knowgen.domains.base import Dataset as Dataset
    from knowgen.domains.base import Domain as Domain
    from knowgen.domains.continuous import Checkerboard as Checkerboard
    from knowgen.domains.continuous import RealMultiplexer as RealMultiplexer
    from knowgen.domains.data import from_data as from_data
    from knowgen.domains.drift import Drift as Drift
    from knowgen.domains.families import Carry as Carry
    from knowgen.domains.families import Decoder as Decoder
    from knowgen.domains.families import Majority as Majority
    from knowgen.domains.families import Multiplexer as Multiplexer
    from knowgen.domains.families import Parity as Parity
    from knowgen.domains.families import Position as Position
    from knowgen.domains.families import Shuffled as Shuffled
    from knowgen.domains.files import from_rules as from_rules
    from knowgen.domains.gaussians import Gaussians as Gaussians
    from knowgen.domains.monks import Monks as Monks
    from knowgen.domains.random_dnf import RandomDNF as RandomDNF
    from knowgen.domains.random_list import RandomList as RandomList
    from knowgen.domains.random_rules import RandomRules as RandomRules
    from knowgen.domains.random_tree import RandomTree as RandomTree
    from knowgen.domains.stagger import Stagger as Stagger
    from knowgen.domains.trees import from_tree as from_tree
    from knowgen.errors import KnowgenError as KnowgenError
    from knowgen.learners.controls import LookupClassifier as LookupClassifier
    from knowgen.learners.perceptron import PerceptronClassifier as PerceptronClassifier
    from knowgen.learners.programs.command import CommandClassifier as CommandClassifier
    from knowgen.learners.programs.weka import WekaClassifier as WekaClassifier
    from knowgen.learners.shortest_rules.classifier import (
        ShortestRulesClassifier as ShortestRulesClassifier,
    )
    from knowgen.learners.ucs import UCSClassifier as UCSClassifier
    from knowgen.learners.xcs import XCSClassifier as XCSClassifier
    from knowgen.notebook.loading import load_run as load_run
    from knowgen.notebook.storing import track as track
    from knowgen.report.figures.run import draw_figures as draw_figures
    from knowgen.rules.conditions import Boxes as Boxes
    from knowgen.rules.conditions import Ternary as Ternary
    from knowgen.rules.ruleset import Rules as Rules
    from knowgen.sampling.from_file import FromFile as FromFile
    from knowgen.sampling.samplers import RIS as RIS
    from knowgen.sampling.samplers import RRS as RRS
    from knowgen.sampling.samplers import SIS as SIS
    from knowgen.sampling.samplers import SRS as SRS
    from knowgen.sampling.teacher import Teacher as Teacher
    from knowgen.sampling.uncertainty import Uncertainty as Uncertainty
    from knowgen.tracking.comparing import compare as compare

# Each name is imported on first use, so that `import knowgen` and `--help` are instant.
_NAMES = {
    "bits": ["PackedBits"],
    "domains.base": ["Dataset", "Domain"],
    "domains.continuous": ["Checkerboard", "RealMultiplexer"],
    "domains.data": ["from_data"],
    "domains.drift": ["Drift"],
    "domains.families": [
        "Carry",
        "Decoder",
        "Majority",
        "Multiplexer",
        "Parity",
        "Position",
        "Shuffled",
    ],
    "domains.files": ["from_rules"],
    "domains.gaussians": ["Gaussians"],
    "domains.monks": ["Monks"],
    "domains.random_dnf": ["RandomDNF"],
    "domains.random_list": ["RandomList"],
    "domains.random_rules": ["RandomRules"],
    "domains.random_tree": ["RandomTree"],
    "domains.stagger": ["Stagger"],
    "domains.trees": ["from_tree"],
    "errors": ["KnowgenError"],
    "learners.controls": ["LookupClassifier"],
    "learners.perceptron": ["PerceptronClassifier"],
    "learners.programs.command": ["CommandClassifier"],
    "learners.programs.weka": ["WekaClassifier"],
    "learners.shortest_rules.classifier": ["ShortestRulesClassifier"],
    "learners.ucs": ["UCSClassifier"],
    "learners.xcs": ["XCSClassifier"],
    "report.figures.run": ["draw_figures"],
    "notebook.loading": ["load_run"],
    "notebook.storing": ["track"],
    "rules.conditions": ["Boxes", "Ternary"],
    "rules.ruleset": ["Rules"],
    "sampling.from_file": ["FromFile"],
    "sampling.samplers": ["RIS", "RRS", "SIS", "SRS"],
    "sampling.teacher": ["Teacher"],
    "sampling.uncertainty": ["Uncertainty"],
    "tracking.comparing": ["compare"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)
sys.meta_path.append(MovedModules())


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("knowgen.records.provenance").version()
    if name not in _HOMES:
        raise AttributeError(f"module 'knowgen' has no attribute {name!r}")
    return getattr(import_module(f"knowgen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
