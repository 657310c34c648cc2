"""Settings that must not change a result. No other module here uses efp's private names."""

import contextlib
import importlib
import os

from efp import _config, _core

KERNELS = _config.supported_kernels()


@contextlib.contextmanager
def tuned(kernel, *, threads=None, size=None, bundle=None):
    """With a ``size`` for slabs, a few dozen elements take the paths of a large array.

    ``bundle`` is the most Dask chunks that one task then reads.
    """
    sizes = []
    if size:
        sizes += [("_run.mpi", "_SLAB_OUTPUTS", size), ("_operands.output", "_LARGE_BYTES", 0)]
        sizes += [("_run.local", "_SLAB_OUTPUTS", size), ("_stats.inner_sums", "_LEAST_GAIN", 0)]
        sizes += [("_stats.inner_sums", "_SLAB_OUTPUTS", 5 * size)]
        sizes += [("_stats.integrals", "_SLAB", size)]
    if size and bundle:
        sizes += [
            ("_run.dask_joins", "_FEWEST_OUTPUTS", 0),
            ("_run.dask_joins", "_OUTPUTS_PER_ROW", 1),
            ("_run.dask_joins", "_SLAB_OUTPUTS", 50 * size),
            ("_run.dask_joins", "_ELEMENTS_PER_TOTAL", bundle**2),
            ("_run.dask_bundles", "_FEWEST_OUTPUTS", 0),
            ("_run.dask_bundles", "_MOST_CHUNKS", bundle),
            ("_run.dask_bundles", "_THIN", bundle**3),
            ("_run.dask", "_WIDEST_MERGE", bundle),
            ("_run.dask_chunks", "_INLINE", 8 * size),
            ("_run.dask_scans", "_LARGE_CHUNK", size),
            ("_run.dask_groups", "_MANY_OUTPUTS", 0),
            ("_run.dask_groups", "_SMALL_BUNDLE", 0),
            ("_run.dask_bundles", "_SLAB_OUTPUTS", size),
        ]
    with contextlib.ExitStack() as undo:
        undo.callback(_config.use_kernel, _core.kernel())
        _config.use_kernel(kernel)
        assert _core.kernel() == kernel
        for module_name, name, value in sizes:
            module = importlib.import_module(f"efp.{module_name}")
            undo.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, value)
        if size:
            undo.callback(_core.use_small_pieces, False)
            _core.use_small_pieces(True)
        if threads:
            if "EFP_NUM_THREADS" in os.environ:
                undo.callback(os.environ.update, EFP_NUM_THREADS=os.environ["EFP_NUM_THREADS"])
            undo.callback(os.environ.pop, "EFP_NUM_THREADS")
            os.environ["EFP_NUM_THREADS"] = str(threads)
        yield
