"""Against a real scheduler and two worker processes on loopback, which work in a folder of their own."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import patrec
from patrec_base import InputError
from patrec_base.batches import ordered_map

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.usefixtures("folder")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    home, processes = tmp_path_factory.mktemp("cluster"), []
    environment = os.environ | {"PYTHONPATH": str(Path(patrec.__file__).parents[1])}
    worker = ["worker", "--no-nanny", "--nthreads", "1"]
    try:
        for role, *arguments in (["scheduler", "--port", "0"], worker, worker):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments, *LOOPBACK]
            command += ["--scheduler-file", "address.json"]
            processes.append(subprocess.Popen(command, cwd=home, env=environment))
        while not (home / "address.json").exists():
            assert processes[0].poll() is None
            time.sleep(0.05)
        with distributed.Client(scheduler_file=str(home / "address.json"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            client.workers = {process.pid: process for process in processes[1:]}
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize(
    "command",
    [
        ["recognize", "product.jpg", "missing.jpg", "cut.jpg", "sums.txt", "-g", "arithmetic", "--json"],
        ["parse", "arithmetic", "-f", "sums.txt", "--correct"],
        ["evaluate", "labels.jsonl", "-g", "arithmetic", "--json"],
    ],
    ids=lambda command: command[0],
)
def test_the_output_is_the_local_one(run, client, command):
    assert run(*command, "--scheduler", client.scheduler.address) == run(*command, "--jobs", 1)


def test_a_model_is_the_local_one_and_its_file_need_not_be_there(run, client):
    patrec.train("trees.tsv", method="stochastic", jobs=1).save("here.patrec")
    patrec.train("trees.tsv", method="stochastic", jobs=client).save("there.patrec")
    assert Path("here.patrec").read_bytes() == Path("there.patrec").read_bytes()
    command = "evaluate", "trees.tsv", "-m", "here.patrec"
    assert run(*command, "--scheduler", client.scheduler.address) == run(*command)


def test_workers_read_the_images_and_each_gets_the_model_once(client, folder):
    class Noting:
        alphabet, grammars, save = ("1",), {}, print

        def __init__(self, log):
            self.log = log

        def __setstate__(self, state):
            vars(self).update(state)
            with self.log.open("a") as log:
                log.write(f"{os.getpid()}\n")

        def lattice(self, x):
            assert len(x.read()) > 900  # A path would not do.
            return patrec.Lattice.from_probs([[1]], "1")

    results = patrec.recognize_many(
        ["product.jpg"] * 40, patrec.Grammar.from_regex("1"), Noting(folder / "log"), jobs=client
    )
    assert [result.text for result in results] == ["1"] * 40
    assert sorted(map(int, Path("log").read_text().split())) == sorted(client.workers)
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "patrec" not in str(plugins)


def test_workers_recognise_under_a_named_model_and_the_callers_limits(client, monkeypatch):
    def work(text):
        return recognizer(text).verdict, patrec.limits.nesting, os.getpid() in pids

    recognizer, pids = patrec.Recognizer("arithmetic"), set(client.workers)
    monkeypatch.setattr(patrec.limits, "nesting", 77)
    assert set(ordered_map(work, ["1+2"] * 9, client)) == {("accepted", 77, True)}


def test_what_cannot_be_pickled_is_refused(client):
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be pickled"):
        list(ordered_map(lambda _: lock, [1, 2], client))


def test_jobs_and_a_scheduler_exclude_each_other(run, client):
    assert run("parse", "arithmetic", "1", "--jobs", 2, "--scheduler", client.scheduler.address)[0] == 2


def test_the_results_are_the_same_when_a_worker_is_killed_midway(client):
    sums = [f"{number}+{'(' * (number % 3)}1" for number in range(300)]
    results = []
    for result in patrec.recognize_many(sums, "arithmetic", jobs=client):
        results.append((result.verdict, result.text, result.tree))
        if len(results) == 5:
            client.workers.popitem()[1].kill()
    here = patrec.recognize_many(sums, "arithmetic", jobs=1)
    assert results == [(result.verdict, result.text, result.tree) for result in here]
    assert len(client.nthreads()) == 1
