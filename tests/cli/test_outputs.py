"""An output never harms an input or an older output."""

import io
import json
import os
import resource
import signal
import stat
from pathlib import Path

import numpy as np
import pytest
from jobs import matrix_job
from program import endless_job, json_of, output_of, refusal, run, saved, started


@pytest.mark.parametrize("output", ["y.npy", "./folder/../y.npy", "soft.npy", "hard.npy", "here/y.npy", "x.npy"])
def test_no_spelling_of_an_input_is_overwritten(output):
    for name, key in ("A", "A"), ("y", "y"), ("x", "x_true"):
        np.save(name, matrix_job()[key])
    os.mkdir("folder")
    os.symlink("y.npy", "soft.npy")
    os.symlink(".", "here")
    os.link("y.npy", "hard.npy")
    before = Path(output).read_bytes()
    assert "would overwrite the input" in refusal("solve", "A.npy", "y.npy", "--x-true", "x.npy", "-o", output)
    assert Path(output).read_bytes() == before


def test_nor_is_a_token_file():
    Path("token.json").write_text("secret")
    assert "overwrite" in refusal("solve", saved(matrix_job()), "--token-file", "token.json", "-o", "token.json")


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("folder.npy", "Is a directory"),
        ("job.json/x.npy", "Not a directory"),
        ("dangling.npy", "No such file"),
        ("circle.npy", "Too many levels"),
        ("x" * 300 + ".npy", "too long"),
    ],
    ids=lambda text: text[:20],
)
def test_an_unwritable_output_is_refused_before_the_work(output, cause):
    os.mkdir("folder.npy")
    os.symlink("absent/x.npy", "dangling.npy")
    os.symlink("circle.npy", "circle.npy")
    assert cause in refusal("solve", saved(endless_job()), "-o", output)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_file_or_folder_is_refused():
    Path("x.npy").touch(0o444)
    os.mkdir("folder", 0o555)
    for output in "x.npy", "folder/x.npy":
        assert "Permission denied" in refusal("solve", saved(endless_job()), "-o", output)


@pytest.mark.parametrize("output", ["out.json", "out.npz"])
def test_a_failed_write_leaves_the_older_output_and_nothing_else(output):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    Path(output).write_text("older")
    done = run("solve", saved(matrix_job()), "-o", output, preexec_fn=limit_files)
    assert (done.returncode, "too large" in done.stderr) == (1, True)
    assert Path(output).read_text() == "older"
    assert sorted(os.listdir()) == ["job.json", output]


def test_a_link_stays_a_link_and_a_file_keeps_its_mode():
    os.mkdir("folder")
    os.symlink("real.npy", "folder/link.npy")
    real = Path("folder/real.npy")
    assert run("solve", saved(matrix_job()), "-o", "folder/link.npy", umask=0o027).returncode == 0
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    real.chmod(0o604)
    output_of("solve", "job.json", "--field", "fitted", "-o", "folder/link.npy")
    assert stat.S_IMODE(real.stat().st_mode) == 0o604
    assert np.load(real).shape == (20,)


def test_a_named_pipe_is_written_and_not_replaced():
    os.mkfifo("pipe.json")
    with started("solve", saved(matrix_job()), "-o", "pipe.json"):
        assert len(json.loads(Path("pipe.json").read_text())["x"]) == 24
    assert Path("pipe.json").is_fifo()


def test_npz_goes_to_a_pipe_and_to_a_file_that_only_appends():
    words = "solve", saved(matrix_job()), "--format", "npz"
    with open("appended.npz", "ab") as file, started(*words, stdout=file) as command:
        assert command.wait(60) == 0
    with started(*words, text=False) as command:
        piped = io.BytesIO(command.stdout.read())
    assert np.load(piped)["x"].tolist() == np.load("appended.npz")["x"].tolist() == json_of("solve", "job.json")["x"]
