"""Every form of input reaches the daemon as it is, and every result comes back exactly."""

import gc
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas
import pytest
import scipy.fft
import scipy.sparse
import scipy.sparse.linalg
import vbrecon
from numpy.testing import assert_allclose, assert_array_equal

SIZES = [(20, 30), (70, 120)]  # sent as JSON, and as a file
LAYOUTS = {
    "by columns": np.asfortranarray,
    "strided": lambda A: np.repeat(A, 2, axis=1)[:, ::2],
    "backwards": lambda A: A[::-1].copy()[::-1],
    "big-endian": lambda A: A.astype(">f8"),
    "float32": np.float32,
    "float16": np.float16,
    "long double": np.longdouble,
    "int8": np.int8,
    "bool": np.bool_,
    "objects": lambda A: A.astype(object),
    "lists": np.ndarray.tolist,
}


@pytest.fixture
def client():
    with vbrecon.Client() as client:
        yield client


def stored_arrays(daemon):
    return daemon.call(200, "GET", "/v1/arrays?limit=1000").json["arrays"]


def test_one_call_gives_the_daemons_result(daemon, problem):
    A, x, y = problem()
    result = vbrecon.Client(daemon.url).solve(A, y, x_true=x, name="première")
    direct = daemon.call(200, "POST", "/v1/jobs", {"A": A.tolist(), "y": y.tolist()}, Prefer="wait=60").json["result"]
    assert result.x.tolist() == direct["x"] and result.noise_std == direct["noise_std"]
    assert result.metrics.nmse_db < -40 and result.diagnostics.converged is result["diagnostics"]["converged"] is True
    assert daemon.call(200, "GET", f"/v1/jobs/{result.job_id}").json["name"] == "première"
    assert len(repr(result)) < 2000 and not hasattr(result, "coefficients")


@pytest.mark.parametrize("size", SIZES)
def test_layout_and_type_do_not_matter(client, problem, size):
    A, x, _ = problem(*size)
    A = (A > 0).astype(float)
    y = A @ x + 0.01 * np.sin(np.arange(len(A)))
    expected = client.solve(A, y, model="ard").x
    for name, convert in LAYOUTS.items():
        assert_array_equal(client.solve(convert(A), y, model="ard").x, expected, name)


@pytest.mark.parametrize("form", ["csr_matrix", "csc_array", "coo_array", "lil_matrix", "dok_matrix"])
def test_a_sparse_matrix_stays_sparse(daemon, client, problem, form):
    A, x, _ = problem()
    A = np.where(abs(A) > 0.7, A * (1 + 2j), 0)
    for _ in range(2):
        assert_allclose(client.solve(getattr(scipy.sparse, form)(A), A @ x).x, x, atol=1e-4)
    assert [array["sparse"] for array in stored_arrays(daemon)] == [True]


@pytest.mark.parametrize("y_columns", [(), (3,), (80,)])
@pytest.mark.parametrize("phase", [1, 1j])
def test_results_are_the_same_in_binary_and_in_json(daemon, client, problem, y_columns, phase):
    A, x, y = problem(y_columns=y_columns)
    result = client.solve(A, phase * y + 5, signal={"intercept": True})
    assert_allclose(result.x, phase * x, atol=0.05)
    stored = daemon.call(200, "GET", f"/v1/jobs/{result.job_id}/result").json
    minimal = daemon.call(200, "GET", f"/v1/jobs/{result.job_id}", Prefer="wait=1, return=minimal").json["result"]
    arrays = {"x", "std", "support_probability", "noise_std", "intercept", "fitted", "precision"}
    assert minimal == {key: value for key, value in stored.items() if key not in arrays}
    for fetched in (result, client.job(result.job_id).wait()):
        assert fetched.keys() == stored.keys() | {"job_id"}
        for key, value in stored.items():
            if isinstance(value, dict) and "re" in value:
                value = np.array(value["re"]) + 1j * np.array(value["im"])
            np.testing.assert_equal(fetched[key], value)
            assert np.shape(fetched[key]) == np.shape(value)


