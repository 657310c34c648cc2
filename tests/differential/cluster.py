"""A scheduler that pickles each task and each result, as a cluster does."""

import pickle
from concurrent.futures import Executor, Future

import cloudpickle
import numpy as np
from dask.local import get_async


def _sent(value):
    """Arrays arrive read-only, and at any address within a message."""
    buffers = []
    pickled = cloudpickle.dumps(value, 5, buffer_callback=buffers.append)
    messages = [np.frombuffer(b"." + bytes(x.raw()), np.uint8) for x in buffers]
    return pickle.loads(pickled, buffers=[x[1:] for x in messages])


class _Worker(Executor):
    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


def as_on_a_cluster(graph, keys, **options):
    return get_async(_Worker().submit, 1, graph, keys, dumps=_sent, loads=lambda x: x, **options)
