import asyncio
import time
from collections.abc import Iterator
from typing import Any

from bench.daemon import Daemon
from bench.harness import Harness
from bench.load import WAIT, Connection, private_daemon
from bench.problems import make
from bench.tables import Row

TITLE = "paper-60 jobs over HTTP: stored A, durable, 32 clients, two workers"
COLUMNS = ["Model", "Outputs", "Jobs a second", "Daemon's CPU a job, ms", "Solve, ms", "Beyond the solve, ms"]
CLIENTS = 32


async def submit_in_turn(connection: Connection, job: dict[str, Any], count: int) -> list[float]:
    return [(await connection.submit(job, WAIT))["result"]["diagnostics"]["solve_seconds"] for _ in range(count)]


async def measure(target: Daemon, seed: int, jobs_each: int, settings: dict[str, Any]) -> Row:
    A, _, y = make("paper-60", seed)
    clients = [await Connection.open(target) for _ in range(CLIENTS)]
    job = {"A": target.upload(A), "y": y.tolist(), **settings}
    # solve_seconds is wall time, which load would stretch and so flatter the rest. Hence the least, taken alone.
    solve = min(await submit_in_turn(clients[0], job, 50))
    cpu, start = await clients[0].metric("process_cpu_seconds_total"), time.perf_counter()
    await asyncio.gather(*(submit_in_turn(client, job, jobs_each) for client in clients))
    jobs = CLIENTS * jobs_each
    rate = jobs / (time.perf_counter() - start)
    cpu = (await clients[0].metric("process_cpu_seconds_total") - cpu) / jobs
    for client in clients:
        client.close()
    return [f"{rate:,.0f}", *(f"{1e3 * seconds:.2f}" for seconds in (cpu, solve, cpu - solve))]


def rows(harness: Harness) -> Iterator[Row]:
    with private_daemon(harness.build / "vbrecon", workers=2) as target:
        for outputs in (None, ["x", "diagnostics"]):
            settings = {"model": "gig", "outputs": outputs}
            cells = asyncio.run(measure(target, harness.first_seed, harness.trials or 100, settings))
            yield ["gig", ", ".join(outputs or ["all"]), *cells]
