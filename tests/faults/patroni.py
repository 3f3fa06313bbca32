"""Three PostgreSQL servers under Patroni and etcd, on loopback, set up as docs/failover.md says."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import yaml

from tests.faults.proxy import Link
from tests.support.needs import need
from tests.support.postgres import USER, postgres_processes, send_signal
from tests.support.site import free_port, wait_until

MANUAL = (Path(__file__).parents[2] / "docs/failover.md").read_text()
MEMBERS = ("db1", "db2", "db3")


def documented(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


class Member:
    """One machine of the cluster. Each of its ways to the outside is a link that can be cut."""

    def __init__(self, name, folder, etcd_port):
        self.name, self.folder = name, folder
        self.port, self._api_port = free_port(), free_port()
        self.from_nodes = Link(self.port)
        self._from_peers, self._api, self._to_etcd = Link(self.port), Link(self._api_port), Link(etcd_port)
        self.to_cluster = [self._from_peers, self._api, self._to_etcd]
        (folder / f"{name}.yml").write_text(yaml.safe_dump(self._configuration()))

    def start(self):
        variables = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        command = [need("patroni"), f"{self.name}.yml"]
        self._patroni = _start(command, self.folder, self.folder / f"{self.name}.log", env=variables)

    def processes(self):
        """Patroni and all of PostgreSQL."""
        return [self._patroni.pid, *postgres_processes(self.folder / self.name)]

    def kill(self):
        send_signal(self.processes(), signal.SIGKILL)
        self._patroni.wait()

    def close(self):
        for link in [self.from_nodes, *self.to_cluster]:
            link.close()
        send_signal([self._patroni.pid], signal.SIGKILL)
        # Unlike SIGKILL, this lets PostgreSQL give back its shared memory.
        send_signal(postgres_processes(self.folder / self.name)[:1], signal.SIGQUIT)
        self._patroni.wait()
        wait_until(lambda: not postgres_processes(self.folder / self.name))

    def ask(self, query):
        """The first row, or None if the server does not answer."""
        with suppress(psycopg.OperationalError), self.connect() as connection:
            return connection.execute(query).fetchone()

    def connect(self):
        return psycopg.connect(
            host="127.0.0.1", port=self.port, user="postgres", connect_timeout=2, autocommit=True
        )

    def is_primary(self):
        return self.ask("SELECT pg_is_in_recovery()") == (False,)

    def is_recorded_as_synchronous(self):
        """Patroni tells PostgreSQL first, and etcd later. It promotes only a standby that etcd names."""
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{self._api_port}/synchronous", trust_env=False).is_success

    def _configuration(self):
        """The manual's, with this machine's addresses and folders."""
        settings = yaml.safe_load(documented("yaml").replace("db1", self.name))
        settings["etcd"] = {"hosts": [f"127.0.0.1:{self._to_etcd.port}"], "use_proxies": True}
        settings["restapi"] = {
            "listen": f"127.0.0.1:{self._api_port}",
            "connect_address": f"127.0.0.1:{self._api.port}",
        }
        settings["bootstrap"]["initdb"] += [{"locale": "C"}, "no-sync"]
        settings["postgresql"] |= {
            "listen": f"127.0.0.1:{self.port}",
            "connect_address": f"127.0.0.1:{self._from_peers.port}",
            "data_dir": str(self.folder / self.name),
            "bin_dir": str(Path(need("initdb")).resolve().parent),
            "pgpass": str(self.folder / f"{self.name}.pgpass"),
            "pg_hba": ["host all all 127.0.0.1/32 trust", "host replication all 127.0.0.1/32 trust"],
        }
        settings["postgresql"]["parameters"] |= {"unix_socket_directories": "", "shared_buffers": "32MB"}
        return settings


class PatroniCluster(ExitStack):
    """Its logs are copied to `logs` when it ends."""

    def __init__(self, logs):
        super().__init__()
        self._logs = logs

    def __enter__(self):
        etcd, _ = need("etcd"), need("patroni")
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fairdeal-patroni-")))
            stack.callback(lambda: [shutil.copy(log, self._logs) for log in folder.glob("*.log")])
            if USER:
                shutil.chown(folder, USER)
            etcd_port = stack.enter_context(_running_etcd(etcd, folder))
            self.members = [Member(name, folder, etcd_port) for name in MEMBERS]
            for member in self.members:
                member.start()
                stack.callback(member.close)
            with self.wait_until_whole().connect() as connection:
                for statement in documented("sql").strip().splitlines():
                    connection.execute(statement)
            self.push(stack.pop_all())
        return self

    @property
    def url(self):
        hosts = ",".join(f"127.0.0.1:{member.from_nodes.port}" for member in self.members)
        return f"postgresql://fairdeal@{hosts}/fairdeal"

    def wait_until_whole(self):
        """Returns the primary, once both standbys follow it and Patroni has chosen the synchronous one."""
        whole = (
            "SELECT count(*), count(*) FILTER (WHERE application_name = "
            "current_setting('synchronous_standby_names')) FROM pg_stat_replication WHERE state = 'streaming'"
        )

        def primary():
            found = next((member for member in self.members if member.ask(whole) == (2, 1)), None)
            standbys = (member for member in self.members if member is not found)
            return found if found and any(each.is_recorded_as_synchronous() for each in standbys) else None

        return wait_until(primary, 240, every=0.5)


@contextmanager
def _running_etcd(program, folder):
    port, peers = free_port(), f"http://127.0.0.1:{free_port()}"
    options = {
        "enable-v2": "true",
        "data-dir": folder / "etcd",
        "listen-client-urls": f"http://127.0.0.1:{port}",
        "advertise-client-urls": f"http://127.0.0.1:{port}",
        "listen-peer-urls": peers,
        "initial-advertise-peer-urls": peers,
        "initial-cluster": f"default={peers}",
    }
    command = [program, *(f"--{name}={value}" for name, value in options.items())]
    with _start(command, folder, folder / "etcd.log") as process:
        try:
            yield port
        finally:
            process.kill()


def _start(command, folder, log, **options):
    with log.open("ab") as output:
        return subprocess.Popen(command, cwd=folder, user=USER, stdout=output, stderr=output, **options)
