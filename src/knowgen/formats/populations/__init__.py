"""The rules that a learner holds, as other tools and stored runs write them."""

from knowgen.formats.populations.reader import (
    read_population,
    rules_from_printed,
    rules_from_strings,
)

__all__ = ["read_population", "rules_from_printed", "rules_from_strings"]
