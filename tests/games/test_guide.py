"""The code in docs/refereed-games.md, run against a real service as a reader would run it."""

import re
from pathlib import Path

from fairdeal.games.referees import GameView, HandView

GUIDE = (Path(__file__).parents[2] / "docs/refereed-games.md").read_text("utf-8")
ONE_HAND, SEVERAL = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)


def test_the_hands_play_and_verify(dealer, keys, capsys):
    names = {"dealer": dealer, "keys": keys}
    exec(ONE_HAND, names)
    [payout] = names["deal"].game["result"]
    assert re.fullmatch(
        rf"Verified for you.* You bet 100.*owed {payout['returned']}\.\n", capsys.readouterr().out
    )

    exec(SEVERAL, names)
    verdict = names["players"]["s1"].verify(dealer.proof(names["deal"]))
    assert (verdict["verdict"], verdict["personal"]) == ("verified", True)
    assert verdict["game"] == names["deal"].game


def test_every_field_of_a_game_is_explained():
    assert {*GameView.__annotations__, *HandView.__annotations__} <= set(re.findall(r"`(\w+)`", GUIDE))
