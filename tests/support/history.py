"""The source of an earlier release, taken from this repository's history."""

import subprocess
from pathlib import Path

_REPOSITORY = Path(__file__).parents[2]


def has_commit(commit):
    """A shallow clone or a source archive does not."""
    return (
        subprocess.run(["git", "cat-file", "-e", commit], cwd=_REPOSITORY, capture_output=True).returncode
        == 0
    )


def unpack(commit, folder):
    """Returns the folder to put on PYTHONPATH."""
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit, "service", "migrations"], cwd=_REPOSITORY)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder / "service"
