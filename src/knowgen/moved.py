"""Pickles name each class and its module, so those that have moved still go by their old names."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NamedTuple

# A module that is gone, and the one that has its classes under the same names.
_MOVED_MODULES = {
    "knowgen.result": "knowgen.run.result",
    "knowgen.samplers": "knowgen.sampling.samplers",
    "knowgen.rules.cubes": "knowgen.rules.covers.cubes",
    "knowgen.rules.optimal": "knowgen.rules.covers.optimal",
    "knowgen.rules.setcover": "knowgen.rules.covers.setcover",
    "knowgen.rules.value_sets": "knowgen.rules.conditions.value_sets",
    "knowgen.scoring.rule_sets": "knowgen.scoring.external",
}
# By old module and old name, the class that takes its place. A module that is still there calls
# `keep_old_names`.
_RENAMED = {
    "knowgen.domains.binary": {"BinaryDomain": "knowgen.domains.rule_domain:RuleDomain"},
    "knowgen.domains.continuous": {"BoxDomain": "knowgen.domains.rule_domain:RuleDomain"},
    "knowgen.domains.mixed": {"MixedDomain": "knowgen.domains.rule_domain:RuleDomain"},
    "knowgen.formats.data.columns": {
        "Column": "knowgen.moved:_Column",
        "Columns": "knowgen.moved:Columns",
    },
    "knowgen.learners.adapter.columns": {"Columns": "knowgen.learners.adapter:ColumnEncoding"},
    "knowgen.learners.kernels.settings": {
        "Settings": "knowgen.learners.kernels.hyperparameters:Hyperparameters"
    },
    "knowgen.scoring.recovery": {"Fault": "knowgen.scoring.missed_rule:MissedRule"},
    "knowgen.settings": {"_NotGiven": "knowgen.moved:_Nothing"},
}


class _Nothing:
    """Unpickles as None."""

    def __new__(cls, *_: object) -> None:  # type: ignore[misc]
        return None


class _Column(NamedTuple):
    cells: Any
    #: If the cells are codes, the number that each stands for.
    by_code: Any


class Columns:
    """The form in which release 2 pickled a data file's inputs."""

    columns: list[_Column]

    def matrix(self) -> Any:
        import numpy as np  # `import knowgen` does without it

        numbers = [cells if by_code is None else by_code[cells] for cells, by_code in self.columns]
        return np.column_stack(numbers).astype(np.float64)


def keep_old_names(module_name: str) -> None:
    """Let a module give the classes that have left it, when a pickle asks for them."""

    def look_up(name: str) -> object:
        if name not in _RENAMED[module_name]:
            raise AttributeError(f"module {module_name!r} has no attribute {name!r}")
        return resolve_name(_RENAMED[module_name][name])

    vars(sys.modules[module_name])["__getattr__"] = look_up


class MovedModules(MetaPathFinder, Loader):
    """Python asks this finder last, and so only for modules that are gone."""

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _MOVED_MODULES or name in _RENAMED else None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in _RENAMED:
            keep_old_names(module.__name__)
        else:
            sys.modules[module.__name__] = import_module(_MOVED_MODULES[module.__name__])
