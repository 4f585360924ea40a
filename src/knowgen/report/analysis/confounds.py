"""Differences between groups that are not in their settings, and would pass for an effect."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction

from knowgen.errors import KnowgenError
from knowgen.records.corrections import OWN_CODE, VERSION
from knowgen.records.stored_run import StoredRun
from knowgen.report.analysis import grouping
from knowgen.report.analysis.grouping import Group
from knowgen.report.analysis.selection import CONCEPT, CONCEPT_SEED, EXPERIMENT, value_of


def check_pools(groups: Sequence[Group], pool: Sequence[str]) -> None:
    """Refuse groups of one concept that mix the pooled values in different shares."""
    for block in grouping.split(groups, [EXPERIMENT, VERSION, OWN_CODE, CONCEPT]):
        if keys := " and ".join(uneven_pool_keys(block, pool)):
            raise KnowgenError(
                f"The groups do not all hold the same values of {keys} in the same shares on each "
                "data seed, so pooling alone would make them differ. Add the missing runs, select "
                f"the values and seeds that all have, or do not pool over {keys}."
            )


def uneven_pool_keys(groups: Sequence[Group], pool: Sequence[str]) -> list[str]:
    """The pooled keys whose values the groups mix in different shares.

    A mean weighs a group's units alike and a test pairs them, so both mixes must agree. Concepts
    that are the units may differ, as data seeds may.
    """
    if all(group.is_over_concepts for group in groups):
        pool = [key for key in pool if key not in (CONCEPT_SEED, CONCEPT)]
    uneven = [key for key in pool if _is_uneven(groups, [key])]
    return uneven or (list(pool) if len(pool) > 1 and _is_uneven(groups, pool) else [])


def differ_in_checkpoints(a: Group, b: Group) -> bool:
    """Whether two groups read their times to 100% at different trials."""
    first, second = ({_schedule(r) for r in g.runs if "n_trials" in r.metrics} for g in (a, b))
    return first != second


def _schedule(run: StoredRun) -> tuple[object, ...]:
    if "n_rounds" in run.metrics:
        return "rounds", run.metrics["n_rounds"], run.metrics["n_trials"]
    length = "n_train" if "n_phases" in run.metrics else "learner.n_trials"
    return run.params.get(length), run.params.get("n_checkpoints")


def _is_uneven(groups: Sequence[Group], keys: Sequence[str]) -> bool:
    mixes: dict[str | None, set[object]] = defaultdict(set)
    for group in groups:
        counts: dict[str, Counter[object]] = defaultdict(Counter)
        for run in group.runs:
            if None not in (values := tuple(value_of(run, key) for key in keys)):
                counts[group.unit(run)][values] += 1
        overall: dict[object, Fraction] = defaultdict(Fraction)
        for unit, found in counts.items():
            shares = {value: Fraction(n, found.total()) for value, n in found.items()}
            mixes[unit].add(frozenset(shares.items()))
            for value, share in shares.items():
                overall[value] += share / len(counts)
        if overall:
            mixes[None].add(frozenset(overall.items()))
    return any(len(found) > 1 for found in mixes.values())
