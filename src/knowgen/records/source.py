"""Fingerprints of the code that decides a run's result: knowgen's, the user's and libraries'."""

import ast
import hashlib
import inspect
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from knowgen.records.provenance import LIBRARIES, PACKAGE

#: The packages behind the built-in domains, samplers and learners.
BUILT_IN_PACKAGES = ("knowgen", "sklearn", "imodels", "pystreed", "wittgenstein")
#: These parts of knowgen only ask for results, store them or show them.
_NOT_DECIDING = ("cli", "notebook", "records", "report", "sweep", "tracking")
_IMPORT_PATH = re.compile(r"[^\W\d]\w*([.:]\w+)+")
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")


def source_fingerprint(*parts: object) -> str:
    """A hash of knowgen's code, the user's, and the versions of the libraries that they use.

    `parts` are a run's objects, and the import paths that its config names.
    """
    versions = [f"{name}=={metadata.version(name)}" for name in LIBRARIES]
    versions += pinned_versions(libraries(*parts) - {"sklearn", *LIBRARIES})
    versions += [part.program_version() for part in parts if hasattr(part, "program_version")]
    return _hash([_knowgen_fingerprint(PACKAGE), *versions, *_own_code(parts)])


def own_code_fingerprint(*parts: object) -> str | None:
    """A hash of the user's code and of the libraries that the user chose; None if there are none.

    It does not change with knowgen's version, or with that of a built-in learner's library.
    """
    chosen = _top_level(_modules_behind(parts)) - {*BUILT_IN_PACKAGES, *LIBRARIES}
    texts = [*pinned_versions(chosen), *_own_code(parts)]
    return _hash(texts) if texts else None


def own_modules(*parts: object) -> dict[str, Path]:
    """The files of the user's modules that these objects use, directly or through imports."""
    found: dict[str, Path] = {}
    waiting = set(_modules_behind(parts))
    while waiting:
        name = waiting.pop()
        if name not in found and (file := _users_file(name)):
            found[name] = file
            waiting.update(*map(_with_packages, [name, *_imports_of(name, file)]))
    return found


def libraries(*parts: object) -> set[str]:
    """The top-level modules that these objects come from, and those that the user's import."""
    own = own_modules(*parts)
    imported = (name for module, file in own.items() for name in _imports_of(module, file))
    return _top_level([*_modules_behind(parts), *imported]) - _top_level(own)


def pinned_versions(modules: Iterable[str]) -> list[str]:
    """A line `name==version` for each installed distribution that has these top-level modules."""
    names = {name for module in modules for name in _distributions().get(module, ())}
    return sorted(f"{name.lower()}=={metadata.version(name)}" for name in names)


def forget() -> None:
    """Look for distributions again, in a process that may have outlived an install."""
    _distributions.cache_clear()


_distributions = cache(metadata.packages_distributions)


@cache
def _knowgen_fingerprint(package: Path) -> str:
    files = sorted(file.relative_to(package) for file in package.rglob("*.py"))
    deciding = (file for file in files if file.parts[0] not in _NOT_DECIDING)
    return _hash(f"{file}\n{(package / file).read_text('utf-8')}" for file in deciding)


def _own_code(parts: Iterable[object]) -> Iterator[str]:
    """The user's code, without its comments and layout."""
    for name, file in sorted(own_modules(*parts).items()):
        tree = _parsed(file)
        yield f"{name}\n{ast.unparse(tree) if tree else file.read_bytes().hex()}"
    # What a notebook or a script defines has no module of its own, so its functions stand for it.
    for each in _definitions_behind(parts):
        if getattr(each, "__module__", None) == "__main__":
            for function in vars(each).values() if isinstance(each, type) else [each]:
                with suppress(OSError, TypeError):  # no function, or one typed at a prompt
                    yield inspect.getsource(function)


def _definitions_behind(parts: Iterable[object]) -> Iterator[Any]:
    """The import paths, functions, classes and base classes of objects and their parameters."""
    for part in parts:
        if isinstance(part, str):
            if _IMPORT_PATH.fullmatch(part):
                yield part
        elif isinstance(part, list | tuple | Mapping):
            yield from _definitions_behind(part.values() if isinstance(part, Mapping) else part)
        elif inspect.isroutine(part):
            yield part
        else:
            yield from (part if isinstance(part, type) else type(part)).__mro__
            if hasattr(part, "get_params") and not isinstance(part, type):
                yield from _definitions_behind(part.get_params().values())


def _modules_behind(parts: Iterable[object]) -> Iterator[str]:
    for each in _definitions_behind(parts):
        if isinstance(each, str):
            yield from _with_packages(each.replace(":", "."))
        else:
            yield str(each.__module__)


def _imports_of(module: str, file: Path) -> Iterator[str]:
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(tree) if (tree := _parsed(file)) else ():
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # a relative import outside a package
                origin = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{origin}.{alias.name}" for alias in node.names)


def _parsed(file: Path) -> ast.Module | None:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # a compiled module, or a broken one
        return None


def _with_packages(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


def _top_level(modules: Iterable[str]) -> set[str]:
    tops = {name.partition(".")[0] for name in modules}
    return tops - {"knowgen", "__main__", *sys.stdlib_module_names}


def _users_file(module: str) -> Path | None:
    """The module's file, unless it is part of Python, of knowgen or of an installed library."""
    if not _top_level([module]):
        return None
    file = None
    for name in _with_packages(module):  # from the top, so that no library is imported
        try:
            spec = find_spec(name)
        except (ImportError, AttributeError, ValueError):  # the name of something inside a module
            return None
        file = Path(spec.origin) if spec and spec.origin and spec.has_location else None
        if file and any(folder in file.parts for folder in _LIBRARY_FOLDERS):
            return None
        if spec and spec.submodule_search_locations is None and name != module:
            return None  # looking inside it would run it, and fit.py may name a script
    return file


def _hash(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
