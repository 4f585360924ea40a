"""Settings are declared by type annotations, which pydantic checks. Errors name the typed key."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache, wraps
from typing import Annotated, Any, ParamSpec, TypeVar, get_type_hints

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from knowgen.errors import KnowgenError, shortened

P = ParamSpec("P")
T = TypeVar("T")


def _number(value: Any) -> Any:
    if isinstance(value, bool | str):  # pydantic would read true and "1" as 1
        raise ValueError("Input should be a number")
    return value


def _flag(value: Any) -> Any:
    if value not in (True, False):  # pydantic would also read "off", "n" and so on
        raise ValueError("Input should be true or false")
    return value


Whole = Annotated[int, BeforeValidator(_number)]
Real = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_number)]
Flag = Annotated[bool, BeforeValidator(_flag)]
Count = Annotated[Whole, Field(ge=1)]
Seed = Annotated[Whole, Field(ge=0)]
Chance = Annotated[Real, Field(ge=0, le=1)]


def checked(key: str, value: Any, annotation: Any) -> Any:
    """The value as the annotation's type, or a `KnowgenError` that names the key.

    >>> checked("n_train", 1e4, Count)
    10000
    >>> checked("n_train", 0, Count)
    Traceback (most recent call last):
    knowgen.errors.KnowgenError: n_train=0 must be greater than or equal to 1.
    """
    try:
        return _adapter(annotation).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f".{part}" for part in first["loc"])
        problem = first["msg"].removeprefix("Value error, ")
        if problem.startswith("Input should"):
            problem = problem.replace("Input should", "must", 1)
        else:
            problem = f"is refused: {problem[0].lower()}{problem[1:]}"
        shown = shortened(repr(first["input"]))
        raise KnowgenError(f"{key}{where}={shown} {problem}.".lstrip(".")) from None


def validated(prefix: str = "") -> Callable[[Callable[P, T]], Callable[P, T]]:
    """A decorator that checks each argument against its annotation, under the key prefix+name."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def checking(*args: P.args, **kwargs: P.kwargs) -> T:
            given = inspect.signature(function).bind(*args, **kwargs)
            for name, annotation in annotations_of(function).items():
                if name in given.arguments:
                    value = given.arguments[name]
                    given.arguments[name] = checked(prefix + name, value, annotation)
            return function(*given.args, **given.kwargs)

        return checking

    return decorate


@cache
def annotations_of(owner: Any) -> dict[str, Any]:
    """The annotations of a class or a function, with their constraints."""
    return get_type_hints(owner, include_extras=True)


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(Annotated[annotation, None], config=ConfigDict(arbitrary_types_allowed=True))
