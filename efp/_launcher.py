"""What the environment tells of the launcher that started this process."""

import os

_WORLD_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE")
_SLURM_TASKS = "SLURM_STEP_NUM_TASKS"
_RANK_VARIABLES = ("PMI_RANK", "PMI_ID", "PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE", *_WORLD_SIZES)


def _count_in(name: str) -> int:
    text = os.environ.get(name, "")
    return int(text) if text.isdecimal() else 0


def launched_ranks() -> tuple[int, str]:
    """How many ranks were started together, or 0 if that is unknown; and the variable that says."""
    found = max((_count_in(name), name) for name in _WORLD_SIZES)
    # An mpiexec inside a step knows better, and a step with a terminal is the user's shell.
    if found[0] or "SLURM_PTY_PORT" in os.environ:
        return found
    return _count_in(_SLURM_TASKS), _SLURM_TASKS


def is_a_rank() -> bool:
    return any(name in os.environ for name in _RANK_VARIABLES) or launched_ranks()[0] > 1
