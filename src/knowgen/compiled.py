"""How kernels are compiled with numba, cached, and called.

Kernels allocate nothing, so they run without numba's reference counting. Each stays an ordinary
Python function too, which is all that it is under NUMBA_DISABLE_JIT=1.

This is the only module that uses numba's private parts, which is why its version is capped:
- the option `_nrt`, since counting references to arrays would slow every call between kernels;
- `numba.core.event`, the only way to learn that numba is compiling, and for how long;
- `trailing_zeros`, an instruction for which numpy has no function;
- `call_conv` and `get_pointer_to_function`, by which a cached kernel calls the user's functions.
  numba's public function pointers would have the kernel compiled again for each choice of them.
"""

from __future__ import annotations

import functools
import hashlib
import inspect
import logging
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numba
import numpy as np
from filelock import FileLock
from numba.core import cgutils, event
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import (
    intrinsic,
    models,
    overload,
    overload_method,
    register_jitable,
    register_model,
    typeof_impl,
)

P = ParamSpec("P")
T = TypeVar("T")

_OPTIONS = {"_nrt": False, "error_model": "numpy", "forceinline": True}
_CHUNK_SECONDS = 0.05
_method_names: set[str] = set()
_called_by_address: list[Any] = []  # Machine code lasts as long as its dispatcher.
_loading = threading.Lock()


def inlined(function: Callable[P, T]) -> Callable[P, T]:
    """Let kernels call this function, at no cost for the call."""
    register_jitable(**_OPTIONS)(function)
    return function


def lowest_bit(word: np.uint64) -> int:
    """The position of a word's lowest set bit."""
    return (int(word) & -int(word)).bit_length() - 1


@overload(lowest_bit, strict=False)  # type: ignore[untyped-decorator]
def _lowest_bit_in_one_instruction(word: Any) -> Callable[[Any], Any]:
    return lambda word: np.int64(trailing_zeros(word))


def record(**fields: str) -> np.dtype[Any]:
    """A dtype whose fields are attributes, in Python as in compiled code."""
    return np.dtype((np.record, list(fields.items())))


class _TupleWithMethods(numba.types.NamedTuple):  # type: ignore[misc]
    """A numba type of our own, so that these methods hide no field of anyone else's tuples."""


register_model(_TupleWithMethods)(models.TupleModel)


def inlined_methods(cls: type[T]) -> type[T]:
    """Let kernels call this NamedTuple's methods. A tuple's class picks them at compile time."""
    typeof_impl.register(cls)(lambda value, _: _TupleWithMethods([*map(numba.typeof, value)], cls))
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and not name.startswith("_") and name not in _method_names:
            _method_names.add(name)
            overload_method(_TupleWithMethods, name, jit_options=_OPTIONS, strict=False)(
                _picker(method)
            )
    return cls


