"""Each kernel against a slow, obvious version."""

import itertools
import math

import numpy as np
import pytest

from knowgen.bits import pack, unpack
from knowgen.compiled import Kernel
from knowgen.learners.shortest_rules import counting, moves, search
from knowgen.learners.shortest_rules.annealing import anneal
from knowgen.learners.shortest_rules.interactions import pair_scores
from knowgen.learners.shortest_rules.ruleset import FIRST_RULE_BITS, description_length

count_draft, revise, grow, draw = map(
    Kernel, (moves.count_draft, moves.revise, moves.grow, moves.draw)
)


def problem(n_rows, n_bits, seed=0):
    """Which rows meet each condition, noisy labels of two rules, and a search over them."""
    rng = np.random.default_rng(seed)
    bits = rng.random((n_bits, n_rows)) < 0.5
    meets = np.stack([bits, ~bits], axis=1).reshape(-1, n_rows)
    positive = ((meets[0] & meets[3]) | (meets[1] & meets[4])) ^ (rng.random(n_rows) < 0.05)
    cost = np.repeat(math.log2(2 * n_bits) + rng.random(n_bits), 2).astype(np.float32)
    table = counting.ConditionTable.of(pack(meets), n_rows, cost)
    return meets, positive, search.Search(table, positive, 10**6, rng)


def listed(conditions, sizes, n_rules):
    return [conditions[rule, : sizes[rule]].tolist() for rule in range(n_rules)]


def slow_covering(meets, rules):
    return sum((meets[rule].all(axis=0) for rule in rules), np.zeros(meets.shape[1], int))


def slow_rule_bits(cost, rule):
    return sum(float(cost[c]) for c in rule) - math.log2(math.factorial(len(rule)))


def slow_bits(meets, positive, cost, rules):
    n_errors = min(((slow_covering(meets, rules) > 0) != positive).sum(), (len(positive) + 1) // 2)
    stated = sum(slow_rule_bits(cost, rule) for rule in rules) + FIRST_RULE_BITS * bool(rules)
    return stated + math.log2(math.comb(len(positive), n_errors) / math.factorial(len(rules)))


def test_the_description_length_is_that_of_exact_integers():
    expected = 30 - math.log2(6) + FIRST_RULE_BITS + math.log2(math.comb(100, 7) * 3**7)
    assert description_length(30.0, 3, 7, 100, 4) == pytest.approx(expected)


@pytest.mark.parametrize(("n_rows", "n_bits"), [(7, 3), (64, 32), (700, 33), (2500, 100)])
@pytest.mark.parametrize("draft", [[], [2], [5, 1]])
def test_counts_are_those_of_a_boolean_matrix(n_rows, n_bits, draft):
    meets, positive, searching = problem(n_rows, n_bits)
    work = searching.work
    searching.start_from([[0, 3]])
    work.draft[: len(draft)] = draft
    rows = meets[draft].all(axis=0) & ~(meets[0] & meets[3])
    assert count_draft(work, len(draft)) == ((rows & positive).sum(), (rows & ~positive).sum())
    assert work.counter.positives.tolist() == meets[:, rows & positive].sum(axis=1).tolist()
    assert work.counter.negatives.tolist() == meets[:, rows & ~positive].sum(axis=1).tolist()


def test_conditions_are_drawn_by_their_weights():
    state, scores = np.zeros(1, moves.STATE), np.array([1, -40, 0.5, 0], np.float32)
    drawn = [draw(state[0], scores, 0.5, 0.5) for _ in range(20_000)]
    shares = np.bincount(np.array(drawn) + 1) / len(drawn)
    assert shares == pytest.approx(np.array([2, 4, 0, 2, 1]) / 9, abs=0.012)


@pytest.mark.parametrize("seed", range(5))
def test_a_cold_revision_makes_the_best_replacement_and_growth_reports_its_gain(seed):
    meets, positive, searching = problem(300, 10, seed)
    work = searching.work
    work.state["reward"], work.state["penalty"] = 2.0, 3.0

    def slow_gain(rule):
        rows = meets[rule].all(axis=0)
        earned = 2 * (rows & positive).sum() - 3 * (rows & ~positive).sum()
        return earned - slow_rule_bits(work.table.cost, rule)

    work.draft[:2] = 0, 12
    size, gain = revise(work, 2)
    best = [
        max(slow_gain(kept + added) for added in [[], *([c] for c in range(20))])
        for kept in ([0], [12], [0, 12])
    ]
    assert gain == pytest.approx(slow_gain(work.draft[:size].tolist()))
    assert any(gain == pytest.approx(each) for each in best)

    work.draft[0] = 0
    size, gain = grow(work, 1)
    assert work.draft[:size].tolist() == [0, 3]
    assert gain == pytest.approx(slow_gain([0, 3]))


def test_the_running_totals_stay_those_of_a_recount():
    meets, positive, searching = problem(333, 12)
    work, phase = searching.work, search.exploring(np.random.default_rng(0))
    for last_step in range(25, 2000, 25):
        work.state["progress"] %= 1
        anneal(work, phase, last_step)
        [totals], [state] = work.rules.totals, work.state
        rules = listed(work.rules.conditions, work.rules.sizes, totals["n_rules"])
        covering = slow_covering(meets, rules)
        assert work.rules.n_covering.tolist() == covering.tolist()
        assert unpack(work.rules.uncovered[None], 333)[0].tolist() == (covering == 0).tolist()
        assert totals["n_errors"] == ((covering > 0) != positive).sum()
        assert totals["n_conditions"] == sum(map(len, rules))
        best = listed(work.best_conditions, work.best_sizes, state["best_n_rules"])
        assert searching.bits == pytest.approx(slow_bits(meets, positive, work.table.cost, best))
        assert searching.bits <= slow_bits(meets, positive, work.table.cost, rules) + 1e-4


@pytest.mark.parametrize("seed", range(5))
def test_the_search_finds_the_shortest_of_all_small_rule_sets(seed):
    meets, positive, searching = problem(40, 3, seed)
    choices = itertools.product(*([[], [2 * bit], [2 * bit + 1]] for bit in range(3)))
    rules = [[*itertools.chain(*choice)] for choice in choices][1:]
    rule_sets = (each for size in range(4) for each in itertools.combinations(rules, size))
    cost = searching.work.table.cost
    search.run_searches([searching])
    found = slow_bits(meets, positive, cost, searching.finish())
    assert found == pytest.approx(min(slow_bits(meets, positive, cost, s) for s in rule_sets))


def test_pauses_change_nothing(monkeypatch):
    def rules_after(steps_at_once):
        monkeypatch.setattr(search, "_STEPS_AT_ONCE", steps_at_once)
        *_, searching = problem(200, 20)
        searching._max_steps = 3000
        while searching.n_steps < 3000:
            searching.advance()
        return searching.work.rules.conditions.tolist(), searching.work.state.tolist()

    assert rules_after(7) == rules_after(1000)


def test_pair_scores_are_those_of_a_loop_over_pairs():
    meets, positive, searching = problem(5000, 5)
    scores = pair_scores(searching.work.table, np.arange(0, 10, 2), positive)
    columns, y = [(c - c.mean()) / c.std() for c in meets[::2]], positive - positive.mean()
    for i, j in itertools.permutations(range(5), 2):
        slow = (columns[i] * columns[j] * y).sum() ** 2 / (5000 * y.var())
        assert scores[i, j] == pytest.approx(slow, rel=0.01)
