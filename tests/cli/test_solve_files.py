"""`vbrecon solve` from and to each format, against NumPy's and SciPy's readers and writers."""

import json
import os
import struct

import numpy as np
import program
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse
from jobs import camera_job, decode, dictionary_job, matrix_job, untimed

ARRAYS = {"x", "std", "coefficients", "support_probability", "noise_std", "intercept", "fitted", "precision"}


def solve(*words):
    return json.loads(program.output_of("solve", *words) or "null")


def refusal(*words):
    return program.refusal("solve", *words)


@pytest.fixture
def job():
    job = matrix_job()
    A, y = job["A"], job["y"]
    program.saved(job)
    np.savetxt("A.csv", A, delimiter=",")
    np.savetxt("y at 12:30.txt", y)
    np.savez("problem.npz", **job)
    scipy.io.savemat("problem.mat", job)
    scipy.io.savemat("lab.mat", {"Phi": A, "b": y, "truth": job["x_true"]}, do_compression=True)
    scipy.io.mmwrite("A.mtx", scipy.sparse.coo_matrix(A), precision=17)
    scipy.sparse.save_npz("A.npz", scipy.sparse.csr_matrix(A))
    return job


@pytest.mark.parametrize(
    "inputs",
    [
        ["A.csv", "y at 12:30.txt"],
        ["problem.npz"],
        ["problem.mat"],
        ["lab.mat:Phi", "lab.mat:b"],
        ["A.mtx", "problem.npz:y"],
        ["A.npz", "lab.mat:b"],
    ],
)
def test_every_input_gives_the_answer_of_the_job_file(job, inputs):
    result, expected = solve(*inputs, "--x-true", "lab.mat:truth"), solve("job.json")
    np.testing.assert_allclose(result["x"], expected["x"], atol=1e-9)
    np.testing.assert_allclose(result["x"], job["x_true"], atol=0.01)
    assert result["metrics"]["nmse_db"] == pytest.approx(expected["metrics"]["nmse_db"])


@pytest.mark.parametrize(
    "name, save", [("p.mat", scipy.io.savemat), ("p.npz", lambda name, job: np.savez(name, **job))]
)
def test_a_problem_file_may_hold_the_truth(job, name, save):
    save(name, job)
    assert solve(name)["metrics"] == pytest.approx(solve("job.json")["metrics"])
    for rest in ({}, {"x_true": []}):
        save(name, {"A": job["A"], "y": job["y"]} | rest)
        assert "metrics" not in solve(name)
    save(name, job | {"x_true": [1, 2]})
    assert "x_true: found 2 values" in refusal(name)


def test_swapped_files_get_a_hint(job):
    assert "probably swapped" in refusal("problem.npz:y", "problem.npz:A")
    np.save("column.npy", job["y"][:, None])
    assert "swapped" in program.run("solve", "column.npy", "A.csv", "--model=gig").stderr


@pytest.mark.usefixtures("job")
def test_a_missing_variable_is_refused_with_those_that_are_there():
    for inputs in ["lab.mat"], ["lab.mat", "lab.mat:b"], ["lab.mat:phi", "lab.mat:b"]:
        assert "Phi" in refusal(*inputs)
    assert "overwrite" in refusal("lab.mat:Phi", "lab.mat:b", "-o", "lab.mat")
    assert "overwrite" in refusal("problem.npz", "-o", "problem.npz")


@pytest.mark.parametrize("columns", [(), (3,)])
@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize("output", ["out.npz", "out.mat"])
def test_an_archive_holds_every_number_exactly(output, is_complex, columns):
    job, _ = dictionary_job(columns, is_complex)
    job["signal"]["intercept"] = True
    program.saved(job | {"name": 'a "name" with ]}, in it'})
    result = solve("job.json")
    solve("job.json", "-o", output)
    saved = np.load(output) if output == "out.npz" else scipy.io.loadmat(output)
    diagnostics = untimed(result)["diagnostics"]
    expected = {key: result[key] for key in ARRAYS} | result["metrics"]
    expected |= {key: diagnostics[key] for key in ("converged", "iterations", "residual_norm")}
    for key, value in (expected | {"warning_count": len(diagnostics["warnings"])}).items():
        np.testing.assert_array_equal(saved[key].squeeze(), decode(value), err_msg=key)
    assert saved["x"].shape == (4, 6, *columns)


