"""Conditions that list only the inputs that they test, as the scikit tools and HEROS write them."""

from __future__ import annotations

import graphlib
import itertools
import re

from knowgen.errors import KnowgenError, first_few
from knowgen.formats.line_errors import at_line
from knowgen.formats.rule_file_cells import INTERVAL
from knowgen.formats.symbol_notation.conditions import condition_text, term_text
from knowgen.formats.symbol_notation.rule_table import RuleTable
from knowgen.rules.schema import Schema

_VALUE = re.compile(rf"{INTERVAL.pattern}|^[01],0+$|[^\s,]+")


def with_full_conditions(table: RuleTable, source: str, schema: Schema) -> RuleTable:
    """The same rules, with conditions that have a term for each input."""
    n_features = len(schema)
    by_index = "listed indices" in table.fields
    inputs, values = table.column("listed inputs"), table.column("listed values")
    if by_index:  # Python's lists, whose items may be numpy's numbers
        inputs, values = (
            [re.sub(r"np\.\w+\((.*?)\)", r"\1", cell)[1:-1] for cell in table.column(field)]
            for field in ("listed indices", "listed values")
        )
    lists = [[name.strip() for name in cell.split(",") if name.strip()] for cell in inputs]
    with at_line(source, table.rules[0].number):
        known = map(str, range(n_features)) if by_index else schema.names
        features = {name: at for at, name in enumerate(known)}
        if not by_index and not (schema.named and all(map(set(features).issuperset, lists))):
            features = _feature_numbers(lists, n_features)
    rules = []
    for rule, names, cell in zip(table.rules, lists, values, strict=True):
        given = [value[0] for value in _VALUE.finditer(cell)]
        terms = ["#"] * n_features
        with at_line(source, rule.number):
            if len(given) != len(names):
                raise KnowgenError(f"the rule gives {len(given)} values for {len(names)} inputs.")
            for name, value in zip(names, given, strict=True):
                if name not in features:
                    raise KnowgenError(f"the domain has {n_features} inputs, and none is {name}.")
                terms[features[name]] = value if schema.has_nominal else term_text(value)
            if schema.has_nominal:
                rules.append(rule._replace(cells=terms))
            else:
                rules.append(rule._replace(condition=condition_text(terms)))
    return table._replace(rules=rules)


def _feature_numbers(lists: list[list[str]], n_features: int) -> dict[str, int]:
    """Each name's place among the inputs. Every list has its names in the inputs' order."""
    names = {name for each in lists for name in each}
    pairs = {pair for each in lists for pair in itertools.pairwise(each)}
    numbers = _numbers_from_names(names, n_features)
    if numbers is None or any(numbers[first] >= numbers[second] for first, second in pairs):
        numbers = _numbers_from_order(names, pairs) if len(names) == n_features else None
    needed = len(names) if numbers is None else max(numbers.values(), default=0) + 1
    if needed > n_features:
        raise KnowgenError(
            f"the rules are over {needed} inputs or more, and the domain has {n_features}. "
            "Choose the domain that they were learned on."
        )
    if numbers is None:
        raise KnowgenError(
            f"the rules do not show which of the domain's {n_features} inputs each of these is: "
            f"{first_few(sorted(names))}. Export them with a column for each input (DCAL=False), "
            "or without headerNames."
        )
    return numbers


def _numbers_from_names(names: set[str], n_features: int) -> dict[str, int] | None:
    stems = {name.rstrip("0123456789") for name in names}
    if len(stems) > 1 or stems & names:
        return None
    stem = next(iter(stems), "N")
    numbers = {name: int(name.removeprefix(stem)) for name in names}
    if n_features in numbers.values() and 0 not in numbers.values() and stem != "N":
        return {name: number - 1 for name, number in numbers.items()}
    return numbers if stem == "N" or 0 in numbers.values() else None


def _numbers_from_order(names: set[str], pairs: set[tuple[str, str]]) -> dict[str, int] | None:
    earlier = {name: [first for first, second in pairs if second == name] for name in names}
    try:
        order = list(graphlib.TopologicalSorter(earlier).static_order())
    except graphlib.CycleError:
        return None
    is_only_order = all(pair in pairs for pair in itertools.pairwise(order))
    return {name: number for number, name in enumerate(order)} if is_only_order else None
