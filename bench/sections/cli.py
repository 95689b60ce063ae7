import json
import resource
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bench.harness import Harness
from bench.problems import make
from bench.tables import Row

TITLE = "The command line, from its start to its exit: .npy files in, JSON out"
COLUMNS = ["Command", "Runs", "Time, ms", "Command's CPU, ms", "Solve, ms"]


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: list[str | Path]) -> tuple[float, float, float]:
    cpu, start = children_cpu_seconds(), time.perf_counter()
    printed = subprocess.check_output(command)
    wall, cpu = time.perf_counter() - start, children_cpu_seconds() - cpu
    return wall, cpu, json.loads(printed)["diagnostics"]["solve_seconds"] if printed.startswith(b"{") else 0


def median_cells(command: list[str | Path], runs: int) -> Row:
    return [f"{1e3 * seconds:,.1f}" for seconds in np.median([run_once(command) for _ in range(runs)], axis=0)]


def rows(harness: Harness) -> Iterator[Row]:
    program, runs = harness.build / "vbrecon", harness.trials or 21
    yield ["--version", "in process", *median_cells([program, "--version"], runs)]
    with TemporaryDirectory() as folder:
        files = [Path(folder, "A.npy"), Path(folder, "y.npy")]
        for case in ("paper-80", "large"):
            A, _, y = make(case, harness.first_seed)
            np.save(files[0], A)
            np.save(files[1], y)
            for place, url in (("in process", ""), ("on a server", f"http://{harness.daemon.address}")):
                yield [f"solve {case}", place, *median_cells([program, "solve", *files, "--server", url], runs)]
