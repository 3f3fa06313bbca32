"""Whether a worker's memory grows with the hands that it has dealt."""

from . import hands
from .load import Wrk
from .report import Table
from .servers import WORKERS, worker_megabytes

_SECONDS_A_ROW = 20


def measure(new_site, total):
    with (
        new_site().init().serve(WORKERS) as server,
        Table("simple hands", "MB in the largest worker") as table,
    ):
        dealt = 0
        while dealt < total:
            # A short total, as in a trial run, need not wait for a whole row.
            dealt += Wrk(hands.SIMPLE, 32).drive(server, min(_SECONDS_A_ROW, 1 + total // 1000)).hands_checked
            table.row(dealt, f"{worker_megabytes(server):.1f}")
