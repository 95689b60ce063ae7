"""A private daemon for each test file, which is also the default server of every client that the tests start."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "clients" / "python")]

from server.conftest import Daemon, serve  # noqa: E402, F401


@pytest.fixture(scope="module", autouse=True)
def daemon(tmp_path_factory):
    daemon = Daemon(tmp_path_factory.mktemp("daemon"), [], "", None, ())
    assert daemon.url, daemon.log()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VBRECON_SERVER", daemon.url)
        patch.setenv("PYTHONPATH", str(ROOT / "clients" / "python"))
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        patch.setenv("PIP_NO_INDEX", "1")
        patch.setenv("PIP_NO_CACHE_DIR", "1")
        for name in ("VBRECON_TOKEN", "VBRECON_CA_FILE"):
            patch.delenv(name, raising=False)
        yield daemon
    daemon.stop()


@pytest.fixture
def problem():
    """Makes A, x and y, with 4 non-zeros in each column of x."""

    def make(rows=30, columns=50, seed=0, y_columns=()):
        rng = np.random.default_rng(seed)
        A, x = rng.normal(size=(rows, columns)), np.zeros((columns, *y_columns))
        x[rng.choice(columns, 4, replace=False)] = rng.uniform(1, 2, (4, *y_columns))
        return A, x, A @ x + 0.01 * rng.normal(size=(rows, *y_columns))

    return make


@pytest.fixture
def private_daemon(serve, tmp_path):  # noqa: F811
    """One with TLS, whose certificate is tmp_path / "cert", and the token `secret-token`."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command.split() + names, cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "tokens").write_text("ann:secret-token\n")
    return serve("--tls-cert=cert", "--tls-key=key", "--token-file=tokens")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of what users run from a checkout, with the program built."""
    folder = tmp_path_factory.mktemp("checkout")
    for part in ("clients", "examples", "scripts"):
        shutil.copytree(ROOT / part, folder / part, symlinks=True, ignore=shutil.ignore_patterns("build", "*.egg-info"))
    shutil.copy(ROOT / "LICENSE", folder)
    (folder / "build").mkdir()
    (folder / "build" / "vbrecon").symlink_to(os.environ["PROGRAM"])
    return folder
