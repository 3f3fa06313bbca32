"""Serving under granian: a parent that supervises, and workers that are each a whole node."""

import gc
import multiprocessing
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from fairdeal.errors import UnsafeToServe
from fairdeal.server.node import Node
from fairdeal.server.operations.housekeeping import run_housekeeping
from fairdeal.server.settings import Settings

from . import logs
from .limits import MAX_IN_FLIGHT

_GRACE = 30  # seconds, after SIGTERM, to finish what was accepted


def check_free(host: str, port: int) -> None:
    """granian shares its port, so it would start beside another server and take half of its calls."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise UnsafeToServe(f"cannot listen on {host} port {port}: {error.strerror}") from None


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    with tempfile.TemporaryDirectory(prefix="fairdeal-metrics-") as folder:
        # prometheus_client reads this on import, which is why only the workers import the app.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        run(partial(_start_worker, settings), host, port, workers, settings.log_level)


def run(load: Callable[[], Any], host: str, port: int, workers: int, log_level: str) -> None:
    Granian(
        "fairdeal",
        address=host if ":" in host else socket.gethostbyname(host),
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=workers,
        # More threads than requests admitted, so that some are always free to say 503 at once.
        blocking_threads=MAX_IN_FLIGHT + 16,
        backpressure=1024,
        respawn_failed_workers=True,
        workers_kill_timeout=_GRACE,
        log_level=LogLevels.error,
        log_dictconfig=logs.configuration(log_level),
    ).serve(target_loader=partial(_settled, load), wrap_loader=False)


def _settled(load: Callable[[], Any]) -> Any:
    """What is loaded stays for good, and a request makes few cycles, so the collector can mostly rest."""
    app = load()
    gc.freeze()
    gc.set_threshold(20_000)
    return app


def _start_worker(settings: Settings) -> Any:
    from .app import create_app

    node = Node(settings)
    threading.Thread(target=run_housekeeping, args=[node], daemon=True).start()
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    return create_app(node)


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
