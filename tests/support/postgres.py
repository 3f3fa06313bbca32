"""A temporary PostgreSQL cluster, on loopback."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.needs import need
from tests.support.site import free_port

# PostgreSQL refuses to run as root.
USER = "nobody" if os.geteuid() == 0 else None


class Cluster:
    def __init__(self):
        self.programs = Path(need("initdb")).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="fairdeal-postgres-"))
        self.data, self.port = self.folder / "data", free_port()
        if USER:
            shutil.chown(self.folder, USER)
        self.run("initdb", "-D", self.data, "-U", "fairdeal", "-A", "trust", "-E", "UTF8", "--locale=C", "-N")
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

    def run(self, program, *arguments):
        command = [self.programs / program, *arguments]
        return subprocess.run(command, user=USER, cwd=self.folder, check=True, capture_output=True)

    def url(self, database):
        return f"postgresql://fairdeal@127.0.0.1:{self.port}/{database}"

    def sql(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url(name)
