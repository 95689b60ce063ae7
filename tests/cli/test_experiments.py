"""`vbrecon study` and `vbrecon tune`: flags, files, workers and summaries."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from jobs import matrix_job
from program import json_of, output_of, refusal, saved
from server.conftest import serve  # noqa: F401 (a fixture)

# ruff: noqa: F811 (a test names its fixture)

STUDY = "study --models gig,ard --columns 24 --nonzeros 3 --rows 8 --rows 20 --noise-std 0.01 --trials 12".split()
STUDY_JOB = {"models": ["gig", "ard"], "columns": 24, "nonzeros": 3, "rows": [8, 20], "noise_std": 0.01, "trials": 12}
SEARCH = "--model bgig --search alpha0=0.5,1 --search beta0=1:3:1".split()
SEARCH_JOB = {"kind": "tune", "model": "bgig", "search": {"alpha0": [0.5, 1], "beta0": [1, 2, 3]}}


def numbers(*words):
    return json_of(*words) | {"timing": None}


def test_flags_a_job_file_any_workers_and_a_server_agree(serve):
    expected = numbers(*STUDY, "--workers", "1")
    assert [(point["model"], point["rows"]) for point in expected["points"]] == [
        (model, rows) for model in ("gig", "ard") for rows in (8, 20)
    ]
    assert expected["points"][1]["nmse_db"]["median"] < -25
    assert numbers(*STUDY, "--workers", "5") == expected
    assert numbers(*STUDY, "--server", serve().url) == expected
    assert numbers("study", saved(STUDY_JOB | {"trials": 1}), "--trials", "12") == expected
    assert numbers("solve", saved(STUDY_JOB | {"kind": "study"})) == expected


def test_a_study_takes_your_own_A_from_any_file(serve):
    A = matrix_job()["A"]
    np.save("A.npy", A)
    np.savetxt("A.txt", A)
    scipy.io.savemat("one.mat", {"Phi": A})
    scipy.io.savemat("problem.mat", matrix_job())
    flags = ["--models", "gig", "--nonzeros", "2", "--trials", "3"]
    expected = numbers("study", saved({"A": A}), *flags)
    assert expected["points"][0]["rows"] == 20
    operator = saved({"A": {"operator": "dct", "rows": [1, 2]}})
    for files in ["A.npy"], ["one.mat"], ["problem.mat"], ["problem.mat:A"], [operator, "--A", "A.txt"]:
        assert numbers("study", *files, *flags) == expected
    assert numbers("study", "A.npy", *flags, "--server", serve().url) == expected
    assert "overwrite" in refusal("study", "--A", "A.txt", *flags, "--format", "csv", "-o", "A.txt")


def test_a_tune_takes_your_own_problem_here_or_on_a_server(serve):
    job = matrix_job()
    np.savez("problem.npz", **job)
    with_truth = numbers("tune", "problem.npz:A", "problem.npz:y", "--x-true", "problem.npz:x_true", *SEARCH)
    assert with_truth == numbers("tune", saved(job | SEARCH_JOB))
    assert (with_truth["score"], len(with_truth["points"])) == ("nmse_db", 6)
    without = numbers("tune", "problem.npz", *SEARCH, "--folds", "2")
    assert without["score"] == "held_out"
    assert numbers("tune", "problem.npz", *SEARCH, "--folds", "2", "--server", serve().url) == without


def test_a_preset_fills_in_what_the_flags_leave_out():
    result = json_of(*"study --preset gu-leung-gu --trials 1 --rows 30 --models ard --set max_iterations=2".split())
    assert {(point["columns"], point["iterations"]["max"]) for point in result["points"]} == {(256, 2)}


def test_a_study_in_a_file_is_summed_up():
    summary = [line.split() for line in output_of(*STUDY, "-o", "out.json").splitlines()]
    result = json.loads(Path("out.json").read_text())
    for row, point in zip(summary[1:], result["points"], strict=False):
        assert row[:2] == [point["model"], str(point["rows"])]
        assert float(row[2]) == pytest.approx(point["nmse_db"]["median"], rel=0.01)
    assert summary[-2:] == [[entry["model"], str(entry["rows"] or "-")] for entry in result["fewest_rows"]]
    output_of(*STUDY, "-o", "out.csv")
    for text in Path("out.csv").read_text(), output_of(*STUDY, "--format", "csv"):
        medians = [float(row["nmse_db_median"]) for row in csv.DictReader(io.StringIO(text))]
        assert medians == [point["nmse_db"]["median"] for point in result["points"]]


def test_a_tune_in_a_file_shows_its_best_or_each_settings_winner():
    words = ["tune", *SEARCH, *"--columns 24 --nonzeros 3 --trials 2 -o out.json --rows".split()]
    summary = [line.split() for line in output_of(*words, "16").splitlines()]
    best = json.loads(Path("out.json").read_text())["best"]
    assert summary[0] == ["rank", "alpha0", "beta0", "nmse_db"]
    assert [[float(cell) for cell in row[1:3]] for row in summary[1:]] == [
        list(point["hyperparameters"].values()) for point in best
    ]
    assert [line.split()[:2] for line in output_of(*words, "16,20").splitlines()[1:]] == [["16", "1"], ["20", "1"]]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*STUDY, "--trials", "many"], 'trials: found "many"'),
        ([*STUDY, "--models", "gog"], 'nearest is "gig"'),
        ([*STUDY, "--workers", "0"], "from 1 to"),
        ([*STUDY, "--trials", "100000", "-o", "out.npy"], "csv"),
        (["study"], "missing"),
        (["study", "tune.json"], "expected study"),
        (["tune", "--search", "alpha0"], "expected NAME=VALUES"),
    ],
)
def test_a_slip_is_refused_before_the_work(words, message):
    saved(SEARCH_JOB, "tune.json")
    assert message in refusal(*words)
