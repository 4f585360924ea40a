import math
from types import SimpleNamespace

import numba
import pytest

from knowgen.sweep.time_limit import counting_down
from tests import stores


@pytest.mark.parametrize("limit", ["0", "-1", "soon", "true"])
def test_a_bad_limit_is_refused_before_any_run(cli, limit):
    assert "error: time_limit=" in cli(f"run learner=tree time_limit={limit}", status=1).err
    assert not stores.runs()


def test_compiling_moves_the_deadline():
    sent = []
    with counting_down(SimpleNamespace(config={"time_limit": 5}), sent.append):
        numba.njit(lambda x: x + 1)(1)
    first, paused, *_, last, ended = (deadline.at for deadline in sent)
    assert paused == ended == math.inf
    assert first < last < math.inf
