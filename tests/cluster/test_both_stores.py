"""Studies, uploads, devices and backups, on one daemon and on a cluster."""

import io
import json
import os
import subprocess

import numpy as np
import pytest
from nodes import Cluster, download, ended, events, lasting, load, more_jobs, submit, until, upload
from service import WAIT, Daemon, Ledger, query, small_job

STUDY = {"kind": "study", "models": ["gig", "ard"], "columns": 100, "nonzeros": 25, "rows": [60, 80], "trials": 150}


@pytest.fixture(params=["sqlite", "postgres"])
def start(request, cluster):
    """Starts a daemon with so many workers, each time on the same store."""
    if request.param == "postgres":
        return lambda workers: cluster.node(cluster.folder, workers)
    return lambda workers: cluster.enter_context(Daemon(cluster.folder, workers))


def test_a_study_that_is_killed_halfway_resumes_to_the_same_numbers(start):
    with start(1) as daemon:
        path = submit(daemon, STUDY)
        first = next(events(daemon, path))[1]
        ended(daemon, submit(daemon, small_job()))
        before = daemon.call("GET", path)[1]
    assert before["kind"] == "study"
    assert 0 < first["done"] <= before["progress"]["done"] < first["total"]
    with start(0) as daemon:
        assert daemon.listed()[1]["progress"]["done"] >= before["progress"]["done"]
    daemon = start(2)
    *_, last, end = events(daemon, path)
    assert last[1] == end[1]["progress"] == {"done": first["total"], "total": first["total"]}
    assert ended(daemon, path)["result"]["points"] == ended(daemon, submit(daemon, STUDY))["result"]["points"]


@pytest.mark.parametrize("role", ["A", "y"])
def test_a_repeat_finds_its_job_after_its_upload_is_gone(start, role):
    daemon, key = start(1), {"Idempotency-Key": "one"}
    job = small_job()
    name = upload(daemon, np.array(job[role]))
    job[role] = {"id": name}
    first = daemon.call("POST", "/v1/jobs", job, key | WAIT)
    assert first[0] == 200 and daemon.call("POST", "/v1/jobs", job, key) == first
    assert daemon.call("DELETE", f"/v1/arrays/{name}")[0] == 204
    assert daemon.call("POST", "/v1/jobs", dict(reversed(job.items())), key) == first
    assert daemon.call("POST", "/v1/jobs", job | {"name": "other"}, key)[0] == 409
    assert daemon.call("POST", "/v1/jobs", job, {"Idempotency-Key": "two"})[0] == 422


@pytest.mark.parametrize("keep_s", [None, 600])
def test_a_result_of_several_pieces_is_the_same_by_every_route(start, keep_s):
    daemon, y = start(1), np.random.default_rng(0).normal(size=40_000)
    job = {"A": {"operator": "identity"}, "y": y.tolist(), "model": "ard", "options": {"max_iterations": 2}}
    whole = daemon.call("POST", "/v1/jobs", job | {"keep_s": keep_s}, WAIT)[1]
    path, result = f"/v1/jobs/{whole['id']}", whole["result"]
    text = daemon.call("GET", f"{path}/result", read=bytes)[1]
    assert len(text) > 2 << 20 and text.endswith(b"}\n") and json.loads(text) == result
    assert len(result["x"]) == len(result["precision"]) == y.size
    brief = daemon.call("GET", path, headers={"Prefer": "return=minimal"})[1]["result"]
    assert brief == dict(list(result.items())[list(result).index("diagnostics") :])
    assert len(list(events(daemon, path))) == result["diagnostics"]["iterations"] + 1


def test_a_large_complex_result_has_the_same_numbers_as_text_and_in_binary(start):
    daemon, (re, im) = start(1), np.random.default_rng(0).normal(size=(2, 9001, 3)).tolist()
    job = {"A": {"operator": "identity"}, "y": {"re": re, "im": im}, "model": "ard", "options": {"max_iterations": 1}}
    whole = daemon.call("POST", "/v1/jobs", job, WAIT)[1]
    file = np.load(io.BytesIO(daemon.call("GET", f"/v1/jobs/{whole['id']}/result?format=npz", read=bytes)[1]))
    for key in "x", "fitted":
        assert whole["result"][key] == {"re": file[key].real.tolist(), "im": file[key].imag.tolist()}
    for key in "std", "precision", "noise_std":
        assert whole["result"][key] == file[key].tolist()


