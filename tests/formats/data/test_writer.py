import csv

import numpy as np
import pytest
from scipy.io import arff

from knowgen.domains.families import Multiplexer, Position
from knowgen.domains.files import from_rules
from knowgen.domains.gaussians import Gaussians
from knowgen.errors import KnowgenError
from knowgen.formats.data import writer
from knowgen.formats.formula_escaping import plain_text


def write_dataset(data, domain, path):
    writer.write_dataset(data.X, data.y, domain.schema, domain.class_names, domain.name, path)


def test_without_a_path_csv_goes_to_standard_output(capsys):
    write_dataset(Position(2).enumerate(3), Position(2), None)
    assert capsys.readouterr().out == "x0,x1,class\n0,0,0\n0,1,1\n1,0,2\n"


@pytest.mark.parametrize("domain", [Multiplexer(70), Gaussians()], ids=["bits", "reals"])
def test_other_readers_get_the_rows_back_exactly(domain, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_CELLS_AT_ONCE", 150)
    data = domain.sample(100, np.random.default_rng(0))
    expected = np.column_stack([np.asarray(data.X), data.y])
    write_dataset(data, domain, tmp_path / "new" / "set.CSV")
    assert (np.loadtxt(tmp_path / "new" / "set.CSV", delimiter=",", skiprows=1) == expected).all()
    write_dataset(data, domain, tmp_path / "set.arff")
    rows, _ = arff.loadarff(tmp_path / "set.arff")
    assert (np.array([list(map(float, row)) for row in rows]) == expected).all()


def test_class_names_stay_text(tmp_path):
    domain = from_rules(rules=["0:=A1", '1:"it\'s, ""so"""'])
    write_dataset(domain.enumerate(2), domain, tmp_path / "set.csv")
    cells = [row[1] for row in csv.reader((tmp_path / "set.csv").read_text().splitlines()[1:])]
    assert cells[0] == "'=A1"
    assert tuple(map(plain_text, cells)) == domain.class_names
    assert from_rules(tmp_path / "set.csv").fingerprint == domain.fingerprint
    write_dataset(domain.enumerate(2), domain, tmp_path / "set.arff")
    assert """{'=A1','it\\'s, "so"'}""" in (tmp_path / "set.arff").read_text()


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "set.csv").write_text("old")
    monkeypatch.setattr(writer, "_cells", disk_full)
    with pytest.raises(KnowgenError, match="No space left"):
        write_dataset(Position(2).enumerate(3), Position(2), tmp_path / "set.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(KnowgenError, match=r"\.csv or \.arff"):
        write_dataset(Position(2).enumerate(3), Position(2), tmp_path / "set.xlsx")