def test_an_operator_with_a_mask_on_a_picture(client):
    rng = np.random.default_rng(0)
    picture, known = np.zeros((40, 60)), rng.random((40, 60)) < 0.3
    picture[3, 50], picture[31, 7] = 1, -2
    signs = rng.choice([-1, 1], picture.shape)
    y = scipy.fft.dctn(signs * picture, norm="ortho")[known] + 1e-4 * rng.normal(size=known.sum())
    A = {"operator": "dct", "rows": known, "signs": signs}
    assert_allclose(client.solve(A, y, signal={"shape": np.array(picture.shape)}).x, picture, atol=0.01)


def test_a_repeated_matrix_is_uploaded_once_and_a_changed_one_again(daemon, client, problem):
    A, x, y = problem(70, 120)
    with ThreadPoolExecutor(4) as threads:
        for scale, result in enumerate(threads.map(lambda scale: client.solve(A.copy(), scale * y), range(1, 9)), 1):
            assert_allclose(result.x, scale * x, atol=0.1)
    assert len(stored_arrays(daemon)) == 1
    last = np.flatnonzero(x)[-1]
    A[:, last] *= -1
    assert client.solve(A, y).x[last] == pytest.approx(-x[last], abs=0.02)
    assert len(stored_arrays(daemon)) == 2


def test_a_small_matrix_is_uploaded_only_when_it_repeats(daemon, client, problem):
    A, _, y = problem(60, 100)
    first = client.solve(A, y).x
    assert not stored_arrays(daemon)
    for _ in range(2):
        assert_array_equal(client.solve(A, y).x, first)
        assert len(stored_arrays(daemon)) == 1


def test_any_double_survives_the_text_of_a_job(serve):
    daemon = serve("--workers=0")
    random = np.random.default_rng(0).integers(0, 2**64, 7000, np.uint64).view(float)
    powers = np.ldexp(1.0, np.arange(-1074, 1024))
    for values in (random[np.isfinite(random)], [*powers, *np.nextafter(powers, 0), 0, np.finfo(float).max]):
        job = vbrecon.Client(daemon.url).submit(np.ones((1, len(values)), int), [1], x_true=values)
        assert_array_equal(daemon.call(200, "GET", f"/v1/jobs/{job.id}/spec").json["x_true"], values)


def test_an_upload_that_the_daemon_lost_is_sent_again(daemon, client, problem):
    A, _, y = problem(70, 120)
    first = client.solve(A, y)
    daemon.call(204, "DELETE", f"/v1/arrays/{stored_arrays(daemon)[0]['id']}")
    assert_array_equal(client.solve(A, y).x, first.x)


def test_uploads_do_not_pile_up(daemon, problem):
    A, _, y = problem(100, 90)
    client = vbrecon.Client()
    for scale in range(1, 71):
        client.solve(scale * A, y, model="ard", keep_s=0)
    assert len(stored_arrays(daemon)) == 64
    del client
    gc.collect()
    assert not stored_arrays(daemon)
    script = "import numpy, vbrecon; client = vbrecon.Client(); client.solve(numpy.eye(99), range(99))"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not stored_arrays(daemon)


def test_forked_children_neither_share_nor_delete_what_the_parent_has(daemon, client, problem):
    A, x, y = problem(70, 120)
    client.solve(A, y)
    before = stored_arrays(daemon)

    def solve_in_child(scale):
        with client:
            for _ in range(5):
                assert_allclose(client.solve(A, scale * y).x, scale * x, atol=0.1)

    children = [multiprocessing.get_context("fork").Process(target=solve_in_child, args=[k]) for k in (1, 2, 3)]
    for child in children:
        child.start()
    assert [child.join() or child.exitcode for child in children] == [0, 0, 0]
    assert stored_arrays(daemon) == before


@pytest.mark.parametrize("size", SIZES)
def test_errors_carry_the_daemons_message(client, problem, size):
    A, _, y = problem(*size)
    with pytest.raises(vbrecon.InvalidInput, match="A is probably transposed") as caught:
        client.solve(A.T, y)
    assert (caught.value.status, caught.value.field) == (422, "y")
    with pytest.raises(ValueError, match="modle.*model"):
        client.solve(A, y, modle="ard")
    with pytest.raises(vbrecon.InvalidInput, match="signal"):
        client.solve(A, y, signal="image")
    with pytest.raises(vbrecon.InvalidInput, match=r"options\.time_limit_s: found inf"):
        client.solve(A, y, options={"time_limit_s": np.inf})
    A[1, 2] = np.nan
    for missing in A, np.where(np.isnan(A), None, A), pandas.DataFrame(A).astype("Float64"):
        with pytest.raises(vbrecon.InvalidInput, match=r"(?i)A\[1\]\[2\].* nan"):
            client.solve(missing, y)


