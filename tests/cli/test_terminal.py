"""Progress and Ctrl-C, on a pseudo-terminal."""

import os
import pty
import re
import select
import signal
import termios
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from jobs import matrix_job
from program import endless_job, listed, run, saved, started, until
from server.conftest import serve  # noqa: F401 (a fixture)

# ruff: noqa: F811 (a test names its fixture)

ERASE = "\x1b[K"
STUDY = "study --models gig --columns 200 --nonzeros 20 --rows 100 --trials 100000 --workers 2".split()
WORK = {
    "solve": (["solve", "job.json"], r"iteration \d+, change"),
    "study": (STUDY, r"\[[#-]{20}\] [1-9]\d* of \d+ batches"),
}


class Screen:
    def __init__(self, end):
        self.end, self.text = end, ""

    def shows(self, pattern):
        with suppress(OSError):  # the command has ended
            while select.select([self.end], [], [], 0)[0]:
                self.text += os.read(self.end, 4096).decode()
        return re.search(pattern, self.text)


@contextmanager
def on_terminal(*words, width=100):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, width))
    with started(*words, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as command:
        os.close(theirs)
        yield command, Screen(ours)
    os.close(ours)


@pytest.mark.parametrize("is_remote", [False, True])
@pytest.mark.parametrize("kind", WORK)
def test_long_work_shows_progress_until_ctrl_c_cancels_it(serve, kind, is_remote):
    (words, progress), daemon = WORK[kind], is_remote and serve()
    saved(endless_job())
    Path("out.json").write_text("older")
    with on_terminal(*words, "-o", "out.json", "--server", daemon.url if daemon else "") as (command, screen):
        until(lambda: screen.shows(progress))
        command.send_signal(signal.SIGINT)
        assert command.wait(timeout=60) == -signal.SIGINT
        assert until(lambda: screen.shows(f"\r{re.escape(ERASE)}vbrecon: cancelled[^\r]*\r\n$"))
    assert Path("out.json").read_text() == "older"
    assert not daemon or listed(daemon)[0]["status"] == "cancelled"


def test_the_line_fits_a_narrow_terminal():
    with on_terminal(*STUDY, width=20) as (_, screen):
        assert len(until(lambda: screen.shows(f"\r(.+?){re.escape(ERASE)}"))[1]) == 19


def test_a_solve_into_a_file_says_how_it_went():
    ours, theirs = pty.openpty()
    with started("solve", saved(matrix_job()), "-o", "x.npy", stdout=theirs) as command:
        assert command.wait(timeout=60) == 0
        assert until(lambda: Screen(ours).shows(r"(?s)converged +true.*nmse_db +-\d+"))
    os.close(ours)
    os.close(theirs)


def test_a_pipe_gets_no_progress():
    done = run("solve", saved(endless_job()), "--set", "time_limit_s=0.6", "-o", "x.npy")
    assert done.returncode == 0
    assert all(line.startswith("vbrecon: warning: ") for line in done.stderr.splitlines())
