"""The two verifiers behind one interface. A case is (proof, player); a proof is bytes or a value."""

import json
import subprocess
from pathlib import Path

import fairdeal
from fairdeal.encoding import to_base64
from tests.support.needs import need


def in_python(proof, player=None):
    try:
        return fairdeal.verify(_bytes(proof), json.dumps(player or {}))
    except fairdeal.Unreadable as error:
        return {"verdict": "unreadable", "error": str(error)}


def in_javascript(cases):
    lines = [json.dumps([to_base64(_bytes(proof)), json.dumps(player or {})]) for proof, player in cases]
    command = [need("node"), Path(__file__).with_name("javascript.mjs")]
    output = subprocess.run(
        command, input="\n".join(lines).encode(), stdout=subprocess.PIPE, check=True
    ).stdout
    return list(map(json.loads, output.splitlines()))


def outcome(verdict):
    """The check that failed, or else the verdict."""
    failed = [check["name"] for check in verdict.get("checks", []) if check["result"] == "fail"]
    return failed[0] if failed else verdict["verdict"]


def cause(verdict):
    failed = [check["detail"] for check in verdict.get("checks", []) if check["result"] == "fail"]
    return failed[0] if failed else verdict.get("error", "")


def facts(verdict):
    """All of a verdict but its wording."""
    checks = [(check["name"], check["result"]) for check in verdict.get("checks", [])]
    ported = ("verdict", "personal", "deal", "piles", "deck", "summary")
    return {name: verdict.get(name) for name in ported} | {"checks": checks}


def _bytes(proof):
    return proof if isinstance(proof, bytes) else json.dumps(proof).encode()
