"""The daemon sizes itself from its control group, here a made-up one in a mount namespace of its own."""

import os
import subprocess

import pytest
from server.conftest import serve  # noqa: F401 (a fixture)

UNSHARE = ["unshare", "--map-root-user", "--mount"]
CORES = len(os.sched_getaffinity(0))
MIB = 1 << 20
VERSION_1 = "5:cpuset:/other\n4:memory:/pod/box\n2:cpu,cpuacct:/pod/box\n0::/\n"

pytestmark = pytest.mark.skipif(subprocess.run([*UNSHARE, "true"]).returncode != 0, reason="this user may not mount")


@pytest.fixture
def confined(serve, tmp_path):  # noqa: F811
    def start(membership, files):
        (tmp_path / "membership").write_text(membership)
        for name, text in files.items():
            path = tmp_path / "groups" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")
        script = 'mount --bind groups /sys/fs/cgroup && mount --bind membership /proc/$$/cgroup && exec "$0" "$@"'
        # The fixture's own --workers=1 would hide the default.
        default_workers = 'for word; do shift; [ "$word" = --workers=1 ] || set -- "$@" "$word"; done; '
        return serve(prefix=[*UNSHARE, "sh", "-c", default_workers + script])

    return start


@pytest.mark.parametrize(
    "membership, files, workers",
    [
        ("0::/\n", {"cpu.max": "max 100000"}, CORES),
        ("0::/\n", {"cpu.max": "100000 100000"}, 1),
        ("0::/\n", {"cpu.max": "10000 100000"}, 1),
        ("0::/\n", {"cpu.max": "75000 50000"}, min(2, CORES)),
        ("0::/\n", {"cpu.max": "900000000 100000"}, CORES),
        ("0::/pod/box\n", {"pod/cpu.max": "100000 100000", "pod/box/cpu.max": "max 100000"}, 1),
        (VERSION_1, {"cpu/pod/box/cpu.cfs_quota_us": -1, "cpu/pod/box/cpu.cfs_period_us": 100000}, CORES),
        # A container sees its own group at the top, under a path that is the host's.
        (VERSION_1, {"cpu/cpu.cfs_quota_us": 50000, "cpu/cpu.cfs_period_us": 50000}, 1),
    ],
)
def test_the_pool_follows_the_cpu_quota(confined, membership, files, workers):
    assert confined(membership, files).metric("vbrecon_workers") == workers


@pytest.mark.parametrize(
    "membership, files",
    [
        ("0::/\n", {"memory.max": 512 * MIB}),
        ("0::/pod/box\n", {"pod/memory.max": 512 * MIB, "pod/box/memory.max": "max"}),
        (VERSION_1, {"memory/memory.limit_in_bytes": 2**63 - 4096, "memory/pod/box/memory.limit_in_bytes": 512 * MIB}),
    ],
)
def test_the_budget_follows_the_memory_limit(confined, membership, files):
    assert confined(membership, files).metric("vbrecon_memory_budget_bytes") == 0.6 * 512 * MIB
