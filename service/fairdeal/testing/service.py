"""A real server on a throwaway log."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import httpx

from fairdeal.client import Deal, Dealer
from fairdeal.errors import Unavailable
from fairdeal.server.dealer.records import StoredDeal
from fairdeal.server.node import Node
from fairdeal.server.operations import setup
from fairdeal.server.settings import Settings

_LONGEST_START = 60  # Seconds.
_LONGEST_STOP = 40


class Service:
    """`fairdeal serve` on loopback, with new keys and a new SQLite log, for the length of a `with` block.

    `settings` are FAIRDEAL_* settings, in lower case and without the prefix. Those in the environment are
    ignored, so a test cannot reach a real log by accident.
    """

    url: str
    key: str
    api_keys: dict[str, str]
    dealer: Dealer
    data_dir: Path

    def __init__(self, *, port: int | None = None, **settings: object) -> None:
        self._port, self._settings = port, settings

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="fairdeal-testing-")))
            self.data_dir = folder / "data"
            chosen = {"data_dir": self.data_dir, "public_rate": 10**6} | self._settings
            self._node = stack.enter_context(Node(_ignoring_the_environment(chosen)))
            self._set_up()

            port = self._port or _free_port()
            self.url = f"http://127.0.0.1:{port}"
            server = _start(port, chosen, folder / "server.log")
            stack.callback(_stop, server)
            # A proxy that the environment names could not reach this machine's loopback.
            self._http = stack.enter_context(httpx.Client(timeout=30, trust_env=False))
            self._wait_until_serving(server, folder / "server.log")
            self.dealer = Dealer(self.url, self.api_keys["dealer"], http=self._http)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def server_seed(self, deal: Deal | str) -> str:
        """The seed that a deal has committed to, unsealed with the throwaway keys."""
        return StoredDeal.find(self._node, deal.id if isinstance(deal, Deal) else deal).seed

    def _set_up(self) -> None:
        first_keys = setup.set_up(self._node)
        if first_keys is None:
            raise ValueError("the settings name a log that is in use; a test service starts its own")
        self.key = first_keys.verifier_key
        self.api_keys = {str(role): key for role, key in first_keys.api_keys.items()}

    def _wait_until_serving(self, server: subprocess.Popen[bytes], log: Path) -> None:
        deadline = time.monotonic() + _LONGEST_START
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                # Only our own server has this key, so another one on the port is not mistaken for it.
                if self.key in self._http.get(f"{self.url}/v1/keys", timeout=1).text:
                    return
            time.sleep(0.05)
        raise Unavailable(f"the test service did not start:\n{log.read_text(encoding='utf-8')}")


def _ignoring_the_environment(chosen: dict[str, Any]) -> Settings:
    defaults = {name: field.default for name, field in Settings.model_fields.items()}
    return Settings(**defaults | chosen)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _start(port: int, settings: dict[str, Any], log: Path) -> subprocess.Popen[bytes]:
    variables = {
        name: value for name, value in os.environ.items() if not name.upper().startswith("FAIRDEAL_")
    }
    variables |= {f"FAIRDEAL_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", "fairdeal", "serve", f"--port={port}", "--workers=1"]
    with log.open("wb") as output:
        return subprocess.Popen(command, env=variables, stdout=output, stderr=output)


def _stop(server: subprocess.Popen[bytes]) -> None:
    server.terminate()
    try:
        server.wait(_LONGEST_STOP)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()
