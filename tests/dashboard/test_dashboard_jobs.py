"""Starting jobs in the browser, watching them, and reading their results."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from selenium.webdriver import ActionChains, Keys

CLIENT = Path(__file__).parents[2] / "clients/python"
MARKUP = "<img src=x onerror=\"document.title='run'\">'$(touch run)`</a>\\"


def show(page, daemon, job):
    path = daemon.submit(job)
    page.driver.get(f"{daemon.url}/#{path.removeprefix('/v1')}")
    return path


def shown_job(page, daemon, part=""):
    page.sees("succeeded", ".heading")
    return daemon.call(200, "GET", f"/v1/jobs/{page.job_id()}{part}").json


def legend(page, chart):
    page.find(f'vb-plot[aria-label="{chart}"] canvas')
    return page.text(f'vb-plot[aria-label="{chart}"] .u-legend')


def signed(text):
    return float(text.replace("−", "-").replace(",", "").split()[0])


@pytest.fixture
def problem(tmp_path):
    rng = np.random.default_rng(0)
    A, x = rng.normal(size=(20, 40)), np.zeros(40)
    x[[3, 17]] = 1, -2
    arrays = {"A": A, "y": A @ x + 0.01 * rng.normal(size=20), "x_true": x}
    np.save(tmp_path / "first.npy", A)
    np.savetxt(tmp_path / "second.csv", arrays["y"])
    scipy.io.savemat(tmp_path / "problem.mat", arrays)
    return {name: values.tolist() for name, values in arrays.items()}


@pytest.mark.parametrize(
    "example, charts",
    [
        ("Spikes", {"Estimate": "± 2 std", "Support": "non-zero", "Change in x": "Change"}),
        ("Waveform", {"Estimate": "Truth", "Residual": "y − fitted"}),
        ("Complex", {"Estimate": "Magnitude", "Phase": "radians"}),
        ("Image", {"Residual": "y − fitted"}),
    ],
)
def test_an_example_runs_at_one_click(page, daemon, example, charts):
    page.driver.get(daemon.url)
    page.click(example)
    error = shown_job(page, daemon)["result"]["metrics"]["nmse_db"]
    assert error < -15 and signed(page.figure("Error (NMSE)")) == pytest.approx(error, abs=0.051)
    assert all(text in legend(page, chart) for chart, text in charts.items())
    pictures = [frame.accessible_name for frame in page.all(".frame")]
    assert pictures == (["Estimate", "Truth", "Uncertainty (std)", "Error"] if example == "Image" else [])


def test_dropped_files_are_solved_with_the_settings_of_the_form(page, daemon, problem, tmp_path):
    page.driver.get(daemon.url)
    page.drop(tmp_path / "second.csv", tmp_path / "first.npy")
    page.sees("first.npy: 20 × 40")
    page.enter(model="gig", name="mine")
    page.click("Hyperparameters")
    page.enter(a0="0.01")
    page.click("Signal")
    page.find("[name=intercept]").click()
    page.click("Solve")
    spec = shown_job(page, daemon, "/spec")
    assert daemon.call(200, "GET", f"/v1/arrays/{spec.pop('A')['id']}").json["shape"] == [20, 40]
    settings = {"model": "gig", "name": "mine", "hyperparameters": {"a0": 0.01}, "signal": {"intercept": True}}
    assert spec == settings | {"y": problem["y"]}


def test_one_column_of_a_table_is_picked_by_its_name(page, daemon, tmp_path):
    (tmp_path / "y.csv").write_text("time,volts\n0,1.5\n1,2.5\n2,4\n")
    page.driver.get(daemon.url)
    page.drop(tmp_path / "y.csv")
    page.sees("y.csv: 3 × 2")
    page.find("[placeholder=column]").send_keys("volts\t")
    page.until(lambda: page.text(".slot.ready").endswith("y.csv: 3"), "one column")


def test_a_list_beside_a_matrix_is_y_whatever_its_name(page, daemon, problem, tmp_path):
    page.driver.get(daemon.url)
    page.drop((tmp_path / "second.csv").rename(tmp_path / "Run A.csv"), tmp_path / "first.npy")
    page.sees("A\nfirst.npy: 20 × 40")
    page.sees("y\nRun A.csv: 20")


def test_a_wrong_file_or_job_is_explained_and_the_form_stays(page, daemon, problem, tmp_path):
    page.expected = ["status of 422"]
    (tmp_path / "y.csv").write_text("1\nword\n")
    page.driver.get(daemon.url)
    page.find("[name=y]").send_keys(str(tmp_path / "y.csv"))
    page.sees("line 2", ".slot.wrong")
    page.find("[name=y]").send_keys(str(tmp_path / "second.csv"))
    page.click("Solve")
    page.sees("A: ", "[role=alert]")
    page.drop(tmp_path / "first.npy")
    page.sees("first.npy")
    page.click("Solve")
    assert len(shown_job(page, daemon)["result"]["x"]) == 40


def test_one_file_may_hold_the_problem_or_the_whole_job(page, daemon, problem, tmp_path):
    page.expected = ["variable=x_true"]
    np.savez(tmp_path / "both.npz", A=problem["A"], y=problem["y"])
    for file, has_truth in [("problem.mat", True), ("both.npz", False)]:
        page.driver.get(f"{daemon.url}/#/")
        page.find("[name=files]").send_keys(str(tmp_path / file))
        page.sees(f"{file}: 20 × 40")
        page.click("Solve")
        assert ("metrics" in shown_job(page, daemon)["result"]) == has_truth
    (tmp_path / "job.json").write_text(json.dumps(problem | {"name": "whole"}), "utf-8-sig")
    page.driver.get(f"{daemon.url}/#/")
    page.drop(tmp_path / "job.json")
    assert shown_job(page, daemon)["name"] == "whole"


def test_a_running_job_is_followed_and_cancelled(page, daemon):
    rng = np.random.default_rng(0)
    endless = daemon.job(10**6, A={"id": daemon.upload(rng.normal(size=(300, 400)))["id"]}, y=rng.random(300).tolist())
    path = show(page, daemon, endless)

    def iteration():
        page.sees("iteration", '[aria-label="Progress"]')
        return signed(page.text('[aria-label="Progress"]').partition("iteration")[2])

    first = iteration()
    page.until(lambda: iteration() > first and page.ink("Noise std", "series-1") + page.ink("Change in x", "series-1"))
    page.click("Cancel")
    page.sees("was cancelled")
    assert daemon.call(200, "GET", path).json["status"] == "cancelled"


def test_the_list_is_live_and_keeps_its_ticks(page, serve):
    daemon = serve("--workers=0")
    page.driver.get(f"{daemon.url}/#/jobs")
    page.sees("There are no jobs")
    first = daemon.submit(daemon.job(name="first"))
    page.find('[aria-label="Choose first"]').click()
    daemon.submit(daemon.job(name="second"))
    daemon.call(200, "POST", first + "/cancel")
    page.sees("cancelled", "tbody")
    assert page.text("tbody").index("second") < page.text("tbody").index("first")
    assert page.find('[aria-label="Choose first"]').is_selected()
    page.click("cancelled")
    page.until(lambda: "first" in page.text("tbody") and "second" not in page.text("tbody"))
    page.click("first")
    page.click("Delete")
    page.click("Delete")
    page.sees("second", "tbody")
    daemon.call(404, "GET", first)


def test_models_are_compared_on_a_job_that_another_client_sent(page, daemon, problem):
    show(page, daemon, problem | {"model": "gig", "hyperparameters": {"a0": 0.01, "noise_std": 0.01}})
    page.sees("Solve time")
    page.click("Compare models")
    page.find("[value=hybrid]").click()
    page.click("Compare")
    page.until(lambda: all("dB" in row[1] for row in page.rows("Scores")))
    page.driver.refresh()
    errors = {row[0]: signed(row[1]) for row in page.rows("Scores")}
    assert list(errors) == ["gig", "auto", "ard", "bgig", "double-lomax"]
    for job in daemon.call(200, "GET", "/v1/jobs").json["jobs"]:
        result = daemon.call(200, "GET", f"/v1/jobs/{job['id']}/result").json
        assert errors[job["model"]] == pytest.approx(result["metrics"]["nmse_db"], abs=0.051)
        assert result["noise_std"] == pytest.approx(0.01)
    assert legend(page, "Estimates").split() == ["Truth", *errors]


@pytest.mark.parametrize(
    "settings, other",
    [
        ({"model": "auto", "signal": {"kind": "image", "shape": [5, 8]}}, "ard"),
        ({"model": "auto", "signal": {"nonnegative": True}}, "ard"),
        ({"model": "gig", "options": {"schedule": "paper"}}, "auto"),
    ],
)
def test_a_comparison_adapts_settings_that_only_some_models_take(page, daemon, problem, settings, other):
    show(page, daemon, problem | settings)
    page.sees("Solve time")
    page.click("Compare models")
    page.find("dialog")
    page.click("Compare")
    page.until(lambda: any(row[0] == other and "dB" in row[1] for row in page.rows("Scores")))


def test_a_name_that_is_markup_stays_text(page, daemon):
    path = show(page, daemon, daemon.job(name=MARKUP))
    page.sees("Solve time")
    assert page.text("h1") == MARKUP and page.driver.title.startswith(MARKUP)
    id = path.rpartition("/")[2]
    for link in ["jobs", f"compare?jobs={id},{id}"]:
        page.driver.get(f"{daemon.url}/#/{link}")
        page.sees(MARKUP, "tbody")
        assert not page.all("main img")
    assert MARKUP in legend(page, "Estimates")


@pytest.mark.parametrize("is_long", [False, True])
def test_the_copied_code_gives_the_same_result(page, daemon, problem, tmp_path, is_long):
    show(page, daemon, (problem if is_long else daemon.job()) | {"name": MARKUP, "signal": {"intercept": True}})
    x = shown_job(page, daemon)["result"]["x"]
    page.click("Copy as code")
    curl, python = (page.find(f"pre[aria-label={name}]").get_property("textContent") for name in ("curl", "Python"))
    assert len(curl + python) < 4000
    page.click("Copy")
    page.sees("Copied")

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(CLIENT)}
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))

    again = run("sh", "-c", curl)
    assert again["name"] == MARKUP and again["result"]["x"] == pytest.approx(x)
    assert run(sys.executable, "-B", "-c", python + "print(result.x.tolist())") == pytest.approx(x)


def test_a_picture_that_is_not_square_keeps_its_rows_in_each_column(page, daemon):
    pictures = np.zeros((4, 6, 2))
    pictures[1, 4, 0] = pictures[3, 0, 1] = 1
    y = pictures + 1e-3 * np.random.default_rng(0).normal(size=pictures.shape)
    show(page, daemon, {"A": {"operator": "identity"}, "y": y.tolist(), "signal": {"shape": [4, 6]}})
    script = "return [...arguments[0].getContext('2d').getImageData(0, 0, 6, 4).data]"
    for column in range(2):
        grey = np.reshape(page.run(script, page.find(".frame canvas")), (4, 6, 4))[..., 0]
        assert np.array_equal(grey > 128, pictures[..., column])
        page.find("[aria-label=Column]").send_keys(Keys.RIGHT)
    frame = page.find(".frame")
    corner = [round(share * frame.size[side]) for share, side in [(-0.45, "width"), (0.45, "height")]]
    page.run("arguments[0].scrollIntoView({block: 'center'})", frame)
    ActionChains(page.driver).move_to_element_with_offset(frame, *corner).perform()
    page.sees("[3, 0]", "figcaption")


def test_one_spike_among_a_million_points_shows_at_any_zoom(page, daemon):
    A = {"shape": [4, 10**6], "row": [0, 1, 2, 3], "col": [1, 2, 3, 600_001], "value": [1] * 4}
    show(page, daemon, daemon.job(2, A=A, y=[0, 0, 0, 1], hyperparameters={"noise_std": 1e-4}))
    assert page.figure("Unknowns") == "1,000,000"

    def spike_is_at(share):
        page.until(lambda: (ink := page.ink("Estimate", "series-1")) and np.allclose(ink, share, atol=0.02), share)

    spike_is_at(0.6)
    page.find(".u-over").send_keys("++")
    spike_is_at(0.9)


def test_thinning_keeps_the_extremes_of_every_stretch(page, daemon):
    script = """const [values, ...view] = arguments, all = Float64Array.from(values);
        const { decimate } = await import("./dashboard/charts/decimate.js");
        const [places, [line]] = decimate([{ values: all }], ...view);
        return [places, line.values]"""
    rng = np.random.default_rng(0)
    page.driver.get(daemon.url)
    for _ in range(10):
        values, first, past, count = rng.normal(size=500), *rng.integers([0, 300, 1], [100, 501, 100]).tolist()
        places, thinned = page.run(script, values.tolist(), first, past, count)
        stretches = [values[start : end + 1] for start, end in np.reshape(places, (count, 2))]
        assert np.array_equal(np.concatenate(stretches), values[first:past])
        assert thinned == pytest.approx([end for stretch in stretches for end in (stretch.min(), stretch.max())])


def test_a_study_starts_from_a_preset_and_shows_curves(page, daemon):
    page.driver.get(f"{daemon.url}/#/study")
    page.click("gu-leung-gu")
    page.find("[aria-current][href*=gu-leung]")
    page.enter(models="gig,ard", columns="30", nonzeros="2,3", rows="10,20", trials="4")
    page.click("Run the study")
    result = shown_job(page, daemon)["result"]
    assert result["target_db"] == -30
    assert legend(page, "NMSE in dB").split() == ["gig", "ard", "Target"]
    page.enter(nonzeros="3", statistic="iterations")
    medians = [point["iterations"]["median"] for point in result["points"] if point["nonzeros"] == 3]
    cells = np.vectorize(signed)(page.rows("Medians: Iterations"))
    assert cells[:, 1:].T.ravel() == pytest.approx(medians, rel=0.01)


def test_tuning_shows_the_surface_and_the_ten_best(page, daemon, problem, tmp_path):
    page.driver.get(f"{daemon.url}/#/tune")
    page.enter(alpha0="0.5:2:0.5", beta0="1,2,4")
    page.drop(tmp_path / "problem.mat")
    page.sees("problem.mat: 20 × 40")
    page.click("Start tuning")
    best = shown_job(page, daemon)["result"]["best"]
    expected = [[point["rank"], *point["hyperparameters"].values(), point["score"]] for point in best]
    assert len(best) == 10 and np.vectorize(signed)(page.rows("The ten best")) == pytest.approx(
        np.array(expected), 1e-3
    )
    page.sees(f"ringed: alpha0 {expected[0][1]}, beta0 {expected[0][2]}")


def test_an_operators_form_has_only_the_keys_that_it_takes(page, daemon, tmp_path):
    np.save(tmp_path / "y.npy", np.arange(8.0))
    page.driver.get(daemon.url)
    for operator, own in [("convolution", {"kernel"}), ("dct", set()), ("hadamard", {"order", "values"})]:
        page.enter(operator=operator)
        assert set(page.text("form").lower().splitlines()) & {"kernel", "order", "values"} == own
    page.enter(order="sequency")
    page.drop(tmp_path / "y.npy")
    page.sees("y.npy: 8")
    page.click("Solve")
    assert shown_job(page, daemon, "/spec")["A"] == {
        "operator": "hadamard",
        "order": "sequency",
        "values": "orthonormal",
    }


@pytest.mark.parametrize("unit, tick", [(1, "3"), (1e-19, "3e−19"), (1e40, "3e40")])
def test_stems_start_at_zero_on_an_axis_in_any_unit(page, daemon, unit, tick):
    A = np.random.default_rng(0).normal(size=(20, 2))
    page.driver.get(daemon.url)
    page.run("""const canvas = CanvasRenderingContext2D.prototype, fillText = canvas.fillText;
        canvas.fillText = function (text, ...place) {
          if (this.textAlign === "right") (this.canvas.ticks ??= []).push(text);
          fillText.call(this, text, ...place);
        }""")
    show(page, daemon, {"A": A.tolist(), "y": (A @ [3 * unit, 4 * unit]).tolist()})
    canvas = page.find('vb-plot[aria-label="Estimate"] canvas')
    assert {"0", tick} <= set(page.until(lambda: page.run("return arguments[0].ticks", canvas)))
