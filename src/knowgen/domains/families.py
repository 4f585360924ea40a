"""The benchmark concepts of the classifier-system literature, at any size."""

from __future__ import annotations

import random
from itertools import combinations
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from knowgen.bits import pack, unpack
from knowgen.domains.limits import Irrelevant, Width
from knowgen.domains.rule_domain import BitDomain
from knowgen.errors import KnowgenError
from knowgen.rules.conditions import Ternary
from knowgen.rules.covers.optimal import Optimal, check_symbols
from knowgen.rules.ruleset import MAX_PAYOFF, Rules
from knowgen.validation import Count, Seed, validated

_MULTIPLEXER_SIZES = [k + 2**k for k in range(1, 12)]


class _MinimalFamily(BitDomain):
    """Two classes whose niches are their essential primes."""

    def _known_optimal(self) -> Optimal:
        return optimal_of_minimal(self.rules)


class _OneRuleAClassFamily(BitDomain):
    """Each class is one rule, so an action is wrong wherever one bit of its rule is the reverse."""

    _disjoint = True

    def _known_optimal(self) -> Optimal:
        niches = self.rules.conditions
        assert isinstance(niches, Ternary)
        n_rules = len(niches) + int(np.bitwise_count(niches.care).sum())
        check_symbols(n_rules, self.n_features)
        classes, bits = np.nonzero(unpack(niches.care, self.n_features))
        care = pack(np.eye(self.n_features, dtype=bool))[bits]
        conditions = Ternary(
            np.vstack([niches.care, care]),
            np.vstack([niches.value, care & ~niches.value[classes]]),
            self.n_features,
        )
        actions = np.concatenate([self.niche_classes, classes])
        payoffs = np.repeat([MAX_PAYOFF, 0.0], [len(niches), len(classes)])
        rules = Rules(conditions, actions, payoffs)
        return Optimal.of_unique(rules[np.argsort(actions, kind="stable")])


def optimal_of_minimal(niches: Rules) -> Optimal:
    """[O] for two classes whose niches are their only minimum covers: each, with either action."""
    check_symbols(2 * len(niches), niches.conditions.n_features)
    zeros, ones = np.flatnonzero(niches.action == 0), np.flatnonzero(niches.action == 1)
    twice = niches[np.concatenate([zeros, ones, ones, zeros])]
    actions = np.repeat(np.arange(2), len(niches))
    payoffs = np.where(actions == twice.action, MAX_PAYOFF, 0.0)
    return Optimal.of_unique(Rules(twice.conditions, actions, payoffs))


class Multiplexer(_MinimalFamily):
    """The first bits are the address of one of the others, whose value is the class.

    Parameters
    ----------
    bits
        The number of bits: k address bits and 2^k data bits, so 3, 6, 11, 20 and so on.
    n_irrelevant
        Further bits, on the right, that do not affect the class.

    >>> Multiplexer(bits=3).niche_names
    ('00#:0', '01#:1', '1#0:0', '1#1:1')
    """

    _disjoint = True

    @validated("domain.")
    def __init__(self, bits: Count = 6, n_irrelevant: Irrelevant = 0) -> None:
        if bits not in _MULTIPLEXER_SIZES:
            raise KnowgenError(
                f"domain.bits={bits} is not the size of a multiplexer, which has k address bits "
                f"and 2^k data bits. Choose from {', '.join(map(str, _MULTIPLEXER_SIZES))}."
            )
        k = _MULTIPLEXER_SIZES.index(bits) + 1
        rules = (
            (f"{address:0{k}b}{'#' * address}{value}".ljust(k + 2**k, "#"), value)
            for address in range(2**k)
            for value in (0, 1)
        )
        super().__init__("multiplexer", list(rules), n_irrelevant)


class Position(_OneRuleAClassFamily):
    """The class is the position of the leftmost 1, counted from the right; 0 if there is none.

    Parameters
    ----------
    bits
        The number of bits.
    n_irrelevant
        Further bits, on the right, that do not affect the class.

    >>> Position(bits=3).niche_names
    ('000:0', '001:1', '01#:2', '1##:3')
    """

    @validated("domain.")
    def __init__(self, bits: Width = 5, n_irrelevant: Irrelevant = 0) -> None:
        rules = [(("1" + "#" * free).zfill(bits), free + 1) for free in range(bits)]
        super().__init__("position", [("0" * bits, 0), *rules], n_irrelevant)


class Decoder(_OneRuleAClassFamily):
    """The class is the input's value as a binary number, so nothing generalises.

    Parameters
    ----------
    bits
        The number of bits, up to 12.
    n_irrelevant
        Further bits, on the right, that do not affect the class.

    >>> Decoder(bits=2).niche_names
    ('00:0', '01:1', '10:2', '11:3')
    """

    @validated("domain.")
    def __init__(
        self, bits: Annotated[Count, Field(le=12)] = 3, n_irrelevant: Irrelevant = 0
    ) -> None:
        rules = ((f"{value:0{bits}b}", value) for value in range(2**bits))
        super().__init__("decoder", list(rules), n_irrelevant)


