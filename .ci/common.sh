# Sourced by each step. A step runs alone once .ci/setup has, and prints its time.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
ROOT=$PWD
OUT=$ROOT/build/ci
JOBS=$(nproc)
mkdir -p "$OUT"
trap 'echo "== ${0##*/}: status $? after $SECONDS s"' EXIT

export PATH=$ROOT/.venv/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1
# The settings that keep the tests' MPI jobs on this machine.
eval "$(cd tests && python3 -Bc 'import ranks
for name, value in ranks.LOCAL_MPI.items(): print(f"export {name}={value}")')"

use_open_mpi() {
    export MPIEXEC=/usr/bin/mpiexec.openmpi MPI4PY_MPIABI=openmpi
    MPI4PY_LIBMPI=/usr/lib/$(gcc -print-multiarch)/libmpi.so.40
    export MPI4PY_LIBMPI
    timeout 120 "$MPIEXEC" -n 2 python -c 'from mpi4py import MPI
assert (MPI.get_vendor()[0], MPI.COMM_WORLD.size) == ("Open MPI", 2)' </dev/null
}

# Builds tests/c with the given make variables in $OUT/$1, and prints the digest of its results.
c_tests() {
    make -s -j"$JOBS" -C "$ROOT/tests/c" BUILD="$OUT/$1" "${@:2}"
}
