"""Hands that are too rare to wait for, from a house whose deck is stacked."""

import json
import threading

import pytest
from werkzeug.serving import make_server

from examples.casino.backend import FIRST_CHIPS, SEAT, House, create_app
from fairdeal.testing import Service
from tests.web.visitor import PERSONAL

pytestmark = pytest.mark.slow

SAVED_PLAYER = """async ([id, key]) => {
  const { Player } = await import("fairdeal");
  return (await Player.open(`casino/${id}`, { keys: [key] })).save();
}"""


@pytest.fixture(scope="module")
def service():
    with Service() as service:
        yield service


@pytest.fixture(scope="module")
def house(service):
    return House(service.dealer)


@pytest.fixture(scope="module")
def casino(service, house):
    server = make_server("127.0.0.1", 0, create_app({"honest": house}, service.key), threaded=True)
    threading.Thread(target=server.serve_forever).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture
def deal(guest, service, house):
    """Deals these ranks, which takes the guest's secret seed from their browser."""

    def deal(game, cards):
        def stack(route):
            bet = route.request.post_data_json
            saved = json.loads(guest.tab.evaluate(SAVED_PLAYER, [bet["id"], service.key]))
            house.dealer = service.stacked_dealer(cards, {SEAT: saved["private"]["offered"]})
            route.continue_()

        guest.tab.route("**/hands", stack, times=1)
        assert guest.deal(game)

    return deal


def test_a_split_stakes_a_second_bet_and_survives_a_reload(guest, deal):
    deal("Blackjack", {SEAT: ["8", "8"], "dealer": ["6"]})
    assert guest.choices() == ["Hit", "Stand", "Double stake 100", "Split stake 100"]
    guest.tab.keyboard.press("p")
    guest.wait()
    guest.tab.reload()
    guest.wait()
    assert guest.each("[data-pile=guest]", "className") == ["hand active", "hand"]
    assert guest.chips() == FIRST_CHIPS - 200
    assert guest.finish() == PERSONAL
    assert "split eights" in guest.tab.inner_text("#finding")


def test_insurance_covers_the_dealers_blackjack(guest, deal):
    deal("Blackjack", {SEAT: ["5"], "dealer": ["A", "K"]})
    assert guest.choices() == ["Insure stake 50", "No insurance"]
    guest.tab.keyboard.press("i")
    assert guest.finish() == PERSONAL
    assert (guest.tab.inner_text(".stamp"), guest.chips()) == ("You break even", FIRST_CHIPS)


def test_hi_lo_gives_the_chances_and_pays_what_it_offers(guest, deal):
    deal("Hi-lo", {SEAT: ["4", "J"]})
    assert guest.choices() == ["Higher 36 in 51", "Lower 12 in 51", "Cash out stake back"]
    guest.tab.keyboard.press("h")
    guest.wait()
    assert guest.choices() == ["Higher 8 in 50", "Lower 39 in 50", "Cash out 140 chips"]
    guest.tab.keyboard.press("c")
    assert guest.finish() == PERSONAL
    assert guest.chips() == FIRST_CHIPS + 40
