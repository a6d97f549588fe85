import math
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count, islice

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from patrec_base import InputError, PatrecError
from patrec_base.batches import PAUSE, local, ordered, ordered_map, spread, using


@pytest.fixture(params=["fork", "interpreter"] if sys.platform == "linux" else ["interpreter"])
def start(request, monkeypatch, eager):
    monkeypatch.setattr(
        local, "can_fork", lambda: request.param == "fork" and threading.active_count() == alone
    )
    monkeypatch.setattr(local, "_SECONDS_TO_PICKLE", math.inf)
    alone = threading.active_count()
    return request.param


def is_gone(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, 0)
        return False
    return True


def test_results_come_in_order_from_workers_that_then_end(start):
    squares, pids = zip(
        *ordered_map(lambda number: (np.square(number), os.getpid()), range(300), 2), strict=True
    )
    assert squares == tuple(number**2 for number in range(300))
    assert (workers := set(pids) - {os.getpid()})
    assert all(map(is_gone, workers))


@pytest.mark.parametrize("jobs", [1, 2])
def test_blas_has_one_thread_for_the_work_and_all_for_the_caller(eager, jobs):
    def threads(_=None):
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    with threadpool_limits(2):
        before = threads()
        for inside in ordered_map(threads, range(6), jobs):
            assert (inside | {1}, threads()) == ({1}, before)


def test_work_comes_back_here_if_its_results_cost_more_to_pickle(eager):
    class Costly:
        def __reduce__(self):
            return sum, (range(30_000),)

    results = list(ordered_map(lambda _: Costly(), range(8000), 2))
    assert {type(result) for result in results} == {int, Costly}
    assert type(results[-1]) is Costly


def test_a_small_job_starts_no_worker():
    assert set(ordered_map(lambda _: os.getpid(), range(100), 2)) == {os.getpid()}


def test_a_loop_of_half_a_second_is_worth_two_forks(monkeypatch):
    monkeypatch.setattr(local, "can_fork", lambda: True)
    sizes = [ordered._workers_worth(2, 140, seconds, True) for seconds in (0.2, 0.4)]
    assert sizes == [0, 2]


def test_an_endless_source_is_read_only_a_little_ahead_and_closing_ends_the_workers(start):
    source = count()
    results = ordered_map(lambda _: os.getpid(), source, 2)
    pids = set(islice(results, 50_000))
    results.close()
    assert next(source) < 50_000 + 20_000
    assert all(map(is_gone, pids - {os.getpid()}))


def test_all_results_come_before_a_pause_ends(eager):
    results = []

    def source():
        for number in range(30):
            assert len(results) == number
            yield from (number, PAUSE)

    for result in ordered_map(lambda number: -number, source(), 2):
        results.append(result)
    assert results == [-number for number in range(30)]


@pytest.mark.parametrize("threads", [False, True])
@pytest.mark.parametrize("in_source", [False, True])
def test_an_error_comes_in_its_turn(eager, threads, in_source):
    def invert(number):
        return 1 / (number - 40)

    work, items = (float, map(invert, range(99))) if in_source else (invert, range(99))
    results = ordered_map(work, items, 2, threads=threads)
    assert list(islice(results, 40)) == list(map(invert, range(40)))
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_a_worker_that_dies_loses_nothing_and_an_item_that_kills_is_named(start, tmp_path):
    parent, mark = os.getpid(), tmp_path / "died once"

    def work(number):
        if os.getpid() != parent and (number == 30 or (number == 10 and not mark.exists())):
            mark.touch()
            os._exit(1)
        return number

    results = list(ordered_map(work, range(40), 2, lost=lambda number, fault: str(fault)))
    assert "died" in results.pop(30)
    assert results == [*range(30), *range(31, 40)]


@pytest.mark.skipif(sys.platform != "linux", reason="it waits for a process without reaping it")
def test_workers_killed_while_idle_put_no_blame_on_the_next_item(start):
    def source():
        pids = set()
        for number in count():
            yield from (number, PAUSE)
            if len(pids := pids | {results[-1]} - {os.getpid()}) == 2:
                break
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        yield -1

    results = []
    for result in ordered_map(lambda _: os.getpid(), source(), 2, lost=lambda *_: None):
        results.append(result)
    assert None not in results


def test_by_default_an_item_that_kills_is_an_error(eager):
    parent = os.getpid()
    with pytest.raises(PatrecError, match="died"):
        list(ordered_map(lambda number: number == 5 and os.getpid() != parent and os._exit(1), range(9), 2))


def test_what_cannot_be_pickled_is_done_here(eager, monkeypatch):
    lock = threading.Lock()
    assert list(ordered_map(lambda _: threading.Lock(), range(9), 2))[-1].acquire()
    assert list(ordered_map(lambda item: item.locked(), [lock] * 9, 2)) == [False] * 9
    monkeypatch.setattr(local, "can_fork", lambda: False)
    with pytest.warns(UserWarning, match="cannot be pickled"):
        assert list(ordered_map(lambda _: lock.locked(), range(9), 2)) == [False] * 9


def test_threads_work_side_by_side_and_inner_loops_stay_where_they_are(eager):
    both = threading.Barrier(2, timeout=30)

    def work(_):
        both.wait()
        return set(spread(lambda _: threading.get_ident(), range(9), "", threads=True)) == {
            threading.get_ident()
        }

    with using(2):
        assert list(spread(work, range(2), "", threads=True)) == [True, True]
    assert set(spread(lambda _: os.getpid(), range(9), "")) == {os.getpid()}


@pytest.mark.parametrize("jobs", [0, -1, 1.5, True, "2"])
def test_bad_jobs(jobs):
    with pytest.raises(InputError, match="jobs"), using(jobs):
        pass


SCRIPT = """
import itertools, os, sys, threading
from patrec_base.batches import ordered, ordered_map
ordered._SECONDS_TO_JUDGE = ordered._SECONDS_A_FORK = ordered._SECONDS_AN_INTERPRETER = 1e-9
if sys.argv[1] == "threaded":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print("started")
def work(number):
    return os.getpid()
try:
    for number, pid in enumerate(ordered_map(work, itertools.count(), 2)):
        if number == 50:
            print(pid, flush=True)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
@pytest.mark.parametrize("kind", ["alone", "threaded"])
def test_a_script_needs_no_main_guard_and_stops_quietly_on_ctrl_c(tmp_path, kind):
    (script := tmp_path / "script.py").write_text(
        "import signal\nsignal.signal(2, signal.default_int_handler)" + SCRIPT
    )
    with subprocess.Popen(
        [sys.executable, script, kind],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as process:
        first, worker = process.stdout.readline(), int(process.stdout.readline())
        os.killpg(process.pid, signal.SIGINT)
        assert (first, process.stdout.read()) == ("started\n", "stopped\n")
    assert worker != process.pid
    assert is_gone(worker)


def test_workers_have_the_callers_limits(start, monkeypatch):
    def work(_):
        from patrec_base import limits

        return os.getpid(), limits.nesting

    monkeypatch.setattr("patrec_base.limits.nesting", 7)
    pids, values = zip(*ordered_map(work, range(20), 2), strict=True)
    assert (len(set(pids)) > 1, set(values)) == (True, {7})
