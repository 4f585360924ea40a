import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from knowgen import KnowgenError, UCSClassifier, XCSClassifier
from knowgen.domains.continuous import Checkerboard, RealMultiplexer
from knowgen.domains.families import Multiplexer, Position
from knowgen.domains.files import from_rules
from knowgen.domains.gaussians import Gaussians
from knowgen.formats.csv_writer import optimal_csv
from knowgen.formats.populations import read_population
from knowgen.rules.conditions import Ternary
from knowgen.rules.covers import setcover
from knowgen.rules.ruleset import Rules
from knowgen.rules.voting import vote
from knowgen.run import Settings, run
from knowgen.sampling.samplers import RIS
from knowgen.scoring import score_file, score_rules

MUX = Multiplexer(3)
BOARD = Checkerboard(n_divisions=2)


@pytest.mark.parametrize("domain", [Position(5), Multiplexer(6), Multiplexer(135)], ids=str)
def test_random_populations_score_as_python_sets_say(domain):
    rng = np.random.default_rng(1)
    optimal = domain.optimal.rules
    wanted = list(zip(optimal.conditions.to_strings(), optimal.action.tolist(), strict=True))
    payoff = dict(zip(wanted, optimal.prediction, strict=True))
    near_misses = [(condition[:-1] + last, a) for condition, a in wanted for last in "01#"]
    for size in (1, 30, 600):
        held = [near_misses[at] for at in rng.integers(len(near_misses), size=size)]
        prediction = rng.choice([0.0, 499, 500, 501, 1000], size)
        experience, copies = rng.integers(18, 22, size), rng.integers(1, 9, size)
        conditions = Ternary.from_strings([condition for condition, _ in held])
        actions = np.array([action for _, action in held])
        rules = Rules(conditions, actions, prediction, numerosity=copies, experience=experience)
        score = score_rules(domain, rules, Settings(n_test=10))

        found = set(held) & set(wanted)
        best = {rule for rule in wanted if payoff[rule] == 1000}
        strict = {
            rule
            for rule, p, n in zip(held, prediction, experience, strict=True)
            if rule in found and n >= 20 and (p > 500 if rule in best else p < 500)
        }
        expected = {
            "pct_optimal": 100 * len(found) / len(wanted),
            "pct_optimal_strict": 100 * len(strict) / len(wanted),
            "pct_best_action": 100 * len(found & best) / len(best),
            "pct_population_optimal": 100 * copies[[r in found for r in held]].sum() / copies.sum(),
            "n_rules": len(set(held)),
        }
        assert {name: score.metrics[name] for name in expected} == pytest.approx(expected)
        assert set(score.missing) == {f"{c}:{a}" for c, a in set(wanted) - found}


def test_faults_are_listed_and_an_unmatched_input_is_an_error():
    score = score_rules(MUX, ["00#:0", "010:1", "1##:1", "1#0:1", "1#1:1"])
    assert score.missing == ["01#:1", "1#0:0"]
    assert score.overgeneral == ["1##:1", "1#0:1"]
    assert score.overspecific == ["010:1"]
    assert score.metrics["exact_accuracy"] == 5 / 8


@pytest.mark.parametrize(
    ("ones", "percent"),
    [("00# #10 1#1", 100), ("0#0 #01 11#", 100), ("00# #10 11#", 80), ("00# 11#", 60)],
)
def test_any_minimum_cover_scores_100_and_a_mixture_does_not(ones, percent):
    domain = from_rules(rules=["00#:1", "#10:1", "1#1:1"], default_class=0)
    score = score_rules(domain, ["011:0", "100:0", *(f"{one}:1" for one in ones.split())])
    assert (score.metrics["pct_best_action"], score.metrics["optimal_unique"]) == (percent, 0)


def test_boxes_count_by_their_overlap_within_the_bounds():
    rules = [
        "[-inf,0.5] [-3,0.5]:0",  # exact, once clipped
        "[0.5,0.9] [0.5,1]:0",  # 0.8
        "[0.25,1] [0,0.5]:1",  # 2/3
        "[0,0.5] [0.5,1]:0",  # the right box with the wrong class
    ]
    score = score_rules(BOARD, rules, ordered=False)
    assert score.metrics["pct_best_action"] == 50
    assert score.metrics["mean_best_overlap"] == pytest.approx((1 + 0.8 + 2 / 3 + 0) / 4)
    assert len(score.overgeneral) == 2
    lenient = score_rules(BOARD, rules, Settings(min_overlap=0.6), ordered=False)
    assert lenient.metrics["pct_best_action"] == 75


