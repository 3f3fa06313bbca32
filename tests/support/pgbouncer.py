"""A real PgBouncer before a cluster, in transaction mode."""

import subprocess
from contextlib import contextmanager

from tests.support.needs import need
from tests.support.nodes import listens
from tests.support.postgres import USER
from tests.support.site import free_port, wait_until


@contextmanager
def pooled(cluster, url):
    """The same database's URL, by way of a pool so small that every connection is lent to many."""
    port = free_port()
    settings = cluster.folder / f"pgbouncer-{port}.ini"
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={cluster.port} user=fairdeal\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
    )

    with subprocess.Popen([need("pgbouncer"), "--quiet", settings], user=USER) as process:
        try:
            wait_until(lambda: listens(port))
            yield url.replace(f":{cluster.port}/", f":{port}/")
        finally:
            process.kill()
