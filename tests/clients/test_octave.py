"""The MATLAB client, run by Octave: each job is posed in MATLAB's terms, and checked against Python's result."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import vbrecon
from numpy.testing import assert_array_equal

OCTAVE = ["octave-cli", "--norc", "--no-history", "--path", Path(__file__).resolve().parents[2] / "clients" / "matlab"]

# X is not square, has three spikes, and is measured with MATLAB's own functions.
SETUP = """
rand('state', 1); randn('state', 1);
X = zeros(8, 16); X(2, 13) = 1; X(7, 3) = -2; X(5, 6) = 3;
rows = randperm(128, 60); p = randperm(128); signs = sign(randn(8, 16));
mixed = signs .* reshape(X(p), size(X));
signal = struct('shape', size(X));
"""
FORMS = {
    "matrix": "A = randn(60, 128); y = A * X(:);",
    "sparse matrix": "A = sprandn(60, 128, 0.4) * (1 + 2i); y = A * X(:);",
    "square matrix": "A = randn(128); y = reshape(A * X(:), size(X));",
    "fourier": """F = fft2(mixed) / sqrt(128); y = F(rows);
        A = struct('operator', 'fourier', 'rows', rows, 'signs', signs, 'permutation', p);""",
    "hadamard": """y = hadamard(128) * mixed(:); y = y(rows);
        A = struct('operator', 'hadamard', 'values', 'plus-minus', 'rows', int32(rows), 'signs', signs(:), ...
                   'permutation', reshape(p, size(X)));""",
    "mask": """known = rand(size(X)) < 0.5; F = fft2(X) / sqrt(128); y = F(known);
        A = struct('operator', 'fourier', 'rows', known);""",
    "no rows": "y = mixed(:); A = struct('operator', 'identity', 'signs', signs, 'permutation', p);",
    "even kernel": "k = randn(2, 3); y = conv2(X, k, 'same'); A = struct('operator', 'convolution', 'kernel', k);",
    "row kernel": "k = randn(1, 4); y = conv2(X, k, 'same'); A = struct('operator', 'convolution', 'kernel', k);",
    "flat": """X = X(:)'; signal.shape = size(X); k = randn(1, 4); y = conv(X, k, 'same'); y = y(rows);
        A = struct('operator', 'convolution', 'kernel', k, 'rows', rows);""",
    "dictionary": """signal.dictionary = randn(128, 90); X(:) = signal.dictionary(:, [4 70]) * [1; 2];
        y = X(rows); A = struct('operator', 'identity', 'rows', rows);""",
    "columns": "X = cat(3, X, fliplr(X)); A = randn(60, 128); y = A * reshape(X, 128, 2);",
    "three axes": """X = reshape(X, 4, 2, 16); signal.shape = size(X); F = fftn(X) / sqrt(128); y = F(rows);
        A = struct('operator', 'fourier', 'rows', rows);""",
}


@pytest.fixture
def octave(tmp_path, daemon):
    """Runs a script on the given variables, and gives its `out`. It must leave no file or upload behind."""
    scratch = tmp_path / 'Ann\'s "temporary" $files'
    scratch.mkdir()

    def run(script, **variables):
        scipy.io.savemat(tmp_path / "in.mat", {"out": 0, **variables}, oned_as="column")
        script = f"load in.mat; {script}\nsave -v6 out.mat out"
        subprocess.run([*OCTAVE, "--eval", script], cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)}, check=True)
        assert not list(scratch.iterdir()) and daemon.metric("vbrecon_arrays") == 0
        return scipy.io.loadmat(tmp_path / "out.mat", simplify_cells=True)["out"]

    return run


def message_of(call):
    return f"try, {call}; catch e, out{{end + 1}} = [e.identifier ' ' e.message]; end\n"


def test_a_picture_that_is_not_square_is_exactly_pythons(octave):
    rng = np.random.default_rng(0)
    picture = np.add.outer(np.arange(24) > 7, np.linspace(0, 1, 40))
    known = rng.random(picture.shape) < 0.5
    out = octave(
        """A = struct('operator', 'identity', 'rows', find(known));
        signal = struct('kind', 'image', 'shape', size(picture));
        [~, out] = vbrecon(A, picture(find(known)), 'signal', signal, 'options', struct('effort', 'quick'));""",
        picture=picture,
        known=known,
    )
    column, row = np.nonzero(known.T)  # in MATLAB's order
    A = {"operator": "identity", "rows": np.ravel_multi_index((row, column), picture.shape)}
    settings = {"signal": {"kind": "image", "shape": picture.shape}, "options": {"effort": "quick"}}
    expected = vbrecon.Client().solve(A, picture[row, column], **settings)
    assert np.linalg.norm(expected.x - picture) < 0.1 * np.linalg.norm(picture)
    for key in ("x", "std", "fitted", "noise_std"):
        assert_array_equal(out[key], expected[key])


def test_indices_and_layout_in_every_form(octave):
    solve = """[x, result] = vbrecon(A, y, 'signal', signal, 'x_true', X(:, :, :));
        assert(size(x), size(X)); assert(size(result.std), size(X)); assert(size(result.fitted), size(y));
        out(end + 1, :) = [norm(x(:) - X(:)), norm(result.fitted(:) - y(:)), result.metrics.relative_error];"""
    errors = octave("out = [];" + "".join(SETUP + form + solve for form in FORMS.values()))
    assert {name: error for name, error in zip(FORMS, errors.max(axis=1), strict=True) if not error < 0.01} == {}


@pytest.mark.parametrize("size", [(30, 50), (60, 100)])  # sent as JSON, and as a file
def test_doubles_survive_exactly(octave, problem, size):
    A, _, y = problem(*size)
    A, y, noise = 1e-30 * A, 1e-20 * y, 1e-22 / 3
    out = octave(
        """[~, out] = vbrecon(A, y, 'model', 'gig', 'hyperparameters', struct('noise_std', noise), ...
                              'options', struct('support_history', true), 'name', 'é "1.5" \\ %d');""",
        **{"A": A, "y": y, "noise": noise},
    )
    with vbrecon.Client() as client:
        expected = client.solve(
            A, y, model="gig", hyperparameters={"noise_std": noise}, options={"support_history": True}
        )
        assert client.job(out["job_id"]).name == 'é "1.5" \\ %d'
    assert_array_equal(out["x"], expected.x)
    assert out["hyperparameters"] == expected.hyperparameters and out["hyperparameters"]["noise_std"] == noise
    for key, values in expected.diagnostics.trace.items():
        assert_array_equal(out["diagnostics"]["trace"][key], np.array(values, float))
    assert_array_equal(out["diagnostics"]["support_history"][-1] - 1, expected.diagnostics.support_history[-1])


def test_errors_and_warnings_carry_the_daemons_message(octave, serve):
    stopped = serve()
    stopped.stop()
    calls = {
        "vbrecon(ones(100, 60), ones(60, 1))": "vbrecon:refused y: found 60 values, expected 100",
        "vbrecon([1 2; NaN 4], [1 2])": "vbrecon:refused A(2, 1): found NaN",
        "vbrecon(sparse(3, 2e5, NaN, 2e5, 2e5), 1)": "vbrecon:refused A(3, 200000): found NaN",
        "vbrecon(1, 1, 'options', struct('seed', Inf))": "vbrecon:refused options.seed: found Inf",
        "vbrecon(eye(2), [1 -Inf])": "vbrecon:refused y(2): found -Inf",
        "vbrecon(eye(2), [1 2], 'modle', 'ard')": "vbrecon:refused modle",
        "vbrecon(eye(2), [1 2], 'model')": "vbrecon:input argument 3",
        "vbrecon(struct('id', 'a'), [1 2])": "vbrecon:input A: found the id",
        "vbrecon(@sin, [1 2])": "vbrecon:input A: found a function_handle",
        "vbrecon(struct('operator', 'dct', 'rows', [1 0]), [1 2])": "vbrecon:input A.rows(2): found 0",
        "vbrecon(struct('operator', 'dct', 'rows', true(2, 3)), 1:6, 'signal', struct('shape', [3 2]))": (
            "vbrecon:input A.rows: found a mask of size [2 3]"
        ),
        f"vbrecon(eye(2), [1 2], 'server', '{stopped.url}')": f"vbrecon:unreachable no answer from {stopped.url}: curl",
        "vbrecon(magic(4), 1:4, 'model', 'gig', 'options', struct('max_iterations', 1))": "vbrecon:solver The solver",
    }
    out = octave("out = {}; warning('error', 'vbrecon:solver');" + "".join(map(message_of, calls)))
    assert [message[: len(start)] for message, start in zip(out, calls.values(), strict=True)] == list(calls.values())


def test_a_mask_gives_the_shape_and_a_struct_the_options(octave):
    script = "A = struct('operator', 'fourier', 'rows', known); out = vbrecon(A, y, struct('model', 'ard')) - X;"
    assert np.abs(octave(SETUP + FORMS["mask"] + script)).max() < 0.01


def test_a_token_and_a_private_ca(octave, private_daemon):
    call = f"vbrecon(sparse(magic(3)), [8 3 4], 'server', '{private_daemon.url}/'"
    out = octave(
        "out = {};"
        + message_of(call + ", 'token', 'secret-token')")
        + message_of(call + ", 'ca_file', 'cert', 'token', 'wrong')")
        + f"setenv('VBRECON_TOKEN', 'secret-token'); out{{3}} = {call}, 'ca_file', 'cert');"
    )
    assert "certificate" in out[0] and out[1].startswith("vbrecon:refused") and "token" in out[1]
    assert out[2].shape == (3,)


def test_ctrl_c_cancels_the_job_and_deletes_its_upload(serve):
    daemon = serve("--workers=0")
    command = [*OCTAVE, "--eval", f"vbrecon(randn(80), randn(80, 1), 'server', '{daemon.url}')"]
    with subprocess.Popen(command, start_new_session=True) as process:
        daemon.await_metric("vbrecon_http_held_requests", 1)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal sends it
    assert [job.status for job in vbrecon.Client(daemon.url).jobs()] == ["cancelled"]
    assert daemon.metric("vbrecon_arrays") == 0


def test_a_call_outlives_a_crash_of_the_daemon(serve):
    first = serve("--workers=0")
    script = f"A = magic(5); disp(size(vbrecon(A, A(:, 2), 'server', '{first.url}')))"
    with subprocess.Popen([*OCTAVE, "--eval", script], stdout=subprocess.PIPE, text=True) as process:
        first.await_metric("vbrecon_http_held_requests", 1)
        first.process.kill()
        first.process.communicate()
        serve(f"--listen=127.0.0.1:{first.port}")
        assert process.communicate()[0].split() == ["5", "1"]
