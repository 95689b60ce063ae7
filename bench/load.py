"""A light asynchronous client that can hold many connections to a daemon."""

import asyncio
import json
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.daemon import Daemon, node

WAIT = "Prefer: wait=60\r\n"


def private_daemon(program: Path, workers: int) -> AbstractContextManager[Daemon]:
    """Each worker has one thread."""
    return node(program, "serve", "--workers", str(workers), OMP_NUM_THREADS="1")


@dataclass
class Connection:
    target: Daemon
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    @staticmethod
    async def open(target: Daemon) -> "Connection":
        return Connection(target, *await asyncio.open_connection("127.0.0.1", target.port))

    async def start(self, method: str, path: str, body: bytes = b"", headers: str = "") -> int:
        """Sends a request, counts the reply's status, and gives the length of its body."""
        head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n{headers}\r\n"
        self.writer.write(head.encode() + body)
        reply = await self.reader.readuntil(b"\r\n\r\n")
        self.target.statuses[int(reply.split()[1])] += 1
        return int(reply.partition(b"Content-Length:")[2].partition(b"\r")[0] or 0)

    async def call(self, method: str, path: str, body: bytes = b"", headers: str = "") -> bytes:
        return await self.reader.readexactly(await self.start(method, path, body, headers))

    async def submit(self, job: dict[str, Any], headers: str = "") -> dict[str, Any]:
        return json.loads(await self.call("POST", "/v1/jobs", json.dumps(job).encode(), headers))

    async def metric(self, name: str) -> float:
        text = (await self.call("GET", "/metrics")).decode()
        return float(text.partition(f"\n{name} ")[2].split()[0])

    def close(self) -> None:
        self.writer.close()