def test_a_job_for_a_gpu_is_refused_by_name_where_there_is_none(start, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    status, problem = start(1).call("POST", "/v1/jobs", small_job() | {"options": {"device": "cuda"}})
    assert (status, problem["field"]) == (422, "options.device")


def test_files_that_are_read_in_pieces_come_back_whole_and_may_expire(start):
    daemon, chance = start(0), np.random.default_rng(1)
    for dtype, shape, order in [(">f4", 300_001, "C"), ("<c8", (70, 50, 41), "F"), ("<i2", (3, 200_000), "F")]:
        values = chance.normal(size=shape) * (99 + 7j if "c" in dtype else 99)
        values = np.asarray(values, dtype, order)
        assert np.array_equal(download(daemon, upload(daemon, values)), values)
    assert daemon.call("POST", "/v1/arrays?keep_s=0", [1])[0] == 400
    path = "/v1/arrays/" + daemon.call("POST", "/v1/arrays?keep_s=1", [1])[1]["id"]
    until(lambda: daemon.call("GET", path)[0] == 404)
    assert len(daemon.listed("arrays")) == 3


@pytest.mark.parametrize("flaw", [np.nan, -np.inf])
def test_a_large_matrix_with_a_flaw_is_refused_before_it_is_queued(start, flaw):
    daemon, A = start(0), np.ones((3, 400_000), np.float32)
    A[2, 5] = A[2, 399_000] = flaw
    status, problem = daemon.call("POST", "/v1/jobs", {"A": {"id": upload(daemon, A)}, "y": [1, 2, 3]})
    assert (status, problem.get("detail")) == (422, f"A[2][5] is {flaw}; expected a finite number")


def back_up_under_load(daemon, back_up):
    """Gives a check of the daemon that is started on the copy."""
    ledger, values = Ledger(), np.random.default_rng(1).normal(size=(300, 1000))
    name, running = upload(daemon, values), submit(daemon, lasting(1))
    until(lambda: daemon.call("GET", running)[1]["progress"])
    promised = Ledger()
    with load([daemon], ledger):
        more_jobs(ledger, 20)
        promised.jobs = dict(ledger.jobs)
        back_up()
        more_jobs(ledger)
    daemon.stop()

    def check(restored):
        promised.audit(restored)
        jobs = restored.listed()
        for job in jobs:
            ended(restored, "/v1/jobs/" + job["id"])
        assert restored.metric('vbrecon_jobs{status="succeeded"}') == len(jobs) > len(promised.jobs)
        assert np.array_equal(download(restored, name), values)
        ended(restored, submit(restored, small_job()))

    return check


def test_a_backup_of_sqlite_restores_whole(tmp_path):
    command = [os.environ["PROGRAM"], "backup", "--data-dir", tmp_path / "data", tmp_path / "copy"]
    assert b"expected a daemon's data folder" in subprocess.run(command, capture_output=True, check=False).stderr
    with Daemon(tmp_path / "data") as daemon:
        check = back_up_under_load(daemon, lambda: subprocess.run(command, check=True))
    assert b"expected a new folder" in subprocess.run(command, capture_output=True, check=False).stderr
    assert query(tmp_path / "copy", "PRAGMA integrity_check") == [("ok",)]
    with Daemon(tmp_path / "copy") as restored:
        check(restored)


def test_a_dump_of_postgres_restores_whole(cluster, postgres, tmp_path):
    dump = tmp_path / "dump"
    check = back_up_under_load(
        cluster.node(tmp_path, 2), lambda: postgres.run("pg_dump", "-Fc", "-f", dump, cluster.url)
    )
    with Cluster(postgres, tmp_path) as copy:
        postgres.run("pg_restore", "--no-owner", "--single-transaction", "-d", copy.url, dump)
        check(copy.node(tmp_path, 2))
