"""Under fast, each published model is at least as accurate as reference.py, and honest about the noise."""

import numpy as np
import pytest

from bench.problems import CASES, make, nmse_db

SEEDS = range(40)
ALLOWANCE_DB = 0.3
# The median error of reference.py on those seeds. `bench/run accuracy` measures it.
REFERENCE_DB = {
    "paper-40": {"bgig": -1.3, "gig": -5.2, "ard": -4.7, "double-lomax": -4.9, "hybrid": -4.7},
    "paper-60": {"bgig": -3.3, "gig": -15.0, "ard": -13.7, "double-lomax": -14.1, "hybrid": -13.7},
    "paper-80": {"bgig": -13.9, "gig": -13.2, "ard": -14.0, "double-lomax": -13.4, "hybrid": -14.0},
}


def can_tell_noise_from_signal(case, model):
    return CASES[case].rows >= (80 if model == "bgig" else 60)


@pytest.mark.parametrize(("case", "model"), [(case, model) for case in REFERENCE_DB for model in REFERENCE_DB[case]])
def test_median_error_and_noise(solve, case, model):
    errors, noise_levels = [], []
    for seed in SEEDS:
        A, x, y = make(case, seed)
        result = solve(A, y, model=model)
        errors.append(nmse_db(result["x"], x))
        noise_levels.append(result["noise_std"])
    assert np.median(errors) <= REFERENCE_DB[case][model] + ALLOWANCE_DB
    if can_tell_noise_from_signal(case, model):
        assert 0.5 <= np.median(noise_levels) / CASES[case].noise_std <= 2


@pytest.mark.parametrize("model", ["ard", "double-lomax", "hybrid"])
@pytest.mark.parametrize("imaginary", [0, 1j], ids=["real", "complex"])
def test_entries_that_early_sweeps_drop_come_back(solve, model, imaginary):
    rng = np.random.default_rng(3)
    A = rng.standard_normal((120, 500)) + imaginary * rng.standard_normal((120, 500))
    x = np.zeros(500)
    x[:20] = np.geomspace(1, 1e-3, 20)
    result = solve(A, A @ x + 1e-5 * rng.standard_normal(120), model=model)
    assert result["diagnostics"]["converged"]
    assert result["noise_std"] < 2e-5