def test_an_archive_of_x_alone_still_says_that_it_did_not_converge():
    program.saved(matrix_job() | {"outputs": ["x"], "model": "gig", "options": {"max_iterations": 1}})
    solve("job.json", "-o", "out.npz")
    saved = np.load("out.npz")
    assert ARRAYS & set(saved) == {"x"}
    assert saved["converged"] == 0
    assert saved["warning_count"] == len(solve("job.json")["diagnostics"]["warnings"]) > 0
    assert "std: not in the result" in refusal("job.json", "--field", "std", "-o", "std.npy")


@pytest.mark.parametrize("columns", [(), (3,)])
def test_csv_holds_exact_numbers_and_none_of_the_jobs_text(columns):
    program.saved(matrix_job(columns) | {"name": "=1+1"})
    result = solve("job.json")
    solve("job.json", "-o", "x.csv")
    solve("job.json", "-o", "std.csv", "--field", "std")
    np.testing.assert_array_equal(np.loadtxt("x.csv", delimiter=","), result["x"])
    np.testing.assert_array_equal(np.loadtxt("std.csv", delimiter=","), result["std"])


def test_csv_refuses_three_axes():
    program.saved(matrix_job((3,)) | {"signal": {"shape": [4, 6]}})
    assert "found x of shape (4, 6, 3), expected at most two axes" in refusal("job.json", "-o", "x.csv")


def test_png_has_the_signals_width_and_height():
    program.saved(camera_job())
    solve("job.json", "-o", "x.png")
    with open("x.png", "rb") as file:
        assert struct.unpack(">x3s12xII", file.read(24)) == (b"PNG", 16, 4)


def test_a_refused_output_leaves_the_old_file():
    program.saved(camera_job())
    with open("x.png", "w") as file:
        file.write("old")
    assert "fitted of shape (32,)" in refusal("job.json", "--field", "fitted", "-o", "x.png")
    assert os.path.getsize("x.png") == len("old")


@pytest.mark.usefixtures("job")
def test_a_variable_named_after_its_role_is_found_whatever_the_file_is_called():
    os.rename("problem.mat", "problem.dat")
    expected = solve("job.json")["x"]
    for inputs in ["problem.dat"], ["problem.dat", "problem.npz", "--x-true", "problem.dat"]:
        np.testing.assert_allclose(solve(*inputs)["x"], expected, atol=1e-9)
    assert "FILE:VARIABLE" in refusal("lab.mat")
    assert "found one array" in refusal("y at 12:30.txt")


@pytest.mark.usefixtures("job")
def test_a_dash_is_the_standard_input_or_output():
    with open("job.json") as text:
        done = program.run("solve", "-", "-o", "-", stdin=text)
    assert json.loads(done.stdout)["x"] == solve("job.json")["x"]


def test_an_operator_is_stated_by_flags_and_files():
    random = np.random.default_rng(2)
    x, signs, rows = np.zeros(64), random.choice([-1, 1], 64), random.permutation(64)[:40]
    x[[5, 30]] = [1, -2]
    np.savez("patterns.npz", rows=rows, signs=signs)
    readings = (scipy.linalg.hadamard(64) @ (signs * x))[rows]
    np.savetxt("log.csv", np.c_[np.arange(40), readings], delimiter=",", header="time,volts", comments="")
    flags = ["--values", "plus-minus", "--rows", "patterns.npz", "--signs", "patterns.npz", "--set", "shape=4x16"]
    result = solve("log.csv:volts", "--operator", "hadamard", *flags)
    np.testing.assert_allclose(result["x"], x.reshape(4, 16), atol=1e-3)
    assert "needs --operator" in program.refusal("solve", "log.csv", *flags, status=2)
    assert "y alone" in program.refusal("solve", "log.csv", "log.csv", "--operator", "dct", status=2)


def test_help_and_version_need_no_dashes():
    for words, flagged in (["help"], ["--help"]), (["help", "tune"], ["tune", "-h"]), (["version"], ["--version"]):
        assert program.output_of(*words) == program.output_of(*flagged)
