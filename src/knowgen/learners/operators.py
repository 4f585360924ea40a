"""Finding and compiling the operators that a user gives in place of the built-in ones."""

from __future__ import annotations

import dis
import inspect
import pkgutil
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from knowgen.compiled import address_of, compiled_with_checks
from knowgen.errors import KnowgenError, shortened
from knowgen.learners.kernels import custom_operators
from knowgen.learners.kernels.custom_operators import CustomOperators
from knowgen.learners.rulebase import RuleBase

BUILT_IN = {
    "selection": ("tournament", "roulette"),
    "crossover": ("uniform", "two_point"),
    "mutation": ("niche", "free"),
    "accuracy": ("power",),
}
_ARGUMENTS = {
    "selection": ("niche", "params", "rng"),
    "crossover": ("first", "second", "params", "rng"),
    "mutation": ("condition", "x", "params", "rng"),
    "accuracy": ("error", "params"),
}
_WRAPPERS = {
    "selection": custom_operators.wrap_selection,
    "crossover": custom_operators.wrap_crossover,
    "mutation": custom_operators.wrap_mutation,
    "accuracy": custom_operators.wrap_accuracy,
}
# Kept for this process only, by everything that the machine code depends on.
_addresses: dict[Hashable, int] = {}


def custom_functions(params: Mapping[str, Any]) -> dict[str, FunctionType]:
    """The user's functions among a learner's parameters, by the parameter's name."""
    given = {kind: params[kind] for kind, names in BUILT_IN.items() if params[kind] not in names}
    return {kind: _checked(kind, _imported(kind, value)) for kind, value in given.items()}


def compile_operators(
    functions: Mapping[str, FunctionType], base: RuleBase, x: Any
) -> CustomOperators:
    """The functions as machine code that the trial can call. `x` is any one input."""
    operators = CustomOperators.none(base.pop, base.genes)
    buffers, rules, genes = operators.buffers, base.pop.rules, base.genes
    slots = np.zeros(0, np.uint32)
    # The trial calls the wrappers with arguments of exactly these types.
    examples = {
        "selection": (buffers, rules, slots, base.params),
        "crossover": (buffers, genes, 0, 0, base.params),
        "mutation": (buffers, genes, (0, 0), x, base.params),
        "accuracy": (rules, slots, base.params),
    }
    for kind, function in functions.items():
        if kind in ("crossover", "mutation") and base.form.name == "value_set":
            raise KnowgenError(
                f"A {kind} of your own works on bits and intervals, and this data has nominal "
                f"columns. Use {' or '.join(BUILT_IN[kind])}."
            )
        try:
            address = _address(kind, function, examples[kind], type(genes))
        except Exception as error:  # numba raises many kinds
            raise KnowgenError(
                f"{kind}={function.__name__} cannot be compiled. {_cause(error)}\n"
                "An operator may use numbers, loops, numpy arrays and other such functions: "
                "see docs/operators.md."
            ) from error
        operators = operators._replace(**{kind: address})  # type: ignore[arg-type]
    return operators


def _address(kind: str, function: FunctionType, examples: tuple[Any, ...], form: type) -> int:
    key = kind, form, _snapshot(function, ())
    if key not in _addresses:
        _addresses[key] = address_of(_WRAPPERS[kind](_with_helpers(function)), examples)
    return _addresses[key]


def _cause(error: Exception) -> str:
    """The first complaint and the first place in numba's message, which runs to many screens."""
    if isinstance(error, KnowgenError):
        return str(error)
    if isinstance(error, KeyError):
        return f"A rule has no field {error}."
    text = re.sub(r"\x1b\[[\d;]*m|Failed in nopython mode pipeline.*\n", "", str(error))
    complaint = text.strip().partition("\n")[0].removesuffix(" found for signature:")
    complaint = re.sub(r"Record\(.*?(False|True)\)", "a rule", complaint)
    complaint = re.sub(r"Hyperparameters\(.*?\)", "params", complaint)
    complaint = shortened(complaint, 200).removesuffix(" Raised from None").rstrip(".")
    place = re.search(r'File "(.+?)", line (\d+)|\bat (\S+\.py) \((\d+)\)', text)
    if place is None:
        return f"{complaint}."
    file, line = filter(None, place.groups())
    if Path(file).resolve() == Path(custom_operators.__file__).resolve():
        return "It does not return what this kind of operator must."
    return f"At line {line} of {Path(file).name}: {complaint}."


def _imported(kind: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if "." not in value and ":" not in value:
        raise KnowgenError(
            f"{kind} must be {', '.join(BUILT_IN[kind])}, or a function of your own as "
            f"module.function, not {shortened(repr(value))}."
        )
    try:
        return pkgutil.resolve_name(value)
    except Exception as error:  # Importing runs the user's file.
        raise KnowgenError(
            f"{kind}={shortened(value)} cannot be imported ({type(error).__name__}: "
            f"{shortened(str(error), 200)}). Name a function as module.function, for a file "
            "module.py in this folder or on the Python path."
        ) from None


def _checked(kind: str, given: Any) -> FunctionType:
    function, arguments = getattr(given, "py_func", given), _ARGUMENTS[kind]
    if not isinstance(function, FunctionType):
        raise KnowgenError(f"{kind} must be a plain function, not {shortened(repr(given))}.")
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        raise KnowgenError(
            f"{kind}={function.__name__} must take the arguments ({', '.join(arguments)})."
        ) from None
    return function


def _snapshot(value: Any, callers: tuple[Any, ...]) -> Hashable:
    """A key for a function's code and the globals that it reads, which compiling freezes."""
    value = getattr(value, "py_func", value)
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return type(value), *(_snapshot(part, callers) for part in value)
    if not _is_plain_function(value):
        return repr(value)
    if value in callers:
        raise KnowgenError(f"{value.__name__} calls itself. Use a loop.")
    reads = (*_reads(value, value.__code__), *(value.__defaults__ or ()))
    return value.__code__, _snapshot(reads, (*callers, value))


def _reads(function: FunctionType, code: CodeType) -> Iterator[Any]:
    """The values of the outer names in the code, and of the modules' attributes that it uses."""
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    outer = function.__globals__ | dict(zip(function.__code__.co_freevars, cells, strict=True))
    value = None
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            value = outer.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            value = getattr(value, step.argval, None)
        else:
            value = None
            continue
        if _is_unseeded(value):
            raise KnowgenError(
                f"{function.__name__} draws random numbers that the run's seed does not decide. "
                "Use rng.random() and rng.integers(n)."
            )
        yield value
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _reads(function, inner)


def _is_unseeded(value: Any) -> bool:
    owner = type(getattr(value, "__self__", None)).__module__
    home = value.__name__ if isinstance(value, ModuleType) else owner
    return home == "random" or home.startswith("numpy.random")


def _is_plain_function(value: Any) -> bool:
    return isinstance(value, FunctionType) and not str(value.__module__).startswith("numpy")


def _with_helpers(function: FunctionType) -> Callable[..., Any]:
    """A compiled copy, which calls compiled copies of the plain functions that it names."""
    used = [value for value in _reads(function, function.__code__) if callable(value)]

    def swapped(value: Any) -> Any:
        plain = getattr(value, "py_func", value) if any(value is each for each in used) else None
        return _with_helpers(plain) if _is_plain_function(plain) else value  # type: ignore[arg-type]

    names = {name: swapped(value) for name, value in function.__globals__.items()}
    cells = tuple(CellType(swapped(cell.cell_contents)) for cell in function.__closure__ or ())
    copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)
    return compiled_with_checks(copy)
