import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from threadpoolctl import threadpool_limits

import patrec
from patrec_base import InputError

pytestmark = pytest.mark.usefixtures("eager", "folder")

IMAGES = ["product.jpg", "missing.jpg", "decimals.jpg", "cut.jpg", "rejected.jpg", "overruled.jpg"]


@pytest.mark.parametrize(
    "command",
    [
        ["recognize", *IMAGES, "sums.txt", "-g", "arithmetic", "--json"],
        ["parse", "arithmetic", "1+2", "-f", "sums.txt", "-f", "missing.txt", "-f", "sums.txt", "--correct"],
        ["evaluate", "labels.jsonl", "-g", "arithmetic", "--json"],
    ],
    ids=lambda command: command[0],
)
def test_the_output_does_not_depend_on_the_jobs(run, command):
    status, output, errors = run(*command, "--jobs", 2)
    assert (status, output, errors) == run(*command, "--jobs", 1)
    assert status == 2
    assert re.search(r"missing\.\w+: no such file", errors)


@pytest.mark.parametrize("command", [["recognize", *IMAGES], ["evaluate", "labels.jsonl"]])
def test_nor_does_a_report(run, command):
    for jobs in (1, 2):
        run(*command, "-g", "arithmetic", "--jobs", jobs, "--report", f"{jobs}.html")
    assert Path("1.html").read_text() == Path("2.html").read_text()


def test_parse_goes_on_after_bad_files(run):
    files = [word for name in ("ring3.gml", "missing.cxl", "cut.gml", "star3.gml") for word in ("-f", name)]
    status, output, errors = run("parse", "circuit", *files, "--json")
    records = [json.loads(line) for line in output.splitlines()]
    assert [record["input"] for record in records] == files[1::2]
    assert [record["verdict"] for record in records] == ["rejected", "error", "error", "rejected"]
    assert (status, len(errors.splitlines())) == (2, 2)


def glyphs():
    for label in "017":
        ImageDraw.Draw(image := Image.new("L", (40, 40), 255)).text((10, 2), label, font_size=30)
        yield np.asarray(image), label


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ("words.tsv", {"method": "k-testable"}),
        ("trees.tsv", {}),
        ("trees.tsv", {"method": "stochastic"}),
        ("graphs.csv", {}),
        (list(glyphs()), {"reader": True, "lines": 12, "detector": "knn"}),
        ([(Path("product.jpg"), "12×34=408")], {"reader": True, "effort": 0.015}),
    ],
    ids=["strings", "trees", "tree grammars", "graphs", "symbols", "lines"],
)
def test_nor_does_a_model(data, settings):
    for jobs in (1, 2):
        patrec.train(data, jobs=jobs, **settings).save(f"{jobs}.patrec")
    assert Path("1.patrec").read_bytes() == Path("2.patrec").read_bytes()


def test_training_goes_on_without_a_bad_file(run):
    Path("some.csv").write_text("file,label\nring3.gml,ring\ncut.gml,ring\nstar3.gml,star\ngone.gml,star\n")
    status, _, errors = run("train", "some.csv", "-o", "some.patrec")
    assert (status, len(errors.splitlines())) == (2, 2)
    assert patrec.load("some.patrec").classes == ("ring", "star")
    with pytest.warns(UserWarning, match=r"(cut|gone)\.gml.*left out"):
        patrec.train("some.csv")
    with pytest.raises(InputError, match=r"cut\.gml"):
        patrec.train([(Path("cut.gml"), "ring")])


def test_recognize_takes_the_patterns_of_a_table_and_says_how_to_give_text(run):
    patrec.train("words.tsv").save("words.patrec")
    _, output, errors = run("recognize", "words.tsv", "abx", "-m", "words.patrec", "--json")
    assert [json.loads(line).get("text") for line in output.splitlines()[:2]] == ["abx", "aby"]
    assert "pipe it in" in errors


def described(result):
    return (
        result.verdict,
        result.label,
        result.confidence,
        result.text,
        result.primitives,
        result.logp,
        result.tree,
    )


def test_many_readings_are_those_of_one_at_a_time():
    results = list(patrec.recognize_many(iter([*IMAGES, "1+2"]), "arithmetic", jobs=2))
    for name, result in zip([*IMAGES, "1+2"], results, strict=True):
        if name in ("missing.jpg", "cut.jpg"):
            assert (result.verdict, bool(result), name in result.reason) == ("error", False, True)
        else:
            with threadpool_limits(1):  # As in a batch. More threads round the network's sums otherwise.
                alone = patrec.recognize(name, "arithmetic")
            assert (described(result), result.pattern) == (described(alone), alone.pattern)


def test_a_class_from_a_worker_is_explained_when_asked():
    model, words = patrec.train("words.tsv"), ["ababx", "aby", "abababy", "abx", "q"] * 2
    results = patrec.recognize_many(words, model=model, jobs=2)
    assert list(map(described, results)) == [described(patrec.recognize(word, model=model)) for word in words]


@pytest.mark.parametrize("arguments", [{"patterns": "one.png"}, {"model": "missing.patrec"}, {"jobs": 0}])
def test_bad_arguments_are_refused_at_once(arguments):
    with pytest.raises(InputError):
        patrec.recognize_many(**{"patterns": ["1"], "grammar": "arithmetic"} | arguments)


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot tell that a pipe is dry")
def test_each_line_of_a_pipe_is_answered_before_the_next_and_a_closed_pipe_ends_quietly():
    with subprocess.Popen(
        [sys.executable, "-c", "from patrec.cli import main; main()", "parse", "arithmetic", "-f", "-"],
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        bufsize=0,
        env=os.environ | {"PYTHONPATH": str(Path(patrec.__file__).parents[1])},
    ) as process:
        for line in (b"1+2\n", b"(3)\n", b"4\n"):
            process.stdin.write(line)
            assert process.stdout.readline() == b"accepted  " + line
        process.stdout.close()
        process.stdin.write(b"5\n")
        assert process.stderr.read() == b""


def test_a_long_files_results_all_come_out_in_order(run):
    lines = [f"{number}+1" for number in range(6001)]
    Path("long.txt").write_text("\n".join(lines))
    status, output, _ = run("parse", "arithmetic", "-f", "long.txt", "-f", "missing.txt", "--jobs", 1)
    assert (status, output.splitlines()) == (2, [f"accepted  {line}" for line in lines])
