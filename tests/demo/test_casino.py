"""The demo casino, in Chromium, against a real service."""

import pytest

from examples.casino.backend import FIRST_CHIPS
from fairdeal import verify_history
from tests.demo.guest import GAMES, Guest
from tests.web.visitor import CONSISTENT, PERSONAL, Visitor


def verdicts_of(guest):
    """What the Python verifier makes of the guest's download."""
    return verify_history(guest.history())["results"]


def test_each_game_verifies_itself_and_the_chips_follow_the_proofs(guest):
    for game in GAMES:
        assert guest.play(game) == PERSONAL
        assert guest.tab.evaluate("document.documentElement.scrollWidth") == 320
    on_the_table = guest.cards("#felt")

    verdicts = verdicts_of(guest)
    assert [each["game"]["name"] for each in verdicts] == ["blackjack", "baccarat", "video_poker", "hilo"]
    assert [each["headline"]["title"] for each in verdicts] == [PERSONAL] * 4
    payouts = [each["game"]["result"][0] for each in verdicts]
    assert guest.chips() == FIRST_CHIPS + sum(each["returned"] - each["staked"] for each in payouts)

    with guest.tab.expect_popup() as opening:
        guest.tab.click("#finding a")
    verifier = Visitor(opening.value)
    verifier.tab.wait_for_selector(".source")
    assert verifier.headline() == CONSISTENT
    assert verifier.cards() == on_the_table
    verifier.choose(guest.history())
    assert verifier.each("#hands .pill") == [PERSONAL] * 4


def test_a_hand_is_played_by_keyboard_alone(guest):
    keyboard = guest.tab.keyboard
    for key in ["Tab", "ArrowRight", "ArrowRight", "Tab", "ArrowLeft", "Tab", "Enter"]:
        keyboard.press(key)
    assert guest.wait()
    dealt = guest.cards("#felt")
    for key in ["1", "2", "4", "2", "d"]:
        keyboard.press(key)
    assert guest.finish() == PERSONAL
    kept = [before == after for before, after in zip(dealt, guest.cards("#felt"), strict=True)]
    assert kept == [True, False, False, True, False]
    assert "You bet 50 chips" in guest.tab.inner_text("#finding")
    assert guest.tab.evaluate("document.activeElement.id") == "deal"


def test_a_reload_in_mid_hand_loses_nothing(guest):
    guest.play("Baccarat")
    guest.deal("Video poker")
    before = guest.cards("#felt"), guest.chips()
    guest.tab.reload()
    assert guest.wait()
    assert (guest.cards("#felt"), guest.chips()) == before
    assert guest.finish() == PERSONAL
    assert [each["personal"] for each in verdicts_of(guest)] == [True, True]


@pytest.mark.slow
@pytest.mark.parametrize("arrives", [False, True], ids=["request lost", "reply lost"])
@pytest.mark.parametrize("message", ["hands", "seed", "decision"])
def test_a_lost_message_and_a_reload_lose_nothing(guest, message, arrives):
    def lose(route):
        if arrives:
            route.fetch()
        route.abort()

    guest.tab.route(f"**/{message}", lose, times=1)
    guest.deal("Video poker")
    if message == "decision":
        guest.tab.keyboard.press("3")
        guest.tab.keyboard.press("d")
    guest.tab.get_by_text("The casino did not answer.").wait_for()
    guest.tab.reload()
    assert guest.finish() == PERSONAL

    [verdict] = verdicts_of(guest)
    [decision], [payout] = verdict["game"]["decisions"], verdict["game"]["result"]
    assert decision["choice"] == ("hold:00100" if message == "decision" else "hold:00000")
    assert guest.chips() == FIRST_CHIPS - 100 + payout["returned"]


@pytest.mark.slow
def test_a_hand_finished_in_another_tab_keeps_its_evidence(guest, casino):
    guest.deal("Video poker")
    other = Guest(guest.tab.context.new_page())
    other.tab.goto(casino)
    assert other.finish() == PERSONAL
    guest.tab.keyboard.press("1")
    guest.tab.keyboard.press("d")
    guest.tab.get_by_role("button", name="Try again").click()
    guest.tab.wait_for_selector("#deal:visible")
    assert [each["personal"] for each in verdicts_of(guest)] == [True]
    assert guest.chips() == other.chips()


@pytest.mark.slow
def test_a_forgerys_link_shows_the_forgery(guest):
    guest.have_the_house("Fiddle the payout")
    title = guest.play("Baccarat")
    with guest.tab.expect_popup() as opening:
        guest.tab.click("#finding a")
    opening.value.wait_for_selector(".source")
    assert Visitor(opening.value).headline() == title == "Failed: this proof does not hold"


def failing_check(verdict):
    return next((check["name"] for check in verdict["checks"] if check["result"] == "fail"), None)


# For each cheat, the check that fails or else a caution that is given.
CHEATS = {
    "Swap a card": "game",
    "Fiddle the payout": "game",
    "Rig the rules": "changed_",
    "Peek, then call it off": "seed_unused",
    "Ignore my choice": "timeouts",
}
MOST_HANDS = 30


@pytest.mark.parametrize(
    "game",
    ["Video poker", *(pytest.param(game, marks=pytest.mark.slow) for game in GAMES if game != "Video poker")],
)
def test_every_cheat_is_caught(guest, game):
    for cheat, sign in CHEATS.items():
        if (game, cheat) == ("Baccarat", "Ignore my choice"):
            continue  # Baccarat has no choices.
        guest.have_the_house(cheat)
        # Some hands give the house no chance, such as a blackjack, which needs no choice.
        for _ in range(MOST_HANDS):
            title = guest.play(game)
            if "no chance to cheat" not in guest.tab.inner_text(".confession"):
                break
            assert title == PERSONAL
        assert title != PERSONAL, cheat
        assert guest.tab.is_visible(".stamp.caught"), cheat

        verdict = verdicts_of(guest)[-1]
        signs = [failing_check(verdict) or "", *(caution["code"] for caution in verdict["cautions"])]
        assert any(each.startswith(sign) for each in signs), (cheat, signs)


def test_rigged_rules_never_get_the_seed(guest):
    guest.have_the_house("Rig the rules")
    assert guest.play("Blackjack") == "Refused: your seed was never sent"
    assert not [url for url in guest.requests if url.endswith("/seed")]
    assert guest.chips() == FIRST_CHIPS
