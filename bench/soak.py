"""Mixed load and open event streams on a private daemon: python3 -m bench.soak build/vbrecon

It fails on any 5xx, or if the 99th percentile of /healthz is 50 ms or more."""

import argparse
import asyncio
import io
import itertools
import json
import resource
import sys
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from bench.daemon import Daemon
from bench.load import WAIT, Connection, private_daemon
from bench.problems import make


def time_health(port: int, seconds: float) -> list[float]:
    """Runs in its own process, so that the load's Python does not count as the daemon's delay."""
    delays, end = [], time.monotonic() + seconds
    while (start := time.monotonic()) < end:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", "/healthz")
            assert connection.getresponse().status == 200
        delays.append(time.monotonic() - start)
        time.sleep(0.05)
    return delays


async def follow(target: Daemon, job_id: str) -> None:
    with closing(await Connection.open(target)) as connection:
        await connection.start("GET", f"/v1/jobs/{job_id}/events")
        await connection.reader.readuntil(b": open")
        tail = b""
        while b"event: end" not in tail:
            piece = await connection.reader.read(1 << 16)
            assert piece, "a stream closed before its job's end"
            tail = tail[-16:] + piece


async def follow_long_jobs(target: Daemon, streams: int) -> None:
    """Keeps the streams on a running job with slow iterations, which is replaced every half minute."""
    random = np.random.default_rng(0)
    with closing(await Connection.open(target)) as connection:
        job = {
            "A": target.upload(random.normal(size=(1500, 3000))),
            "y": random.normal(size=1500).tolist(),
            "model": "gig",
            "options": {"schedule": "paper", "tolerance": 0, "max_iterations": 10_000},
        }
        while True:
            job_id = (await connection.submit(job))["id"]
            async with asyncio.TaskGroup() as followers:
                for _ in range(streams):
                    followers.create_task(follow(target, job_id))
                await asyncio.sleep(31)
                await connection.call("POST", f"/v1/jobs/{job_id}/cancel")


async def run_small_jobs(target: Daemon, job: dict) -> None:
    with closing(await Connection.open(target)) as connection:
        for format_name in itertools.cycle(["json", "npz", "mat", "csv"]):
            job_id = (await connection.submit(job, f"Idempotency-Key: {uuid.uuid4()}\r\n"))["id"]
            await follow(target, job_id)
            await connection.call("GET", f"/v1/jobs/{job_id}/result?format={format_name}", headers=WAIT)
            await connection.call("GET", "/v1/jobs?limit=20")
            await connection.submit(job | {"y": [1, 2]})
            await asyncio.sleep(0.5)


async def move_files(target: Daemon, job: dict) -> None:
    table = io.BytesIO()
    np.savetxt(table, np.random.default_rng(0).normal(size=(500, 1000)), delimiter=",")
    with closing(await Connection.open(target)) as connection:
        while True:
            array_id = json.loads(await connection.call("POST", "/v1/arrays", table.getvalue()))["id"]
            await connection.call("GET", f"/v1/arrays/{array_id}?format=npy")
            await connection.call("DELETE", f"/v1/arrays/{array_id}")
            await connection.call("DELETE", f"/v1/jobs/{(await connection.submit(job))['id']}")
            await asyncio.sleep(5)


async def report(target: Daemon, seconds: float) -> None:
    print("| Second | Resident MiB | Open streams | Replies |\n|---|---|---|---|")
    with closing(await Connection.open(target)) as connection:
        for step in range(1, 11):
            await asyncio.sleep(seconds / 10)
            memory = await connection.metric("process_resident_memory_bytes") / 2**20
            held = await connection.metric("vbrecon_http_held_requests")
            print(f"| {step * seconds / 10:.0f} | {memory:.1f} | {held:.0f} | {target.statuses.total()} |")


async def soak(target: Daemon, seconds: float, streams: int) -> None:
    A, _, y = make("paper-60", 0)
    small = {"A": target.upload(A), "y": y.tolist(), "model": "gig"}
    loads = [run_small_jobs(target, small) for _ in range(4)] + [move_files(target, small | {"A": A.tolist()})]
    loads.append(follow_long_jobs(target, streams))
    tasks = [asyncio.create_task(load) for load in [*loads, report(target, seconds)]]
    done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in done:
        task.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--streams", type=int, default=1000)
    arguments = parser.parse_args()
    with private_daemon(arguments.program, workers=2) as target, ProcessPoolExecutor(1) as prober:
        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        probing = prober.submit(time_health, target.port, arguments.seconds)
        asyncio.run(soak(target, arguments.seconds, arguments.streams))
        delays = probing.result()
    median, high, most = 1e3 * np.percentile(delays, [50, 99, 100])
    faults = sum(count for status, count in target.statuses.items() if status >= 500)
    print(f"\nReplies by status: {dict(sorted(target.statuses.items()))}; 5xx: {faults}")
    print(f"/healthz, {len(delays)} calls: median {median:.1f} ms, 99th percentile {high:.1f} ms, most {most:.0f} ms")
    sys.exit(int(faults > 0 or high >= 50))


if __name__ == "__main__":
    main()
