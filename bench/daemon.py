"""A private daemon, and a plain client for it."""

import io
import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np


@dataclass
class Daemon:
    port: int
    pid: int
    statuses: Counter[int] = field(default_factory=Counter)  # of the replies to bench.load's connections

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    def solve(self, job: dict[str, Any]) -> dict[str, Any]:
        """Waits for the job and returns its result. It may hold NumPy arrays."""
        return self.run(job)["result"]

    def run(self, job: dict[str, Any]) -> dict[str, Any]:
        """The same, with the rest of the job's document."""
        reply = self._request("POST", "/v1/jobs", json.dumps(job, default=lambda array: array.tolist()))
        while reply["status"] in ("queued", "running"):
            reply = self._request("GET", f"/v1/jobs/{reply['id']}")
        if reply["status"] != "succeeded":
            raise RuntimeError(f"the job did not succeed: {reply}")
        return reply

    def upload(self, values: np.ndarray) -> dict[str, str]:
        """What stands for the array in a job."""
        file = io.BytesIO()
        np.save(file, values)
        return {"id": self._request("POST", "/v1/arrays", file.getvalue())["id"]}

    def _request(self, method: str, path: str, body: str | bytes | None = None) -> dict[str, Any]:
        with closing(HTTPConnection(self.address)) as connection:
            connection.request(method, path, body, {"Prefer": "wait=30"})
            return json.load(connection.getresponse())


@contextmanager
def node(program: Path, command: str, *flags: str, **environment: str) -> Iterator[Daemon]:
    """Its data and its log lie beside the program, as /tmp may be in memory, where a sync is free."""
    with TemporaryDirectory(dir=program.parent) as data, open(f"{data}/log", "w") as log:
        words = [str(program), command, "--listen", "127.0.0.1:0", *flags]
        settings = os.environ | environment | {"VBRECON_DATA_DIR": data}
        with subprocess.Popen(words, env=settings, stdout=subprocess.PIPE, stderr=log, text=True) as process:
            try:
                assert process.stdout
                yield Daemon(int(process.stdout.readline().rsplit(":")[-1]), process.pid)
            finally:
                process.terminate()


def serving(program: Path, **environment: str) -> AbstractContextManager[Daemon]:
    return node(program, "serve", "--workers", "1", **environment)
