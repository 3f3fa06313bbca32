"""The faults. Each is made, watched and mended, and returns whether there is evidence that it bit."""

import os
import resource
import signal
import time
from contextlib import suppress
from functools import partial

from tests.support.nodes import workers_of

CLOCK_STEP = 6 * 3600  # seconds: past the default ttl, and within the day by which clocks may disagree

_NO_SPACE = """
CREATE OR REPLACE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$
"""
_FULL = {
    "statement": "CREATE TRIGGER full_disk AFTER INSERT ON entries FOR EACH ROW EXECUTE FUNCTION no_space()",
    "commit": "CREATE CONSTRAINT TRIGGER full_disk AFTER INSERT ON entries INITIALLY DEFERRED "
    "FOR EACH ROW EXECUTE FUNCTION no_space()",
}


def kill_node(rig, node, memory):
    cut_off = _watch(memory, "cut off", node)
    _soon(lambda: memory.count("in flight", node))
    node.kill()
    return _soon(cut_off, 1)


def kill_worker(rig, node, memory):
    cut_off, worker = _watch(memory, "cut off", node), rig.random.choice(workers_of(node))
    _soon(lambda: memory.count("in flight", node))
    os.kill(worker, signal.SIGKILL)
    _soon(lambda: worker not in workers_of(node))
    return _soon(cut_off, 1)


def stop_postgres(rig, node, memory, mode):
    refused = _watch(memory, "unavailable")
    rig.cluster.stop(mode)
    try:
        return _soon(refused)
    finally:
        rig.cluster.start()


def cut(rig, node, memory, trap):
    rig.proxy.arm(trap)
    return rig.proxy.sprung.wait(30)


def fill_nodes_disk(rig, node, memory):
    """No file takes a write: not SQLite's, nor the high-water mark, nor the node's own log."""
    refused, workers = _watch(memory, "unavailable", node), workers_of(node)
    limit_files(workers, 0)
    try:
        return _soon(lambda: refused() >= 3)
    finally:
        limit_files(workers, resource.RLIM_INFINITY)


def fill_postgres_disk(rig, node, memory):
    refused = _watch(memory, "unavailable")
    rig.site.sql(f"{_NO_SPACE}; {_FULL[rig.random.choice(list(_FULL))]}")
    try:
        return _soon(lambda: refused() >= 3)
    finally:
        # Writers take the head's lock first, so this must too.
        rig.site.sql("LOCK head IN EXCLUSIVE MODE; DROP TRIGGER full_disk ON entries")


def step_clock(rig, node, memory, seconds):
    node.set_clock(seconds)
    try:
        bit = _soon(lambda: abs(memory.skew.get(node.port, 0) - seconds) < 600)
        time.sleep(rig.random.uniform(0, 1))  # housekeeping may meet the wrong time too
        return bit
    finally:
        node.set_clock(0)
        _soon(lambda: abs(memory.skew.get(node.port, 0)) < 600)


ON_SQLITE = {
    "node killed": kill_node,
    "worker killed": kill_worker,
    "node's disk full": fill_nodes_disk,
    "clock forward": partial(step_clock, seconds=CLOCK_STEP),
    "clock back": partial(step_clock, seconds=-CLOCK_STEP),
}
ON_POSTGRES = ON_SQLITE | {
    "database restarted": partial(stop_postgres, mode="fast"),
    "database crashed": partial(stop_postgres, mode="immediate"),
    "database's disk full": fill_postgres_disk,
    "cut before COMMIT": partial(cut, trap="before commit"),
    "cut after COMMIT": partial(cut, trap="after commit"),
}


def _watch(memory, what, node=None):
    """A function that tells how often this has happened since now."""
    before = memory.count(what, node)
    return lambda: memory.count(what, node) - before


def _soon(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not (met := bool(condition())) and time.monotonic() < deadline:
        time.sleep(0.005)
    return met


def limit_files(workers, size):
    for worker in workers:
        with suppress(ProcessLookupError):
            resource.prlimit(worker, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
