import json
import struct
import subprocess
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

import numpy as np
import scipy.fft
import scipy.io
import scipy.signal
import scipy.sparse
from numpy.random import Generator

from bench.harness import Harness
from bench.problems import hadamard
from bench.tables import Row

TITLE = "`vbrecon solve` at a usual size and at ten times as many values, less the cost of the smallest job"
COLUMNS = ["Feature", "Values", "CPU, ms", "Growth", "Arithmetic needs", "Products with A", "Peak, MiB", "Its growth"]

Arguments = list[str]
Job = dict[str, Any]
Maker = Callable[[Path, Generator, int], Arguments]


class Feature(NamedTuple):
    make: Maker  # writes the input for about this many values
    usual: int
    work: Callable[[float], float]  # the arithmetic, up to a factor


def linear(values: float) -> float:
    return values


def transforms(values: float) -> float:
    return values * float(np.log(values))


def factoring(values: float) -> float:
    return float(values**1.5)


def spikes(rng: Generator, length: int, share: float, *columns: int) -> np.ndarray:
    return (rng.standard_normal((*columns, length)) * (rng.random(length) < share)).T


def noisy(rng: Generator, clean: np.ndarray) -> np.ndarray:
    return clean + 0.02 * clean.std() * rng.standard_normal(clean.shape)


def gaussian(rng: Generator, values: int) -> np.ndarray:
    return rng.standard_normal((round(np.sqrt(values * 0.4)), round(np.sqrt(values / 0.4))))


def save(folder: Path, **arrays: np.ndarray) -> Arguments:
    for name, array in arrays.items():
        np.save(folder / name, array)
    return [f"{name}.npy" for name in arrays]


def dense(*flags: str, change: Callable[[np.ndarray], np.ndarray] = np.asarray, joint: tuple[int, ...] = ()) -> Maker:
    def make(folder: Path, rng: Generator, values: int) -> Arguments:
        A = gaussian(rng, values)
        x = change(spikes(rng, A.shape[1], 0.06, *joint))
        A = A + 1j * gaussian(rng, values) if np.iscomplexobj(x) else A
        return [*save(folder, A=A, y=noisy(rng, A @ x)), *flags]

    return make


