"""How large a domain may be."""

from typing import Annotated

from pydantic import Field

from knowgen.errors import KnowgenError
from knowgen.validation import Whole

MAX_FEATURES = 4096
MAX_RULES = 100_000
#: Rules times features.
MAX_SYMBOLS = 20_000_000
#: Rules, where some attribute is real.
MAX_BOXES = 10_000

Width = Annotated[Whole, Field(ge=1, le=MAX_FEATURES)]
Irrelevant = Annotated[Whole, Field(ge=0, le=MAX_FEATURES)]
Resolution = Annotated[Whole, Field(ge=1, le=100_000)]


def check_size(name: str, n_rules: int, n_features: int) -> None:
    if n_features > MAX_FEATURES:
        raise KnowgenError(f"{name} has {n_features:,} features. The limit is {MAX_FEATURES:,}.")
    if n_rules > MAX_RULES:
        raise KnowgenError(f"{name} has {n_rules:,} rules. The limit is {MAX_RULES:,}.")
    if n_rules * n_features > MAX_SYMBOLS:
        raise KnowgenError(
            f"{name} has {n_rules:,} rules of {n_features:,} features. "
            f"The limit for their product is {MAX_SYMBOLS:,}."
        )
