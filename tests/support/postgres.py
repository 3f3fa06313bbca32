"""A temporary PostgreSQL cluster, on loopback."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from tests.support.needs import need
from tests.support.site import free_port

# PostgreSQL refuses to run as root.
USER = "nobody" if os.geteuid() == 0 else None


def postgres_processes(data):
    """The ids of the server that runs in this data folder, its postmaster first. Linux only."""
    with suppress(OSError, IndexError):
        postmaster = abs(int((data / "postmaster.pid").read_text().split()[0]))
        # The file outlives a server that was killed, and its id may be another process's by now.
        if Path(f"/proc/{postmaster}/cwd").readlink() == data:
            children = Path(f"/proc/{postmaster}/task/{postmaster}/children").read_text()
            return [postmaster, *map(int, children.split())]
    return []


def send_signal(processes, number):
    for process in processes:
        with suppress(ProcessLookupError):
            os.kill(process, number)


@contextmanager
def frozen(find_processes):
    """They are found twice, since one may start another until it has stopped."""
    send_signal(find_processes(), signal.SIGSTOP)
    processes = find_processes()
    send_signal(processes, signal.SIGSTOP)
    try:
        yield
    finally:
        send_signal(processes, signal.SIGCONT)


class Cluster:
    """A new server, or a standby of `primary` that is known to it by `name`."""

    def __init__(self, primary=None, name=None):
        self.programs = Path(need("initdb")).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="fairdeal-postgres-"))
        self.data, self.port = self.folder / "data", free_port()
        if USER:
            shutil.chown(self.folder, USER)
        if primary:
            source = f"{primary.url('postgres')}?application_name={name}"
            self.run("pg_basebackup", "-D", self.data, "-d", source, "-R", "-N", "--checkpoint=fast")
        else:
            self.run(
                "initdb", "-D", self.data, "-U", "fairdeal", "-A", "trust", "-E", "UTF8", "--locale=C", "-N"
            )
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
            )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        if (self.data / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self):
        self.run("pg_ctl", "start", "-w", "-D", self.data, "-l", self.folder / "log")

    def stop(self, mode="fast"):
        """`immediate` is a crash: the next start replays the write-ahead log."""
        self.run("pg_ctl", "stop", "-w", "-D", self.data, "-m", mode)

    def promote(self):
        self.run("pg_ctl", "promote", "-w", "-D", self.data)

    def frozen(self):
        return frozen(lambda: postgres_processes(self.data))

    def run(self, program, *arguments):
        command = [self.programs / program, *arguments]
        return subprocess.run(command, user=USER, cwd=self.folder, check=True, capture_output=True)

    def url(self, database):
        return f"postgresql://fairdeal@127.0.0.1:{self.port}/{database}"

    def sql(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url(name)
