import gc
import os

import pytest


@pytest.fixture(scope="module", autouse=True)
def _without_thrashing(worker_id):
    """Suite and server share this process: its threads do best on one core, and Hypothesis collects garbage in each."""
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") and worker_id != "master" else []
    if cores:
        os.sched_setaffinity(0, [cores[int(worker_id.removeprefix("gw")) % len(cores)]])
    gc.freeze()
    yield
    gc.unfreeze()
    if cores:
        os.sched_setaffinity(0, cores)
