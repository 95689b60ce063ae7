import asyncio
import json
import os
import signal
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.daemon import Daemon, node
from bench.harness import Harness
from bench.load import Connection
from bench.problems import make
from bench.sections.http_jobs import CLIENTS, submit_in_turn
from bench.tables import Row
from tests.store.postgres import Postgres

TITLE = "A cluster on one machine: PostgreSQL with its default settings, API nodes, and workers of one thread"
COLUMNS = ["Measure", "Value"]
STUDY = {"kind": "study", "models": ["gig", "ard"], "columns": 100, "nonzeros": 25, "rows": [60, 80]}


@dataclass
class Cluster:
    program: Path
    database: Postgres

    def api(self) -> AbstractContextManager[Daemon]:
        return node(self.program, "serve", "--database", self.database.url(), "--workers", "0")

    def worker(self) -> AbstractContextManager[Daemon]:
        return node(self.program, "worker", "--database", self.database.url(), "--workers", "1")

    def database_seconds(self) -> float:
        """The CPU time of all its processes, living and dead."""
        pid = self.database.process.pid
        family = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
        fields = (Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split()[11:15] for each in family)
        return sum(int(ticks) for times in fields for ticks in times) / os.sysconf("SC_CLK_TCK")


async def show(client: Connection, job: dict[str, Any]) -> dict[str, Any]:
    return json.loads(await client.call("GET", f"/v1/jobs/{job['id']}"))


async def studies(cluster: Cluster, api: Daemon, harness: Harness) -> list[Row]:
    seconds, batches = [], 0
    used = cluster.database_seconds()
    with ExitStack() as workers:
        for _ in range(2):
            newest = await Connection.open(workers.enter_context(cluster.worker()))
            start = time.perf_counter()
            job = api.run(STUDY | {"trials": harness.trials or 2000, "seed": harness.first_seed})
            seconds.append(time.perf_counter() - start)
            batches += job["progress"]["total"]
        used = cluster.database_seconds() - used
        busy = await newest.metric("vbrecon_job_seconds_total")
    return [
        ["A study on one worker, and on two", f"{seconds[0]:.2f} s, {seconds[1]:.2f} s"],
        ["Speed-up", f"{seconds[0] / seconds[1]:.2f}"],
        ["The second worker's time with a batch", f"{busy / seconds[1]:.0%}"],
        ["A batch on a worker", f"{2e3 * seconds[0] / batches:.0f} ms"],
        ["Database's CPU a batch", f"{1e3 * used / batches:.1f} ms"],
    ]


async def small_jobs(cluster: Cluster, api: Daemon, harness: Harness) -> list[Row]:
    A, _, y = make("paper-60", harness.first_seed)
    clients, jobs_each = [await Connection.open(api) for _ in range(CLIENTS)], harness.trials or 100
    job = {"A": api.upload(A), "y": y.tolist(), "model": "gig"}
    with cluster.worker(), cluster.worker():
        used, start = cluster.database_seconds(), time.perf_counter()
        await asyncio.gather(*(submit_in_turn(client, job, jobs_each) for client in clients))
        seconds, used = time.perf_counter() - start, cluster.database_seconds() - used
    return [
        ["paper-60 jobs a second, two workers", f"{CLIENTS * jobs_each / seconds:,.0f}"],
        ["Database's CPU a job", f"{1e3 * used / (CLIENTS * jobs_each):.1f} ms"],
    ]


async def killed_worker(cluster: Cluster, api: Daemon, harness: Harness) -> list[Row]:
    A, _, y = make("paper-60", harness.first_seed)
    client = await Connection.open(api)
    options = {"tolerance": 0, "max_iterations": 10**6}
    with cluster.worker() as victim:
        job = await client.submit({"A": A.tolist(), "y": y.tolist(), "model": "gig", "options": options})
        while not (job := await show(client, job))["progress"]:
            await asyncio.sleep(0.05)
        os.kill(victim.pid, signal.SIGKILL)
        start = time.perf_counter()
    with cluster.worker():
        while (await show(client, job))["started_at"] in (job["started_at"], None):
            await asyncio.sleep(0.05)
        seconds = time.perf_counter() - start
        await client.call("DELETE", f"/v1/jobs/{job['id']}")
    return [["From a worker's kill until its job runs again", f"{seconds:.1f} s"]]


def peak_mebibytes(node: Daemon) -> float:
    return int(Path(f"/proc/{node.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


async def large_array(cluster: Cluster, api: Daemon, harness: Harness) -> list[Row]:
    A = np.random.default_rng(harness.first_seed).standard_normal((1000, 125_000))
    start = time.perf_counter()
    job = {"A": api.upload(A), "y": A[:, 7].tolist(), "model": "gig", "outputs": ["x"]}
    seconds = time.perf_counter() - start
    with cluster.worker():
        x = api.solve(job | {"options": {"max_iterations": 2}})["x"]
    if np.argmax(x) != 7:
        raise RuntimeError("the large array gave a wrong answer")
    return [
        ["Uploading a 1 GB .npy", f"{seconds:.1f} s"],
        ["API node's peak memory, through that and a job on it", f"{peak_mebibytes(api):.0f} MiB"],
    ]


def rows(harness: Harness) -> Iterator[Row]:
    with Postgres(parent=Path("/var/tmp")) as database:  # on a disk, where a sync has its cost
        cluster = Cluster(harness.build / "vbrecon", database)
        for measure in (studies, small_jobs, killed_worker, large_array):
            with cluster.api() as api:
                yield from asyncio.run(measure(cluster, api, harness))
