"""A cgroup's CPU quota limits the threads. The cgroups here are ordinary folders."""

import functools
import os

import numpy as np
import pytest

import efp
from efp import _config

V2 = "cgroup2 cgroup2 rw,nsdelegate"
V1 = "cgroup cgroup rw,cpu,cpuacct"


@pytest.fixture
def process(tmp_path):
    """Makes a stand-in for /proc/self, whose mounts are folders that hold the given files."""

    def make(groups, mounts, files):
        escaped = str(tmp_path).replace(" ", r"\040")
        lines = ["20 1 8:1 / /caf\udce9 rw - ext4 /dev/sda1 rw"] + [
            f"30 20 0:26 {root} {escaped}/{folder} rw shared:4 - {kind}"
            for root, folder, kind in mounts
        ]
        files = {**files, "self/cgroup": groups, "self/mountinfo": "\n".join(lines)}
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(os.fsencode(f"{text}\n"))
        return tmp_path / "self"

    return make


def quota_files(kind, folder, quota):
    if kind == V2:
        return {f"{folder}/cpu.max": f"{quota or 'max'} 50000"}
    return {f"{folder}/cpu.cfs_quota_us": quota or -1, f"{folder}/cpu.cfs_period_us": 50000}


@pytest.mark.parametrize(("kind", "controllers"), [(V2, "0:"), (V1, "3:cpu,cpuacct")])
@pytest.mark.parametrize(
    ("quotas", "expected"),
    [
        ([None, None, None], None),
        ([None, None, 100_000], 2),
        ([None, None, 100_001], 3),
        ([None, None, 1000], 1),
        ([None, 150_000, None], 3),
        ([100_000, None, 400_000], 2),
        ([400_000, 300_000, 75_000], 2),
    ],
)
def test_the_least_quota_of_a_group_and_its_ancestors(process, kind, controllers, quotas, expected):
    files = quota_files(kind, "fs/pod/other", 1000) | quota_files(kind, ".", 1000)
    for folder, quota in zip(["fs", "fs/pod", "fs/pod/job:1"], quotas, strict=True):
        files |= quota_files(kind, folder, quota)
    groups = f"{controllers}:/pod/job:1\n4:cpuset:/pod/other"
    assert _config._cpu_quota(process(groups, [("/", "fs", kind)], files)) == expected


@pytest.mark.parametrize(
    ("group", "root", "expected"),
    [
        ("/", "/", 2),  # a container with its own namespace
        ("/docker/1", "/docker/1", 2),  # one that has only its own group mounted
        ("/docker/1/job", "/docker/1", 2),
        (r"/a\x2db", r"/a\134x2db", 2),
        ("/docker/12", "/docker/1", None),
        ("/../outside", "/", None),
    ],
)
def test_a_mount_shows_part_of_the_tree(process, group, root, expected):
    mounts, files = [(root, r"my\040fs", V1)], quota_files(V1, "my fs", 100_000)
    assert _config._cpu_quota(process(f"1:cpu,cpuacct:{group}", mounts, files)) == expected


def test_both_versions_at_once(process):
    mounts = [("/", "v2", V2), ("/", "cpu", V1), ("/", "sets", "cgroup cgroup rw,cpuset")]
    files = quota_files(V1, "cpu/job", 150_000) | quota_files(V1, "sets/job", 1000)
    assert _config._cpu_quota(process("2:cpuset:/job\n1:cpu:/job\n0::/", mounts, files)) == 3


def test_no_cgroups(tmp_path):
    assert _config._cpu_quota(tmp_path) is None


def test_the_quota_limits_large_calls_and_costs_small_ones_nothing(process, monkeypatch):
    folder = process("0::/", [("/", "fs", V2)], quota_files(V2, "fs", 100_000))
    quota = functools.cache(functools.partial(_config._cpu_quota, folder))
    monkeypatch.setattr(_config, "_cpu_quota", quota)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    for name in ("EFP_NUM_THREADS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    efp.sum(np.ones(1000))
    assert quota.cache_info().misses == 0
    efp.sum(np.ones(2**20))
    assert quota.cache_info().misses == 1
    assert _config.count_threads() == 2
    for name, value, expected in [
        ("OMP_NUM_THREADS", "8", 2),
        ("OMP_NUM_THREADS", "1", 1),
        ("EFP_NUM_THREADS", "8", 8),
    ]:
        monkeypatch.setenv(name, value)
        assert _config.count_threads() == expected
