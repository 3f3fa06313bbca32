"""On a node's PYTHONPATH, this sets its wall clock off by the seconds that a file holds."""

import os
import time
from pathlib import Path

_offset, _true_time_ns = Path(os.environ["CLOCK_OFFSET_FILE"]), time.time_ns

time.time_ns = lambda: _true_time_ns() + int(_offset.read_text()) * 10**9
time.time = lambda: time.time_ns() / 10**9
