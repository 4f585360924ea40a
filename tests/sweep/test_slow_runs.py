from knowgen.sweep.slow_runs import SlowRuns


def test_a_run_is_slow_once_it_has_taken_far_longer_than_any_that_finished():
    now = 0
    times = SlowRuns(lambda: now)
    for number in (0, 1, 2):
        times.note_start(number)
    now = 20
    assert times.slowest() is None
    times.note_end(0, has_finished=True)
    now = 59
    times.note_end(2, has_finished=False)
    assert times.slowest() is None
    now = 61
    times.note_start(1)  # as each report of its progress does
    assert times.slowest() == (1, 61)
    times.note_end(1, has_finished=False)
    assert times.slowest() is None
