import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

import numpy as np
import vbrecon

from bench.daemon import Daemon
from bench.harness import Harness
from bench.load import private_daemon
from bench.problems import make
from bench.tables import Row

TITLE = "The Python client beside a bare keep-alive request, whose body is ready and whose reply is not parsed"
COLUMNS = ["Job", "Bare request, ms", "Client, ms", "Added, ms", "Added CPU, ms", "json and NumPy by hand, ms"]
Problem = tuple[Any, np.ndarray]


def encode(A: Any, y: np.ndarray) -> bytes:
    return json.dumps({"A": A, "y": y}, default=np.ndarray.tolist).encode()


def post(connection: HTTPConnection, body: bytes) -> bytes:
    connection.request("POST", "/v1/jobs", body, {"Prefer": "wait=600"})
    reply = connection.getresponse()
    assert reply.status == 200
    return reply.read()


def by_hand(connection: HTTPConnection, A: Any, y: np.ndarray) -> np.ndarray:
    return np.array(json.loads(post(connection, encode(A, y)))["result"]["x"])


def milliseconds(call: Callable[..., object], *arguments: Any) -> np.ndarray:
    """By the clock, and of this process's CPU."""
    start = np.array([time.perf_counter(), time.process_time()])
    call(*arguments)
    return 1e3 * ([time.perf_counter(), time.process_time()] - start)


def measure(daemon: Daemon, problems: list[Problem], same_A: bool) -> Row:
    """Medians. The three ways take turns on each problem."""
    with closing(HTTPConnection(daemon.address)) as bare, vbrecon.Client(daemon.address) as client:
        stored, cells = same_A and daemon.upload(problems[0][0]), []
        for A, y in problems:
            bare_ms = milliseconds(post, bare, encode(stored or A, y))
            client_ms = milliseconds(client.solve, A, y)
            cells.append([bare_ms[0], client_ms[0], *(client_ms - bare_ms), milliseconds(by_hand, bare, A, y)[0]])
    return [f"{ms:,.2f}" for ms in np.median(cells, axis=0)]


def many_columns(seed: int) -> Problem:
    rng = np.random.default_rng(seed)
    A, x = rng.normal(size=(500, 1000)), rng.normal(size=(1000, 200)) * (rng.random((1000, 200)) < 0.05)
    return A, A @ x + 0.01 * rng.normal(size=(500, 200))


def long_signal(seed: int) -> Problem:
    rng, size = np.random.default_rng(seed), 1 << 20
    return {"operator": "identity"}, rng.normal(size=size) * (rng.random(size) < 0.05) + 0.01 * rng.normal(size=size)


def rows(harness: Harness) -> Iterator[Row]:
    small = [make("paper-80", seed) for seed in harness.seeds(100)]
    A, _, y = small[0]
    with private_daemon(harness.build / "vbrecon", workers=1) as target:
        yield ["paper-80, the same A", *measure(target, [(A, y)] * len(small), same_A=True)]
        yield ["paper-80, a new A each time", *measure(target, [(A, y) for A, _, y in small], same_A=False)]
        large = [many_columns(seed) for seed in harness.seeds(3)]
        yield ["500 × 1000, 200 columns of y, a new A each time", *measure(target, large, same_A=False)]
        long = [long_signal(seed) for seed in harness.seeds(1)]
        yield ["identity, 2^20 values of y", *measure(target, long, same_A=False)]
