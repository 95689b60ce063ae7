"""Inputs that trip sparse solvers, where auto must be right and not only finite."""

import json
import os
import subprocess

import numpy as np
import pytest
from samples import NOISE_STD, SUPPORT, easy_problem, error_over_std, has_warning, relative_error

from bench import families
from bench.problems import make

SEEDS = range(10)


@pytest.mark.parametrize("seed", range(30))
def test_no_noise_gives_the_exact_signal(solve, seed):
    A, x, y = easy_problem(seed, noise_std=0)
    assert relative_error(solve(A, y)["x"], x) < 1e-6


@pytest.mark.parametrize("seed", SEEDS)
def test_pure_noise_is_called_noise(solve, seed):
    A, x, y = easy_problem(seed)
    result = solve(A, y - A @ x)
    assert np.sum(result["support_probability"] > 0.5) <= 2
    assert 0.5 < result["noise_std"] / NOISE_STD < 1.5


@pytest.mark.parametrize("factor", [1, -1, 1e3])
def test_a_repeated_column_shows_as_a_tie(solve, factor):
    A, _, y = easy_problem()
    A[:, 4] = factor * A[:, 3]
    result = solve(A, y)
    assert result["x"][3] + factor * result["x"][4] == pytest.approx(1, abs=0.05)
    assert result["support_probability"][3:5] == pytest.approx(0.5, abs=0.1)
    assert result["std"][3] > 0.3
    assert has_warning(result, "multiples of one another")


def test_a_column_repeated_in_single_precision_shows_as_a_tie(solve):
    A, _, y = easy_problem()
    A[:, 4] = A[:, 3].astype(np.float32)
    result = solve(A, y)
    assert result["x"][3:5].sum() == pytest.approx(1, abs=0.05)
    assert result["support_probability"][3:5].max() < 0.9


@pytest.mark.parametrize("seed", range(5))
def test_a_dense_signal_gets_the_best_estimate_and_wide_error_bars(solve, seed):
    A, sparse, y = easy_problem(seed)
    x = np.random.default_rng(seed + 100).standard_normal(128)
    y += A @ (x - sparse)
    result = solve(A, y)
    posterior_mean = A.T @ np.linalg.solve(A @ A.T + NOISE_STD**2 * np.eye(60), y)
    assert relative_error(result["x"], x) < 1.15 * relative_error(posterior_mean, x)
    assert 0.5 < error_over_std(result, x) < 2
    assert result["diagnostics"]["converged"] == (result["diagnostics"]["stop_reason"] == "tolerance")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_matrix_of_zeros_and_ones_is_recovered(solve, seed):
    A, x, y = easy_problem(seed, change_matrix=lambda A: (A > 0).astype(float))
    result = solve(A, y)
    assert relative_error(result["x"], x) < 0.02
    assert list(np.flatnonzero(result["support_probability"] > 0.5)) == SUPPORT


def test_too_few_measurements_give_a_warning_and_wide_error_bars(solve):
    ratios = []
    for seed in SEEDS:
        A, x, y = make("paper-25", seed)
        result = solve(A, y)
        assert has_warning(result, "too few measurements")
        ratios.append(error_over_std(result, x))
    assert 0.7 < np.median(ratios) < 1.4
    assert max(ratios) < 3


def test_a_chance_fit_of_loud_noise_holds_the_sampler_under_no_seed(solve):
    A, x, y = families.make("low-snr", 7033)
    assert max(relative_error(solve(A, y, seed=seed)["x"], x) for seed in range(24)) < 1


@pytest.mark.parametrize("seed", [79, 20201])
def test_a_chance_fit_of_loud_noise_does_not_pass_the_check(solve, seed):
    A, x, y = families.make("low-snr", seed)
    assert relative_error(solve(A, y)["x"], x) < 0.52


def test_a_slow_drift_toward_the_spikes_is_not_taken_for_rest():
    flags = "study --preset gu-leung-gu --models auto --rows 190 --first-trial 136 --trials 1"
    study = json.loads(subprocess.check_output([os.environ["PROGRAM"], *flags.split()]))
    assert study["points"][0]["nmse_db"]["max"] < -40


def test_a_good_fit_on_nearly_dependent_columns_blames_the_columns_and_not_the_noise(solve):
    rng = np.random.default_rng(0)
    A = np.repeat(rng.standard_normal((300, 4)), 5, axis=1) + 0.01 * rng.standard_normal((300, 20))
    result = solve(A, A @ rng.standard_normal(20) + rng.standard_normal(300))
    assert has_warning(result, "so alike")
    assert not has_warning(result, "noise hides")