class Parity(_MinimalFamily):
    """The class is 1 if the number of ones is odd. With irrelevant bits it is hidden parity.

    Parameters
    ----------
    bits
        The number of bits that count, up to 16.
    n_irrelevant
        Further bits, on the right, that do not affect the class.

    >>> Parity(bits=2, n_irrelevant=1).niche_names
    ('00#:0', '01#:1', '10#:1', '11#:0')
    """

    _disjoint = True

    @validated("domain.")
    def __init__(
        self, bits: Annotated[Count, Field(le=16)] = 5, n_irrelevant: Irrelevant = 0
    ) -> None:
        rules = ((f"{value:0{bits}b}", value.bit_count() % 2) for value in range(2**bits))
        super().__init__("parity", list(rules), n_irrelevant)


class Carry(_MinimalFamily):
    """The class is the carry out of adding the input's two halves, most significant bit first.

    Parameters
    ----------
    bits
        The number of bits in both halves together: even, and up to 24.
    n_irrelevant
        Further bits, on the right, that do not affect the class.

    >>> Carry(bits=2).niche_names
    ('0#:0', '#0:0', '11:1')
    """

    @validated("domain.")
    def __init__(self, bits: Count = 6, n_irrelevant: Irrelevant = 0) -> None:
        if bits not in range(2, 25, 2):
            raise KnowgenError(
                f"domain.bits={bits} must be an even number from 2 to 24: carry adds two halves."
            )
        half = bits // 2
        rules = ((a + b, value) for value in (0, 1) for a, b in _addends(half, value))
        super().__init__("carry", list(rules), n_irrelevant)


def _addends(length: int, carry: int) -> list[tuple[str, str]]:
    """The most general pairs of numbers whose sum has this carry."""
    digit = str(carry)
    if length == 1:
        return [("1", "1")] if carry else [("0", "#"), ("#", "0")]
    # Two equal leading digits decide the carry; one lets that of the other columns through.
    deciding = digit.ljust(length, "#")
    others = _addends(length - 1, carry)
    passing = [(x + a, y + b) for x, y in ((digit, "#"), ("#", digit)) for a, b in others]
    return [(deciding, deciding), *passing]


class Majority(_MinimalFamily):
    """The class is 1 if most bits are 1; a tie is 0. With irrelevant bits it is count ones.

    Parameters
    ----------
    bits
        The number of bits that count, up to 15.
    n_irrelevant
        Further bits, on the right, that do not affect the class.

    >>> Majority(bits=3).niche_names
    ('00#:0', '0#0:0', '#00:0', '11#:1', '1#1:1', '#11:1')
    """

    @validated("domain.")
    def __init__(
        self, bits: Annotated[Count, Field(le=15)] = 5, n_irrelevant: Irrelevant = 0
    ) -> None:
        rules = (
            ("".join(str(value) if bit in chosen else "#" for bit in range(bits)), value)
            for value, needed in ((0, (bits + 1) // 2), (1, bits // 2 + 1))
            for chosen in combinations(range(bits), needed)
        )
        super().__init__("majority", list(rules), n_irrelevant)


class Shuffled(_MinimalFamily):
    """A multiplexer, parity, carry or majority whose columns are in a random order.

    A learner that prefers the columns on the left, or breaks ties by position, gains nothing here.

    Parameters
    ----------
    family
        `multiplexer`, `parity`, `carry` or `majority`.
    bits, n_irrelevant
        As for that family. The irrelevant bits are shuffled with the others.
    seed
        Names the order. With None, each run draws the order that its data seed names.

    >>> Shuffled("parity", bits=2, n_irrelevant=2, seed=1).niche_names[0]
    '0##0:0'
    """

    @validated("domain.")
    def __init__(
        self,
        family: Literal["multiplexer", "parity", "carry", "majority"] = "multiplexer",
        bits: Count = 6,
        seed: Seed | None = 0,
        n_irrelevant: Irrelevant = 0,
    ) -> None:
        makers = {
            "multiplexer": Multiplexer,
            "parity": Parity,
            "carry": Carry,
            "majority": Majority,
        }
        plain = makers[family](bits, n_irrelevant)
        rng = random.Random(seed or 0)  # whose `random()` alone is the same in every Python
        order = sorted(range(plain.n_features), key=lambda _: rng.random())
        strings = ("".join(rule[i] for i in order) for rule in plain.rules.conditions.to_strings())
        self._disjoint = plain._disjoint
        rules = list(zip(strings, plain.niche_classes.tolist(), strict=True))
        super().__init__(f"shuffled_{family}", rules, n_irrelevant=0)
