"""Running Python under a real ``mpiexec``: the one named by ``MPIEXEC``, or the environment's."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).parent
# Keeps MPICH and Open MPI on this machine, and lets them run more ranks than there are cores.
LOCAL_MPI = {
    "HYDRA_IFACE": "lo",
    "UCX_TLS": "self,sm",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^tcp,openib,uct,ofi",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


def mpiexec(ranks, *arguments, timeout=180, check=True, **variables):
    """Run ``python *arguments`` on ``ranks`` ranks, and return the finished process."""
    search = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    launcher = shlex.split(os.environ.get("MPIEXEC") or shutil.which("mpiexec", path=search))
    environment = {**os.environ, **LOCAL_MPI, "EXPECTED_RANKS": str(ranks), **variables}
    environment["PYTHONPATH"] = os.pathsep.join(
        [str(TESTS), os.environ.get("PYTHONPATH", str(TESTS))]
    )
    # Unlike a kill, timeout's signal lets the launcher end its ranks.
    command = ["timeout", "-k", "5", str(timeout), *launcher, "-n", str(ranks), sys.executable]
    process = subprocess.run(
        [*command, *map(str, arguments)],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert not check or process.returncode == 0, (process.stdout + process.stderr)[-6000:]
    return process


def run_checks(ranks, name, **variables):
    """Run a file of tests/mpi, which ends by calling ``check_all``."""
    output = mpiexec(ranks, "-m", "mpi4py", TESTS / "mpi" / name, **variables).stdout
    assert f"checks passed on {ranks} ranks" in output


def check_all(namespace):
    """On every rank: call each ``check_*`` function with the world. A failure aborts the job."""
    from mpi4py import MPI

    world = MPI.COMM_WORLD
    assert world.size == int(os.environ["EXPECTED_RANKS"])
    checks = [
        f for name, f in namespace.items() if name.startswith("check_") and f is not check_all
    ]
    assert checks
    for check in checks:
        check(world)
    world.Barrier()
    if world.rank == 0:
        print(f"{len(checks)} checks passed on {world.size} ranks")
