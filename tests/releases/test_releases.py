"""What each release stored opens whole in this one. Never change a release's folder."""

import json
import shutil
from pathlib import Path

import pytest

import fairdeal
from fairdeal import clock
from tests.support.site import Site

pytestmark = pytest.mark.parametrize("release", ["1.0.0"])


@pytest.fixture
def folder(release):
    return Path(__file__).with_name(release)


@pytest.fixture
def facts(folder):
    return json.loads((folder / "facts.json").read_text())


@pytest.fixture
def old_site(folder, facts, tmp_path, monkeypatch):
    """As it was left, on the day that it was left, so that its live deal has not expired."""
    monkeypatch.setattr(clock, "now", lambda: facts["time"])
    shutil.copytree(folder / "test-only-data", tmp_path / "data")
    site = Site(tmp_path)
    site.keys = facts["test_only_api_keys"]
    assert site.run("migrate").exit_code == 0
    return site


def test_its_proofs_give_the_same_verdicts(folder, facts):
    for name, expected in facts["verdicts"].items():
        verdict = fairdeal.verify((folder / "proofs" / f"{name}.json").read_bytes())
        assert {field: verdict[field] for field in expected} == expected
    simple, evidence = folder / "proofs/simple.json", folder / "evidence.json"
    assert fairdeal.verify(simple.read_bytes(), evidence.read_bytes())["personal"]


def test_its_database_and_its_export_are_sound(old_site, folder, facts):
    assert old_site.run("audit", "check").exit_code == 0
    assert old_site.run("audit", "check", folder / "export", "--key", facts["verifier_key"]).exit_code == 0


def test_its_deals_are_served_and_its_live_deal_goes_on(old_site, folder, facts):
    shoe, poker = facts["reply"], facts["verdicts"]["seat"]["deal"]
    with old_site.app() as api:
        saved = json.loads((folder / "proofs/seat.json").read_text())
        assert api.get(f"/v1/deals/{poker}/seats/s1/proof") | {"log": None} == saved | {"log": None}
        (found,) = api.get("/v1/audit/deals", "auditor", player="player-17")["items"]
        assert found["reference"] == "hand-1"
        assert api.create(table="t1")["number"] == 3

        assert api.send("POST", f"/v1/deals/{shoe['id']}/shuffle", **facts["request"]).json() == shoe
        api.step(shoe, "draw", count=2, show=True)
        reused = api.send("POST", f"/v1/deals/{shoe['id']}/rounds", json={"seats": facts["spent_seats"]})
        assert reused.json()["code"] == "seed_hash_reused"
        api.step(shoe, "close")
        assert fairdeal.verify(api.proof(shoe))["verdict"] == "verified"
    assert old_site.run("audit", "check").exit_code == 0
