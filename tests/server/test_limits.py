"""Each limit is answered with its status, under a memory cap, and the daemon carries on."""

import io
import itertools
import socket
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

MIB = 1 << 20


def head_of(path, length):
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()


@pytest.mark.parametrize("path", ["/v1/jobs", "/v1/arrays"])
def test_the_body(serve, path):
    daemon = serve("--max-body-mib=1")
    body = b'{"y": [' + b"1," * 8 * MIB
    for sent in (body, iter([body])):
        assert "--max-body-mib" in daemon.call(413, "POST", path, sent).json["detail"]
    with socket.create_connection(("127.0.0.1", daemon.port)) as client:
        client.sendall(head_of(path, 1 << 40))
        assert client.recv(12) == b"HTTP/1.1 413"
    daemon.submit()


def test_the_numbers_in_one_job_and_in_all(serve, memory_cap):
    daemon = serve()
    most = memory_cap // 4 // 8
    body = itertools.chain([b'{"y": ['], [b"1," * MIB] * (most // MIB + 1))
    assert "memory" in daemon.call(413, "POST", "/v1/jobs", body).json["detail"]
    with socket.create_connection(("127.0.0.1", daemon.port)) as client:
        client.sendall(head_of("/v1/jobs", 1 << 30) + b'{"y": [' + b"1," * (most * 3 // 4))
        daemon.call(429, "POST", "/v1/jobs", b'{"y": [' + b"1," * (most * 2 // 3))
    daemon.await_metric("vbrecon_http_open_requests", 1)
    daemon.submit()


def test_half_a_body_is_dropped_when_its_client_hangs_up(serve):
    daemon = serve()
    for _ in range(5):
        with socket.create_connection(("127.0.0.1", daemon.port)) as client:
            client.sendall(head_of("/v1/jobs", 1 << 30) + b'{"y": [' + b"1," * MIB)
    daemon.await_metric("vbrecon_http_open_requests", 1)


def test_the_memory_of_a_solve(serve, memory_cap):
    daemon = serve()
    job = {"A": {"operator": "dct", "rows": [0, 1]}, "y": [1, 2], "signal": {"shape": [4096, 4096]}}
    assert "memory" in daemon.call(413, "POST", "/v1/jobs", job).json["detail"]
    daemon.submit()


def test_nesting_the_size_of_an_array_and_the_rest_of_a_job(serve):
    daemon = serve()
    huge = {"shape": [1 << 20, 1 << 20], "row": [0], "col": [0], "value": [1]}
    for status, body in [
        (413, daemon.job(y=huge)),
        (413, daemon.job(name="n" * MIB)),
        (413, b'{"options": {"seed": [' + b"{}," * MIB),
    ]:
        daemon.call(status, "POST", "/v1/jobs", body)
    for start in (b'{"A": ', b'{"name": '):
        assert daemon.call(None, "POST", "/v1/jobs", start + b"[" * MIB).status in (413, 422)
    matrix = b"%%MatrixMarket matrix coordinate real general\n1000000 1000000 1\n1 1 1\n"
    daemon.call(413, "GET", daemon.call(201, "POST", "/v1/arrays", matrix).headers["Location"] + "?format=npy")
    daemon.submit()


def test_the_decompressed_size(serve, memory_cap):
    daemon, file = serve(), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("A.npy", "w") as member:
        np.save(member, np.zeros(memory_cap // 8, np.uint8))
    daemon.call(413, "POST", "/v1/arrays", file.getvalue())
    daemon.upload([1.0])


def peak_bytes(daemon):
    return 1024 * int(Path(f"/proc/{daemon.process.pid}/status").read_text().split("VmHWM:")[1].split()[0])


def test_large_uploads_are_read_one_at_a_time_and_not_loaded_to_check_a_job(serve, memory_cap):
    daemon, file, A = serve("--workers=0"), io.BytesIO(), np.ones((2, 4 * MIB), np.int8)
    np.savez_compressed(file, A=A)
    before = peak_bytes(daemon)

    def upload_and_submit(_):
        name = daemon.call(201, "POST", "/v1/arrays", file.getvalue()).json["id"]
        daemon.call(422, "POST", "/v1/jobs", {"A": {"id": name}, "y": [1, 2, 3]})

    with ThreadPoolExecutor() as threads:
        list(threads.map(upload_and_submit, range(3)))
    assert peak_bytes(daemon) - before < 1.7 * A.size * 8


def test_readers_of_a_large_result_hold_a_piece_each(serve, memory_cap):
    daemon = serve()
    y = {"id": daemon.upload(np.random.default_rng(0).normal(size=250_000))["id"]}
    path = daemon.submit({"A": {"operator": "identity"}, "y": y, "model": "ard", "options": {"max_iterations": 1}})
    daemon.call(200, "GET", path, Prefer="wait=60, return=minimal")
    before = daemon.metric("process_resident_memory_bytes")
    with ExitStack() as stack:
        for route in [path, f"{path}/result"] * 4:
            connection, response = daemon.send("GET", route)
            stack.callback(connection.close)
        assert daemon.metric("process_resident_memory_bytes") - before < 3 * len(response.read())


def test_an_upload_and_a_job_share_the_memory_for_inputs(serve, memory_cap):
    daemon, file = serve(), io.BytesIO()
    np.savez_compressed(file, A=np.ones(3 * MIB, np.int8))
    with socket.create_connection(("127.0.0.1", daemon.port)) as client:
        client.sendall(head_of("/v1/jobs", 1 << 30) + b'{"y": [' + b"1," * (memory_cap // 8 // 8))
        daemon.call(429, "POST", "/v1/arrays", file.getvalue())
        daemon.call(201, "POST", "/v1/arrays", b"1,2,3")
    daemon.await_metric("vbrecon_http_open_requests", 1)
    daemon.call(201, "POST", "/v1/arrays", file.getvalue())


def test_the_rate_of_each_user(serve, tmp_path):
    (tmp_path / "tokens").write_text("ann:a\nbob:b\n")
    daemon = serve("--max-requests-per-second=3", "--token-file=tokens", token="b")
    replies = (daemon.call(None, "GET", "/v1/jobs", token="a") for _ in range(1000))
    refusal = next(reply for reply in replies if reply.status == 429)
    daemon.call(200, "GET", "/v1/jobs")
    daemon.call(200, "GET", "/healthz", token="a")
    time.sleep(int(refusal.headers["Retry-After"]))
    daemon.call(200, "GET", "/v1/jobs", token="a")


def test_the_queue(serve):
    daemon = serve("--max-queued-jobs=2", "--workers=0")
    first, _ = daemon.submit(Idempotency_Key="k"), daemon.submit()
    daemon.call(429, "POST", "/v1/jobs", daemon.job())
    assert daemon.submit(Idempotency_Key="k") == first
    daemon.call(200, "POST", f"{first}/cancel")
    daemon.submit()


def test_the_disk(serve):
    daemon = serve("--max-disk-mib=4")
    daemon.upload(np.ones(MIB), status=507)
    first = daemon.upload(np.ones(3 * MIB // 8))
    daemon.upload(np.ones(3 * MIB // 8), status=507)
    daemon.call(507, "POST", "/v1/jobs", {"A": [[1] * 600] * 600, "y": [1] * 600})
    daemon.call(204, "DELETE", f"/v1/arrays/{first['id']}")
    daemon.upload(np.ones(3 * MIB // 8))


def test_a_disk_that_fills_during_an_upload(serve, tmp_path):
    daemon = serve(prefix=["prlimit", f"--fsize={2 * MIB}"])
    daemon.upload(np.ones(MIB), status=507)
    assert list((tmp_path / "data/scratch").iterdir()) == []
    daemon.submit()


def test_open_streams(serve):
    daemon = serve("--max-connections=8", "--workers=0")
    path = daemon.submit()
    with ExitStack() as stack:
        for _ in range(6):
            connection, response = daemon.send("GET", f"{path}/events")
            stack.callback(connection.close)
            assert response.status == 200
        daemon.call(429, "GET", f"{path}/events")
        assert daemon.call(200, "GET", path, Prefer="wait=3600").json["status"] == "queued"