@pytest.mark.parametrize(
    "A, message",
    [
        (scipy.sparse.linalg.aslinearoperator(np.eye(2)), "A: found a MatrixLinearOperator"),
        ([["1", "a"]], "A: found values of type <U1"),
        ([[1, 2], [3]], "A: found a list"),
        (pandas.DataFrame({"volts": [1.5, None], "site": ["a", "b"]}), r"A\[0\]\[1\]: found a str"),
        (Path("A.npy"), "A: found a path"),
        (np.ma.masked_equal(np.eye(2), 0), "A: found masked values"),
    ],
)
def test_what_cannot_be_sent_is_named(client, A, message):
    with pytest.raises((TypeError, ValueError), match=message):
        client.solve(A, [1, 2])


def test_the_solvers_warnings_are_pythons(client, problem):
    A, _, y = problem()
    with pytest.warns(vbrecon.SolverWarning, match="max_iterations") as caught:
        client.solve(A, y, model="gig", options={"max_iterations": np.int64(1)})
    assert caught[0].filename == __file__


def test_a_token_and_a_private_ca(private_daemon, tmp_path, monkeypatch, problem):
    A, x, y = problem(70, 120)
    url, cert = private_daemon.url, tmp_path / "cert"
    with vbrecon.Client(url, "secret-token", ca_file=cert) as client:
        assert_allclose(client.solve(A, y).x, x, atol=0.02)
        assert "secret" not in repr(client)
    with pytest.raises(vbrecon.Unreachable, match="CERTIFICATE_VERIFY_FAILED.*ca_file"):
        vbrecon.Client(url, "secret-token", retry_s=0).solve(A, y)
    monkeypatch.setenv("VBRECON_CA_FILE", str(cert))
    with pytest.raises(vbrecon.RequestError, match="token") as caught:
        vbrecon.Client(url).solve(np.ones((1000, 2000)), y)  # refused while it is still being sent
    assert caught.value.status == 401
    monkeypatch.setenv("VBRECON_TOKEN", "secret-token\n")
    assert "ard" in [model.name for model in vbrecon.Client(url).models()]


def test_a_proxy_is_not_used_for_loopback(serve, daemon, monkeypatch):
    stopped = serve()
    stopped.stop()
    monkeypatch.setenv("http_proxy", stopped.url)
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    assert vbrecon.Client(daemon.url.removeprefix("http://") + "/", retry_s=0).models()


def test_complex_objects_keep_their_imaginary_parts(problem):
    A, x, y = problem()
    objects = np.array(list(1j * y), dtype=object)
    assert_allclose(vbrecon.Client().solve(A, objects).x, 1j * x, atol=0.02)


def test_a_mask_gives_the_shape_and_may_not_contradict_it():
    picture = np.add.outer(np.arange(6.0), np.arange(10))
    known = np.random.default_rng(0).random(picture.shape) < 0.8
    client, A = vbrecon.Client(), {"operator": "identity", "rows": known}
    assert_allclose(client.solve(A, picture[known], signal={"kind": "image"}).x[known], picture[known], atol=0.5)
    for shape in (10, 6), (6, 10, 3), 70:
        with pytest.raises(ValueError, match=r"mask of shape \(6, 10\)"):
            client.solve(A, picture[known], signal={"shape": shape})


def test_pandas_rows_in_another_order_are_refused(problem):
    A, x, y = problem()
    table, series = pandas.DataFrame(A), pandas.Series(y)
    assert_allclose(vbrecon.Client().solve(table, series).x, x, atol=0.02)
    with pytest.raises(ValueError, match="another order"):
        vbrecon.Client().solve(table, series.sort_values())


def test_https_to_a_plain_server_is_explained(daemon):
    with pytest.raises(vbrecon.Unreachable, match="try http://"):
        vbrecon.Client(daemon.url.replace("http", "https"), retry_s=0).models()
