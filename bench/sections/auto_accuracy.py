from collections.abc import Iterator

from bench.harness import Harness
from bench.quality import CONFIDENT, RECOVERED_DB, quality
from bench.solvers import Solver, ard_regression, vbrecon
from bench.tables import Row

TITLE = "Accuracy and uncertainty of auto, against ard and scikit-learn's ARDRegression"
COLUMNS = [
    "Case",
    "NMSE, dB",
    "ard, dB",
    "ARDRegression, dB",
    "Error² / Σ std²",
    "Noise / truth",
    f"Non-zero, of those over {CONFIDENT}",
    f"Trials under {RECOVERED_DB} dB",
]
TRIALS = {
    **{f"paper-{rows}": 500 for rows in (30, 40, 50, 60, 80, 100)},
    **dict.fromkeys(["binary", "correlated", "ill-conditioned"], 50),
    "large": 10,
    **dict.fromkeys(["spikes-140", "spikes-160"], 50),
}


def error_cell(harness: Harness, case: str, solver: Solver) -> str:
    return f"{harness.medians(case, [solver], TRIALS[case])[0].nmse_db:.1f}"


def rows(harness: Harness) -> Iterator[Row]:
    for case, trials in TRIALS.items():
        ours = quality(lambda A, y: harness.daemon.solve({"A": A, "y": y}), case, harness.seeds(trials))
        yield [
            case,
            f"{ours.nmse_db:.1f}",
            error_cell(harness, case, vbrecon(harness.daemon, model="ard")),
            "" if case == "large" else error_cell(harness, case, ard_regression),  # it would take minutes
            f"{ours.error_ratio:.2f}",
            f"{ours.noise_ratio:.2f}",
            f"{ours.confident_share:.1%}",
            f"{ours.recovered_share:.0%}",
        ]