def many_columns(folder: Path, rng: Generator, values: int) -> Arguments:
    A = rng.standard_normal((100, 250))
    X = spikes(rng, 250 * (values // 100), 0.06).reshape(250, -1)
    return save(folder, A=A, y=noisy(rng, A @ X))


def dictionary(folder: Path, rng: Generator, values: int) -> Arguments:
    D = gaussian(rng, values)
    A = rng.standard_normal((len(D) * 3 // 4, len(D)))
    save(folder, D=D)
    return [*save(folder, A=A, y=noisy(rng, A @ (D @ spikes(rng, D.shape[1], 0.04)))), "--set", "dictionary=D.npy"]


def sparse_matrix(folder: Path, rng: Generator, values: int) -> Arguments:
    width = values // 8
    places = rng.integers(width // 3, size=values), np.arange(values) % width
    A = scipy.sparse.csr_matrix((rng.standard_normal(values), places), (width // 3, width))
    scipy.sparse.save_npz(folder / "A.npz", A, compressed=False)
    return ["A.npz", *save(folder, y=noisy(rng, A @ spikes(rng, width, 0.03)))]


def write_job(folder: Path, job: Job) -> Arguments:
    def plain(array: np.ndarray) -> Any:
        return {"re": array.real, "im": array.imag} if np.iscomplexobj(array) else array.tolist()

    (folder / "job.json").write_text(json.dumps(job, default=plain))
    return ["job.json"]


def sparse_signal(rng: Generator, length: int) -> np.ndarray:
    return spikes(rng, length, 0.03)


def steps(rng: Generator, length: int) -> np.ndarray:
    return scipy.signal.lfilter([1], [1, -0.995], spikes(rng, length, 0.005))


def tones(rng: Generator, length: int) -> np.ndarray:
    return scipy.fft.idct(sparse_signal(rng, length), norm="ortho")


def pulses(rng: Generator, length: int) -> np.ndarray:
    return np.convolve(spikes(rng, length, 0.01), np.hanning(25), "same") + np.sin(np.arange(length) / 40)


def picture(rng: Generator, length: int) -> np.ndarray:
    side = round(length**0.5)
    return np.tanh(np.cumsum(np.cumsum(spikes(rng, side * side, 0.002).reshape(side, side), 0), 1))


TRANSFORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "identity": np.asarray,
    "hadamard": hadamard,
    "dct": partial(scipy.fft.dctn, norm="ortho"),
    "fourier": partial(np.fft.fftn, norm="ortho"),
}


def sampled(name: str, draw: Callable[[Generator, int], np.ndarray], model: str = "auto", **signal: Any) -> Maker:
    def make(folder: Path, rng: Generator, values: int) -> Arguments:
        x = draw(rng, 1 << int(np.log2(values)) if name == "hadamard" else values)
        rows, signs = np.sort(rng.choice(x.size, x.size // 3, replace=False)), rng.choice([-1, 1], x.shape)
        y = noisy(rng, TRANSFORMS[name](signs * x).ravel()[rows]) + signal.get("intercept", 0)
        A = {"operator": name, "rows": rows, "signs": signs}
        return write_job(folder, {"A": A, "y": y, "model": model, "signal": {"shape": x.shape, **signal}})

    return make


def convolution(kernel: np.ndarray, every: int) -> Maker:
    def make(folder: Path, rng: Generator, values: int) -> Arguments:
        y = noisy(rng, np.convolve(spikes(rng, values, 0.02), kernel, "same"))[::every]
        A = {"operator": "convolution", "kernel": kernel, "rows": np.arange(0, values, every)}
        return write_job(folder, {"A": A, "y": y, "signal": {"shape": [values]}})

    return make


def write_png(path: Path, A: np.ndarray) -> None:
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", A.shape[1], A.shape[0], 8, 0, 0, 0, 0),
        b"IDAT": zlib.compress(np.pad((A * 256).astype(np.uint8), ((0, 0), (1, 0))).tobytes(), 1),
        b"IEND": b"",
    }
    body = (
        struct.pack(">I", len(data)) + k + data + struct.pack(">I", zlib.crc32(k + data)) for k, data in chunks.items()
    )
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(body))


WRITERS: dict[str, Callable[[Path, np.ndarray], object]] = {
    "npy": np.save,
    "npz": np.savez,
    "mat": lambda path, A: scipy.io.savemat(path, {"A": A}),
    "mtx": scipy.io.mmwrite,
    "csv": partial(np.savetxt, delimiter=",", fmt="%.6f"),
    "json": lambda path, A: path.write_text(json.dumps(A.tolist())),
    "png": write_png,
}


def reading(extension: str) -> Maker:
    """With y all zero there is nothing to solve."""

    def make(folder: Path, rng: Generator, values: int) -> Arguments:
        A = rng.random((values // 1000, 1000)).round(6)
        WRITERS[extension](folder / f"A.{extension}", A)
        return [f"A.{extension}", *save(folder, y=np.zeros(len(A)))]

    return make


def writing(extension: str) -> Maker:
    """One sweep on the identity is next to no work."""

    def make(folder: Path, rng: Generator, values: int) -> Arguments:
        job = {"A": {"operator": "identity"}, "y": rng.integers(-99, 100, values), "options": {"max_iterations": 1}}
        return [*write_job(folder, job), "--set", f"shape={values // 100}x100", "-o", f"out.{extension}"]

    return make


# Each size makes the first time long enough to stand out from the program's start.
FACTORED, MATRIX, SAMPLES = 150_000, 1_000_000, 16_384
READ = {"npy": 4_000_000, "npz": 4_000_000, "mat": 2_000_000, "json": 1_000_000, "png": 2_000_000}
LEAST_RUNS, MOST_RUNS, PATIENCE_MS = 3, 7, 1000
BLUR = np.exp(-(np.arange(-8, 9) ** 2) / 8)
FEATURES = {
    "auto": Feature(dense(), MATRIX, linear),
    **{
        model: Feature(dense("--model", model), FACTORED, factoring)
        for model in ("ard", "gig", "bgig", "double-lomax", "hybrid")
    },
    "complex": Feature(dense(change=lambda x: x * (1 + 1j)), MATRIX, linear),
    "joint": Feature(dense("--set", "joint=true", joint=(8,)), MATRIX, linear),
    "many columns": Feature(many_columns, 20_000, linear),
    "intercept": Feature(dense("--set", "intercept=true"), MATRIX, linear),
    "nonnegative": Feature(dense("--set", "nonnegative=true", change=np.abs), MATRIX, linear),
    "dictionary": Feature(dictionary, FACTORED, factoring),
    "sparse A": Feature(sparse_matrix, 8 * SAMPLES, linear),
    **{name: Feature(sampled(name, sparse_signal), SAMPLES, transforms) for name in ("hadamard", "dct", "fourier")},
    "dct, intercept": Feature(sampled("dct", sparse_signal, intercept=True), SAMPLES, transforms),
    "dct, ard": Feature(sampled("dct", sparse_signal, "ard"), SAMPLES, transforms),
    "convolution, blur": Feature(convolution(BLUR, 1), SAMPLES // 2, linear),
    "convolution, subsampled": Feature(convolution(np.sin(np.arange(31) ** 2), 3), SAMPLES // 2, linear),
    "identity, dct basis": Feature(sampled("identity", tones, basis="dct"), SAMPLES, transforms),
    **{f"{name} basis": Feature(sampled("dct", steps, basis=name), SAMPLES, transforms) for name in ("haar", "db4")},
    "waveform": Feature(sampled("dct", pulses, kind="waveform"), SAMPLES // 2, transforms),
    "image": Feature(sampled("dct", picture, kind="image"), SAMPLES, transforms),
    **{f"read {name}": Feature(reading(name), READ.get(name, 400_000), linear) for name in WRITERS},
    **{f"write {name}": Feature(writing(name), 50_000, linear) for name in WRITERS if name != "mtx"},
}


class Cost(NamedTuple):
    cpu_ms: float
    peak_mib: float
    products: int


def solve(program: Path, folder: Path, arguments: Arguments) -> Cost:
    """Only `time` can tell the peak from this process's own."""
    output = [] if "-o" in arguments else ["-o", "x.npy"]
    command = ["time", "--format=%M", "--output=peak", str(program.resolve()), "solve", *arguments, *output]
    *_, products, cpu_ms = subprocess.run(command, cwd=folder, check=True, capture_output=True).stderr.split()
    return Cost(float(cpu_ms), int((folder / "peak").read_text()) / 1024, int(products))


def measure(harness: Harness, make: Maker, *sizes: int) -> list[Cost]:
    """The median run at each size. The sizes take turns, so that a slow spell of the machine meets them all."""
    program = harness.build / "bench" / "vbrecon_counted"
    rounds: list[list[Cost]] = []
    with TemporaryDirectory() as root:
        folders = [Path(mkdtemp(dir=root)) for _ in sizes]
        jobs = [(f, make(f, np.random.default_rng(harness.first_seed), n)) for f, n in zip(folders, sizes, strict=True)]
        while len(rounds) < (harness.trials or MOST_RUNS):
            rounds.append([solve(program, *job) for job in jobs])
            if len(rounds) >= LEAST_RUNS and sum(costs[-1].cpu_ms for costs in rounds) > PATIENCE_MS:
                break
    return [sorted(costs)[len(costs) // 2] for costs in zip(*rounds, strict=True)]


def rows(harness: Harness) -> Iterator[Row]:
    [fixed] = measure(harness, dense(), 10)
    for name, (make, usual, work) in FEATURES.items():
        factor = 8 if name == "hadamard" else 10
        small, large = measure(harness, make, usual, factor * usual)
        times = [cost.cpu_ms - fixed.cpu_ms for cost in (small, large)]
        peaks = [cost.peak_mib - fixed.peak_mib for cost in (small, large)]
        yield [
            name,
            f"{usual:,} × {factor}",
            f"{times[0]:,.0f} → {times[1]:,.0f}",
            f"{times[1] / times[0]:.1f}",
            f"{work(factor * usual) / work(usual):.1f}",
            f"{small.products:,} → {large.products:,}" if large.products else "",
            f"{peaks[0]:,.1f} → {peaks[1]:,.1f}",
            f"{peaks[1] / peaks[0]:.1f}",
        ]
