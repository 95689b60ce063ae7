import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from bench import pictures
from bench.harness import Harness
from bench.problems import hadamard
from bench.tables import Row

TITLE = "A single-pixel camera at 25%, on a mosaic of the pictures"
COLUMNS = ["Effort", "Side", "Time, s", "Time / that at 256", "Peak memory, MiB", "PSNR, dB"]


def camera_job(scene: np.ndarray, effort: str, seed: int) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    signs = rng.choice([-1, 1], scene.size)
    kept = np.sort(rng.choice(scene.size, scene.size // 4, replace=False))
    y = hadamard(signs * scene.ravel())[kept] + pictures.NOISE_STD * rng.standard_normal(kept.size)
    return {
        "A": {"operator": "hadamard", "rows": kept.tolist(), "signs": signs.tolist()},
        "y": y.tolist(),
        "signal": {"kind": "image", "shape": scene.shape},
        "options": {"effort": effort},
    }


def solve_alone(program: Path, job: dict[str, Any]) -> tuple[dict[str, Any], float]:
    """Returns the result, and the process's peak memory in MiB."""
    with TemporaryDirectory() as folder:
        Path(folder, "job.json").write_text(json.dumps(job))
        command = ["time", "--format=%M", "--output=peak", str(program.resolve()), "solve", "job.json"]
        result = json.loads(subprocess.check_output(command, cwd=folder))
        return result, int(Path(folder, "peak").read_text()) / 1024


def rows(harness: Harness) -> Iterator[Row]:
    tiles = 4 * list(pictures.load_pictures(harness.data).values())
    if not tiles:
        print(pictures.NO_PICTURES)
        return
    mosaic = np.block([tiles[:2], tiles[2:4]]) / 255
    for effort, runs in (("quick", 3), ("best", 1)):
        times = []
        for side in (256, 1024):
            scene = mosaic.reshape(side, 1024 // side, side, 1024 // side).mean(axis=(1, 3))
            job = camera_job(scene, effort, harness.first_seed)
            outcomes = [solve_alone(harness.build / "vbrecon", job) for _ in range(runs)]
            result, peak = min(outcomes, key=lambda outcome: outcome[0]["diagnostics"]["solve_seconds"])
            times.append(result["diagnostics"]["solve_seconds"])
            psnr = pictures.psnr_db(pictures.picture_in(result), scene)
            yield [effort, str(side), f"{times[-1]:.2f}", f"{times[-1] / times[0]:.1f}", f"{peak:.0f}", f"{psnr:.1f}"]