def _picker(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def pick(self: Any, *args: Any) -> Any:
        return getattr(self.instance_class, method.__name__)

    return pick


class Kernel(Generic[P, T]):
    """A compiled function that Python calls. It may use kernel code from its own folder only.

    It is loaded or compiled at its first call with each combination of argument classes, so a
    call with no work to do gets it ready.
    """

    def __init__(self, function: Callable[P, T]) -> None:
        self.function = function
        # numba names its cache files after the function, and would by itself miss an edit to a
        # function that is called from another file.
        function.__qualname__ += f"_{_fingerprint(Path(inspect.getfile(function)).parent)}"
        self._dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
        self._ready: set[tuple[type, ...]] = set()

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        if numba.config.DISABLE_JIT:
            with np.errstate(over="ignore"):  # Hashes and random numbers wrap round on purpose.
                return self.function(*args, **kwargs)
        classes = tuple(map(type, args))
        if classes not in self._ready:
            self._load_or_compile(tuple(map(numba.typeof, args)))
            self._ready.add(classes)
        result: T = self._dispatcher(*args, **kwargs)
        return result

    def _load_or_compile(self, signature: tuple[Any, ...]) -> None:
        with _loading, ExitStack() as stack:
            # numba sends this event only when the cache has missed.
            stack.enter_context(
                event.install_listener("numba:compile", _Listener(_give_notice_once))
            )
            # A read-only or full disk, or one without locks, costs only the cache.
            with suppress(OSError, RuntimeError):
                self._dispatcher.enable_caching()
                # Processes that save at once could file their code under each other's signature.
                folder = Path(self._dispatcher.stats.cache_path)
                stack.enter_context(FileLock(folder / f"{self.function.__name__}.lock"))
            with suppress(OSError):
                try:
                    self._dispatcher.compile(signature)
                except (EOFError, pickle.UnpicklingError):  # A crash has cut a cached file short.
                    self._dispatcher.recompile()
                    self._dispatcher.compile(signature)


def compiled_with_checks(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a user's function, which may allocate, with its indices checked."""
    checked: Callable[P, T] = numba.njit(**_OPTIONS | {"_nrt": True}, boundscheck=True)(function)
    return checked


def address_of(function: Callable[..., None], examples: tuple[Any, ...]) -> Any:
    """Compile for arguments of the examples' types, with no cache. `call_at` takes the result."""
    if numba.config.DISABLE_JIT:
        return function
    dispatcher = numba.njit(**_OPTIONS)(function)
    signature = tuple(map(numba.typeof, examples))
    with _loading, warnings.catch_warnings(action="ignore"):
        dispatcher.compile(signature)
    _called_by_address.append(dispatcher)
    code = dispatcher.overloads[signature]
    return code.library.get_pointer_to_function(code.fndesc.llvm_func_name)


def call_at(address: Any, arguments: tuple[Any, ...]) -> None:
    """Call a compiled function, with arguments of the types that `address_of` was shown."""
    address(*arguments)


@overload(call_at, jit_options=_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
def _call_machine_code(address: Any, arguments: Any) -> Callable[[Any, Any], Any]:
    return lambda address, arguments: _call_pointer(address, arguments)


@intrinsic  # type: ignore[untyped-decorator]
def _call_pointer(_: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        calls, signature = context.call_conv, (numba.types.none, arguments.types)
        function = builder.inttoptr(values[0], calls.get_function_type(*signature).as_pointer())
        status, _ = calls.call_function(
            builder, function, *signature, cgutils.unpack_tuple(builder, values[1])
        )
        with cgutils.if_unlikely(builder, status.is_error):
            calls.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return numba.types.none(address, arguments), generate


def short_chunks(start: int, stop: int) -> Iterator[slice]:
    """Cut a range into pieces that each take a moment, since compiled code cannot see Ctrl-C."""
    size = 128
    while start < stop:
        began = time.perf_counter()
        yield slice(start, min(start + size, stop))
        start += size
        # Grow at most fourfold: a trial costs more as the population fills.
        seconds = max(time.perf_counter() - began, _CHUNK_SECONDS / 4)
        size = max(1, int(size * _CHUNK_SECONDS / seconds))


@contextmanager
def around_compilation(begin: Callable[[], None], end: Callable[[], None]) -> Iterator[None]:
    """Inside this, these are called as numba begins and ends compiling or loading. Calls nest."""
    with event.install_listener("numba:compiler_lock", _Listener(begin, end)):
        yield


@functools.cache
def _fingerprint(source_folder: Path) -> str:
    """A hash of a folder's source, of this file, and of the versions of numba and numpy."""
    digest = hashlib.sha256(f"{numba.__version__} {np.__version__}".encode())
    for path in [Path(__file__), *sorted(source_folder.glob("*.py"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, begin: Callable[[], None], end: Callable[[], None] = lambda: None) -> None:
        self._begin, self._end = begin, end

    def on_start(self, _: object) -> None:
        self._begin()

    def on_end(self, _: object) -> None:
        self._end()


@functools.cache
def _give_notice_once() -> None:
    logging.getLogger(__name__).warning(
        "Compiling the learner for this machine. Later runs will load it from a cache."
    )
