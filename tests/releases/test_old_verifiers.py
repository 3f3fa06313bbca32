"""Players keep the verifier that they once saved, so the first release's must accept today's proofs."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.cosigner import ANN
from tests.support.history import has_commit, unpack
from tests.support.needs import need
from tests.support.site import Site
from tests.support.witness import StandInWitness, submit, witnessed_api

FIRST_RELEASE = "9500b09"

IN_NODE = """
import { readFileSync } from "node:fs";
const { verify } = await import(process.argv[1]);
console.log(JSON.stringify(await verify(readFileSync(0))));
"""


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_a_proof_with_a_cosignature_and_a_rotation(tmp_path, language):
    need("git")
    if not has_commit(FIRST_RELEASE):
        pytest.skip("this copy of the repository lacks the first release's commit")
    source = unpack(FIRST_RELEASE, tmp_path / "release")
    site = Site(tmp_path).init()
    site.run("rotate-key")
    with witnessed_api(site, StandInWitness(ANN)) as (api, _):
        deal = api.hand()
        submit(api.node, until=lambda: "ann.example" in api.proof(deal)["log"]["checkpoint"])
        proof = api.proof(deal)
    assert proof["rotations"]

    if language == "python":
        command = [sys.executable, "-m", "fairdeal", "verify", "-", "--json"]
    else:
        module = source / "fairdeal/verifier/web/fairdeal.js"
        command = [need("node"), "--input-type=module", "--eval", IN_NODE, module.as_uri()]
    variables = os.environ | {"PYTHONPATH": str(source)}
    verdict = json.loads(subprocess.check_output(command, input=json.dumps(proof), text=True, env=variables))

    assert "cautions" not in verdict  # So it was the old verifier that ran.
    assert verdict["verdict"] == "verified"
    assert {check["name"]: check["result"] for check in verdict["checks"]}["log"] == "pass"
