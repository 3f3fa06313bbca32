"""Refereed games on the page."""

import json

from tests.games.house import House
from tests.support.vectors import ours
from tests.web.visitor import PERSONAL


def test_every_game_vector_reads_as_in_the_terminal(offline):
    for case in ours("game_proofs.json"):
        offline.agrees_with_the_terminal(json.dumps(case["proof"]), case.get("player") or {})


def test_a_split_hand_is_told_and_laid_out(offline):
    house = House.dealing({"s1": "8 8"}, terms={"rules": {"insurance": False, "peek": False}})
    house.shuffle().decide("split").play_out()
    game, [payout] = house.referee.view(), house.referee.result
    assert offline.choose(house.proof(), house.evidence()) == PERSONAL

    [story] = offline.each(".owed")
    assert story.startswith("You bet 100 and split eights; the dealer")
    assert story.endswith(f"you are owed {payout['returned']}.")
    assert offline.each(".game .pile bdi") == ["s1", "s1", "dealer"]
    assert offline.each(".game .total") == [str(hand["total"]) for hand in game["hands"]]
    assert len(offline.cards()) == len(house.referee.turned)
    assert offline.each(".money td")[1:] == ["100", "200", str(payout["returned"])]
    assert offline.each(".decisions strong") == [each["choice"] for each in game["decisions"]]
    assert set(offline.each(".decisions .pill")) == {"signed by the player"}

    offline.tab.click("#working > details > summary")
    offline.tab.wait_for_selector(".swaps")
    shuffled = offline.cards(".swaps")
    assert (len(shuffled), shuffled[0]) == (312, offline.cards()[0])


def test_a_changed_pay_table_and_a_timeout_are_in_plain_sight(offline):
    house = House("video_poker", terms={"rules": {"pays": {"full_house": 6}}}).shuffle().time_out().close()
    assert offline.choose(house.proof(), house.evidence()) != PERSONAL
    assert offline.each(".changes td") == ["full house pays", "6", "9"]
    assert offline.each(".decisions .pill") == ["timed out"]
    assert "full house pays 6, not 9" in offline.outcome()
    assert "still needs" not in offline.outcome()


def test_the_players_hand_in_baccarat_is_not_yours(offline):
    house = House("baccarat", seats={"player": "lucky"}).shuffle().close()
    assert offline.choose(house.proof(), house.evidence("player")) == PERSONAL
    assert (offline.each(".pile mark"), offline.each(".money mark")) == ([], ["you"])


def test_an_unused_seed_shows_the_cards_that_it_would_have_given(offline):
    void = House("video_poker").void(reason="no seed")
    played = House("video_poker").shuffle().decide("hold:11111").close()
    offline.choose(played.proof())
    would_have_had = offline.cards()[:5]
    assert offline.choose(void.proof(), void.evidence()) == "Void: your seed went unused"
    assert offline.cards() == would_have_had
    assert len(would_have_had) == 5


def test_typed_choices_are_held_against_the_game(offline):
    house = House("hilo", seats={"s1": "lucky"}).shuffle().decide("cash_out").close()
    kept = house.evidence(decisions=[], receipts=house.receipts[:2])
    assert offline.choose(house.proof(), kept) != PERSONAL
    assert offline.each(".decisions .pill") == ["the operator's word"]
    assert offline.enter({"The choices you made": "then cash out"}) == PERSONAL
    assert offline.enter({"The choices you made": "higher"}).startswith("Failed")
    assert offline.results()["my_decisions"] == "fail"
