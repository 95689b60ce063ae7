"""The real daemon behind a proxy that misbehaves on cue."""

import json
import signal
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from jobs import untimed
from program import json_of, large_job, listed, refusal, run, saved, started
from server.conftest import serve  # noqa: F401 (a fixture)

# ruff: noqa: F811 (a test names its fixture)


class Relay(BaseHTTPRequestHandler):
    """The server's `decide` gives a whole reply, "lose" to drop the daemon's, or None to pass it on."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self.path)
        reply = self.server.decide(self)
        if reply in (None, "lose"):
            connection, response = self.server.daemon.send(self.command, self.path, body, **self.headers)
            with closing(connection):
                answer = response.status, {}, response.read()
            if reply == "lose":
                return
            reply = answer
        status, headers, content = reply
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(serve):
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon, server.seen, server.url = serve(), [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def problem(status, detail, **headers):
    return status, headers, json.dumps({"detail": detail}).encode()


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_faults_gives_one_job_and_its_result(proxy, seed):
    random, faults = (
        np.random.default_rng(seed),
        [problem(429, "slow"), problem(503, "away"), (502, {}, b"<p>"), "lose"],
    )

    def decide(request):
        is_upload = request.command == "POST" and "arrays" in request.path
        is_first_or_unlucky = proxy.seen.count(request.path) == 1 or random.random() < 0.3
        return faults[random.integers(len(faults) - is_upload)] if is_first_or_unlucky else None

    proxy.decide = decide
    assert untimed(json_of("solve", saved(large_job()), "--server", proxy.url)) == untimed(json_of("solve", "job.json"))
    assert len(listed(proxy.daemon)) == 1
    assert listed(proxy.daemon, "arrays") == []


def test_a_lost_answer_makes_no_second_job_and_fails_no_deletion(proxy):
    proxy.decide = lambda request: "lose" if proxy.seen.count(request.path) == 1 else None
    id = run("solve", saved(proxy.daemon.job()), "--server", proxy.url, "--detach").stdout.strip()
    assert [job["id"] for job in listed(proxy.daemon)] == [id]
    assert run("jobs", "delete", id, "--server", proxy.url).returncode == 0
    assert listed(proxy.daemon) == []


def test_ctrl_c_finds_and_cancels_a_job_whose_answer_was_lost(proxy, serve):
    proxy.daemon.stop()
    proxy.daemon = serve("--workers=0")
    arrived, signalled = threading.Event(), threading.Event()

    def decide(_):
        arrived.set()
        signalled.wait(60)
        return "lose" if len(proxy.seen) == 1 else None

    proxy.decide = decide
    with started("solve", saved(proxy.daemon.job()), "--server", proxy.url) as command:
        assert arrived.wait(60)
        command.send_signal(signal.SIGINT)
        signalled.set()
        assert command.wait(timeout=60) == -signal.SIGINT
    assert [job["status"] for job in listed(proxy.daemon)] == ["cancelled"]


def test_a_server_that_stays_busy_gives_its_detail(proxy):
    proxy.decide = lambda _: problem(429, "the queue is full\x1b[2J\x9b", **{"Retry-After": "3600"})
    assert refusal("jobs", "--server", proxy.url, "--retry-s=1") == "vbrecon: the queue is full?[2J\\u009b\n"
    assert len(proxy.seen) <= 2


@pytest.mark.parametrize("has_room", [True, False])
def test_a_binary_file_is_made_by_the_server_unless_its_disk_is_full(proxy, has_room):
    proxy.decide = lambda request: None if has_room or "format=" not in request.path else problem(507, "full")
    assert run("solve", saved(large_job()), "--server", proxy.url, "-o", "out.npz").returncode == 0
    assert sum("/result?format=npz" in path for path in proxy.seen) == 1
    assert np.load("out.npz")["x"].tolist() == json_of("solve", "job.json")["x"]


def test_a_failed_jobs_error_is_the_message(proxy):
    failed = b'{"id":"a1","status":"failed","error":{"detail":"it broke down"},"result":null}'
    proxy.decide = lambda request: (200, {}, failed) if request.command == "GET" else None
    assert refusal("solve", saved(large_job()), "--server", proxy.url) == "vbrecon: job a1 failed: it broke down\n"


def test_a_redirect_is_not_followed(proxy, monkeypatch):
    monkeypatch.setenv("VBRECON_TOKEN", "secret")
    proxy.decide = lambda _: (307, {"Location": f"{proxy.url}/elsewhere"}, b"")
    assert f"redirects to {proxy.url}/elsewhere" in refusal("models", "--server", proxy.url)
    assert proxy.seen == ["/v1/models"]


@pytest.mark.parametrize("content", [b"", b"<html>", b"[]", b'{"id":"../x","status":"queued","result":null}'])
def test_another_kind_of_server_is_named_as_such(proxy, content):
    proxy.decide = lambda _: (200, {}, content)
    for words in ["models"], ["jobs"], ["jobs", "show", "a1"], ["solve", saved(large_job())]:
        assert "not a vbrecon daemon" in refusal(*words, "--server", proxy.url)