def test_a_tree_finds_boxes():
    domain = from_rules(rules=["[0,0.3] [0,1]:a", "[0.3,1] [0,0.6]:b", "[0.3,1] [0.6,1]:c"])
    metrics = run(domain, RIS(), DecisionTreeClassifier()).metrics
    assert metrics["pct_best_action"] == 100
    assert 0.98 < metrics["mean_best_overlap"] < 1


@pytest.mark.parametrize("domain", [Position(5), BOARD], ids=str)
def test_the_optimal_population_scores_full_marks(domain, tmp_path):
    (tmp_path / "o.csv").write_text(optimal_csv(domain.optimal, domain.class_names))
    score = score_file(domain, tmp_path / "o.csv")
    for name in ("pct_optimal", "pct_optimal_strict", "pct_population_optimal"):
        assert score.metrics[name] == 100
    assert score.metrics["test_accuracy"] == 1
    assert score.missing == score.overgeneral == score.overspecific == []


@pytest.mark.parametrize(
    "domain",
    [
        Multiplexer(11),
        Multiplexer(70),
        RealMultiplexer(),
        Gaussians(),
        from_rules(rules=["0###:=a", "10##:b c", "11##:-1"]),
    ],
    ids=lambda domain: domain.name,
)
@pytest.mark.parametrize(
    "learner",
    [
        XCSClassifier(n_trials=3),
        XCSClassifier(n_trials=1500),
        UCSClassifier(n_trials=1500),
        DecisionTreeClassifier(),
    ],
    ids=str,
)
def test_rules_csv_read_back_predicts_and_scores_as_the_model_did(domain, learner, tmp_path):
    result = run(domain, RIS(), learner, Settings(n_checkpoints=1, label_noise=0.1))
    path = tmp_path / "rules.csv"
    path.write_text(result.tables["rules.csv"])
    rules = read_population(path, domain.schema, domain.class_names)
    predicted = vote(rules, result.test.X, len(domain.class_names))
    np.testing.assert_array_equal(predicted, result.predict(result.test.X))
    assert score_file(domain, path).metrics.items() <= result.metrics.items()


@pytest.mark.parametrize("domain", [Position(7), Position(22), Gaussians()], ids=str)
def test_accuracies_agree_with_scikit_learn(domain):
    result = run(domain, RIS(), KNeighborsClassifier(3), Settings(n_train=60, n_test=300))
    y, predicted = result.test.y, result.predict(result.test.X)
    recalls = recall_score(y, predicted, labels=np.unique(y), average=None)
    assert [result.metrics[f"recall_class_{c}"] for c in np.unique(y)] == pytest.approx(recalls)
    assert result.metrics["balanced_accuracy"] == pytest.approx(
        balanced_accuracy_score(y, predicted)
    )


@pytest.mark.parametrize("n_bits", [7, 21, 70])
def test_unseen_accuracy_leaves_out_exactly_the_inputs_trained_on(n_bits):
    fixed = "1" * (n_bits - 7)
    domain = from_rules(rules=[f"{fixed}{x:07b}:{x % 3}" for x in range(128)], partial=True)
    result = run(domain, RIS(), KNeighborsClassifier(1), Settings(n_train=80))
    space = domain.enumerate(128)
    seen = {row.tobytes() for row in result.train.X.words}
    unseen = space[np.array([row.tobytes() not in seen for row in space.X.words])]
    assert result.metrics["unseen_accuracy"] == np.mean(result.predict(unseen.X) == unseen.y)


def test_rules_of_another_kind_or_with_other_actions_are_refused():
    with pytest.raises(KnowgenError, match=r"x0 .* is real"):
        score_rules(BOARD, ["01:1"])
    with pytest.raises(KnowgenError, match="class indices, 0 to 1, not 'yes'"):
        score_rules(MUX, Rules(Ternary.from_strings(["00#"]), np.array(["yes"])))


def test_no_share_of_o_is_given_where_the_closest_cover_is_out_of_reach(monkeypatch):
    cyclic = from_rules(rules=[f"{value:03b}:{int(value not in (0, 7))}" for value in range(8)])
    assert cyclic.optimal is not None
    monkeypatch.setattr(setcover, "_SMALL_TABLE", -1)
    monkeypatch.setattr(setcover, "MAX_ENTRIES", -1)
    rules = ["01#:1", "0#1:1", "#01:1", "10#:1", "else 0"]
    metrics = score_rules(cyclic, rules, ordered=False).metrics
    assert (metrics["n_rules"], "pct_best_action" in metrics) == (4, False)
