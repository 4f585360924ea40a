import gzip
import re

import numpy as np
import pytest

from knowgen import RIS, SIS, FromFile, KnowgenError, Multiplexer, from_data
from knowgen.sampling.from_file import file_rows
from knowgen.settings import Settings


@pytest.fixture
def data(tmp_path):
    """Each row is known by its one number. The classes have 60, 39 and 1 rows."""
    lines = (f"{n * n},{'a' if n < 60 else 'b' if n < 99 else 'c'}\n" for n in range(100))
    (tmp_path / "data.csv").write_text("size,class\n" + "".join(lines))
    return tmp_path / "data.csv"


def numbers(rows):
    return set(rows.X[:, 0])


def test_a_share_of_each_class_is_held_out_and_never_trained_on(data):
    train, test, metrics = file_rows(from_data(data), RIS(), Settings())
    assert np.bincount(test.y, minlength=3).tolist() == [15, 10, 0]
    assert len(train) == 75
    assert len(numbers(train) | numbers(test)) == 100
    assert metrics == {"test_share": 0.25}


def test_only_the_data_seed_chooses_the_test_rows(data):
    def held(**settings):
        return numbers(file_rows(from_data(data), RIS(), Settings(**settings)).test)

    assert held() == held(learner_seed=5) == held(n_train=10) != held(data_seed=5)


def test_n_train_picks_nested_subsets_and_cannot_exceed_the_file(data):
    domain = from_data(data)
    few, more = (file_rows(domain, RIS(), Settings(n_train=n)) for n in (10, 40))
    assert len(few.train) == 10
    assert numbers(few.train) < numbers(more.train)
    assert not numbers(more.train) & numbers(more.test)
    with pytest.raises(KnowgenError, match="more than the 75 rows"):
        file_rows(domain, RIS(), Settings(n_train=1000))


def test_imbalance_thins_one_class_of_a_files_training_rows(data):
    def counts(**settings):
        rows = file_rows(from_data(data), RIS(), Settings(**settings))
        return np.bincount(rows.train.y), numbers(rows.test)

    whole, test = counts()
    thinned, same_test = counts(imbalance=5, imbalance_class="a")
    assert thinned[0] == pytest.approx(whole[0] / 5, abs=6)
    assert (thinned[1:].tolist(), same_test) == (whole[1:].tolist(), test)


def test_a_sample_of_a_file_holds_its_rows_with_their_classes(data):
    drawn = from_data(data).sample(5000, np.random.default_rng(0))
    assert numbers(drawn) == {n * n for n in range(100)}
    assert (drawn.y == np.digitize(drawn.X[:, 0], [60**2, 99**2])).all()


def test_with_a_test_file_every_row_is_trained_on(data, tmp_path):
    (tmp_path / "test.csv").write_text("size,class\n2,a\n3,b\n")
    train, test, metrics = file_rows(from_data(data, tmp_path / "test.csv"), RIS(), Settings())
    assert (len(train), numbers(test), metrics) == (100, {2, 3}, {})


def test_settings_without_an_effect_get_a_notice(data, caplog):
    file_rows(from_data(data), SIS(), Settings())
    assert "sampler and n_test have no effect" in caplog.text


def written(path, rows):
    np.savetxt(path, rows, "%g", ",")
    return path


def inputs(rows):
    return set(map(bytes, np.asarray(rows.X)))


@pytest.mark.parametrize(
    ("n_columns", "n_values", "are_copies"),
    [(4, 100, True), (14, 2, True), (13, 2, False), (2, 100, False), (1, 1e6, True)],
)
def test_copies_stay_together_unless_repeats_are_natural(tmp_path, n_columns, n_values, are_copies):
    """The 160 rows are copies if the columns allow 16,000 inputs."""
    rng = np.random.default_rng(0)
    cells = rng.integers(n_values, size=(40, n_columns)) / (1 if n_values == 2 else 10)
    rows = rng.permutation(np.repeat(np.c_[cells, np.arange(40) % 2], 4, axis=0))
    train, test, _ = file_rows(from_data(written(tmp_path / "rows", rows)), RIS(), Settings())
    assert inputs(train).isdisjoint(inputs(test)) == are_copies
    assert np.bincount(test.y).tolist() == [20, 20]


@pytest.mark.parametrize("n_values", [2, 1000])
def test_the_training_file_is_refused_as_the_test_file(tmp_path, n_values):
    rng = np.random.default_rng(0)
    rows, others = np.dstack(
        [rng.integers(n_values, size=(2, 99, 3)), rng.integers(2, size=(2, 99))]
    )
    train = written(tmp_path / "train", rows)
    for same in (rows, rng.permutation(rows)):
        with pytest.raises(KnowgenError, match="test_path holds the training rows"):
            from_data(train, written(tmp_path / "test", same))
    overlapping = from_data(train, written(tmp_path / "test", [*rows[:9], *others]))
    assert len(overlapping.rows) == (99 if n_values == 2 else 90)


def test_labels_that_are_not_the_concepts_are_refused_unless_allowed(tmp_path):
    rows = Multiplexer(3).enumerate(8)
    path = written(tmp_path / "rows", np.c_[np.asarray(rows.X), rows.y ^ (np.arange(8) < 3)])
    with pytest.raises(KnowgenError, match=r"Only 62% .*sampler\.min_label_agreement"):
        file_rows(Multiplexer(3), FromFile(path), Settings())
    allowed = file_rows(Multiplexer(3), FromFile(path, min_label_agreement=0.5), Settings())
    assert allowed.metrics == {"label_agreement": 5 / 8}


def test_a_run_is_repeated_when_its_files_are_gone(cli, home, data):
    (home / "test.csv.gz").write_bytes(gzip.compress(b"size,class\n2,a\n5000,b\n"))
    ended = cli(f"run domain=data domain.path={data} domain.test_path=test.csv.gz learner=tree")
    [run_id] = re.findall(r"^([0-9a-f]{8}) ", ended.out + ended.err, re.M)
    data.unlink()
    (home / "test.csv.gz").unlink()
    again = cli(f"repeat {run_id}")
    assert f"metrics are as in run {run_id}" in again.out + again.err


def test_labels_are_held_against_the_concept(tmp_path):
    (tmp_path / "rows").write_text("0,0,1,0\n0,1,0,1\n1,0,1,1\n1,1,0,1\n?,1,0,1\n0,1,?,1\n")
    train, test, metrics = file_rows(Multiplexer(3), FromFile(tmp_path / "rows"), Settings())
    assert (train.y.tolist(), test) == ([0, 1, 1, 1, 1, 1], None)
    assert metrics == {"label_agreement": 4 / 5}  # the first missing cell hides the class
