"""Measures what each verifier takes to answer each of `hostile_files`.

`python -m tests.verifier.hostile [WORD...]` prints the exit code, CPU time and peak memory of
`fairdeal verify` and of the JavaScript package in Node, for the files with any of those words in their name.
It exits 1 if a file that is no real proof passes a bound.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.verifier.hostile_files import HOSTILE, LARGEST, Size
from tests.web.node import WEB

MAX_SECONDS, MAX_MEGABYTES = 5, 600

# A child's peak memory starts at its parent's size, so this small program stands between them.
_METER = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([code, used.ru_utime + used.ru_stime, used.ru_maxrss])
"""
_IN_NODE = f"""
import {{ readFileSync }} from "node:fs";
import {{ Unreadable, verifyHistory }} from "{(WEB / "fairdeal.js").as_uri()}";
try {{
  const files = process.argv.slice(1).map((path) => readFileSync(path));
  const {{ total, outcomes }} = (await verifyHistory(...files)).summary;
  process.exitCode = outcomes.verified === total ? 0 : outcomes.failed > 0 ? 1 : 2;
}} catch (error) {{
  process.exitCode = error instanceof Unreadable ? 2 : 9;
}}
"""


def measure(command):
    """A command's exit code, CPU seconds and peak megabytes."""
    printed = subprocess.check_output([sys.executable, "-c", _METER, *command])
    code, seconds, kilobytes = json.loads(printed)
    return code, seconds, kilobytes * 1024 // 10**6


def measure_both(made):
    """The size of a case in MiB, and its measures in Python and in Node."""
    texts = [made] if isinstance(made, str) else made
    with tempfile.TemporaryDirectory() as folder:
        proof, *evidence = paths = [Path(folder, f"{number}.json") for number in range(len(texts))]
        sizes = [path.write_bytes(text.encode()) for path, text in zip(paths, texts, strict=True)]
        python = [
            sys.executable,
            "-m",
            "fairdeal",
            "verify",
            proof,
            *(f"--player={path}" for path in evidence),
        ]
        node = ["node", "--input-type=module", "--eval", _IN_NODE, *paths]
        return max(sizes) / 2**20, measure(python), measure(node)


def main(words):
    all_hold = True
    print(f"{'':38}   MiB {'Python':>21} {'Node':>21}")
    for name, make in (HOSTILE | LARGEST).items():
        if words and not any(word in name for word in words):
            continue
        size, *measures = measure_both(make(Size()))
        holds = all(
            code == 0
            if name in LARGEST
            else code in (1, 2) and seconds <= MAX_SECONDS and megabytes <= MAX_MEGABYTES
            for code, seconds, megabytes in measures
        )
        columns = (
            f"exit {code:2} {seconds:4.1f} s {megabytes:4} MB" for code, seconds, megabytes in measures
        )
        print(f"{name:38} {size:5.1f}", *columns, "" if holds else "OVER", flush=True)
        all_hold &= holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
