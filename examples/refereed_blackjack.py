"""A hand of blackjack that the service referees: the backend's side and the player's, together.

    python -m examples.refereed_blackjack URL --key VERIFIER_KEY --hands 5

The `Player` stands for code on the player's own device. It is sent only `deal.for_player()`.
"""

from fairdeal import Verdict
from fairdeal.client import Deal, Dealer, Player

from .command import report, run


def play(dealer: Dealer, keys: list[str]) -> tuple[Deal, Verdict]:
    player = Player(keys)
    deal = dealer.create(game="blackjack", bets=100)
    deal = dealer.shuffle(deal, player.release(deal.for_player(), game="blackjack", bets=100))
    game = player.follow(deal.for_player())
    while turn := game["turn"]:
        wants_a_card = "hit" in turn["choices"] and game["hands"][0]["total"] < 17
        deal = dealer.decide(deal, player.decide("hit" if wants_a_card else turn["default"]))
        game = player.follow(deal.for_player())
    return deal, player.verify(dealer.proof(deal))


def main(dealer: Dealer, keys: list[str], hands: int) -> None:
    """Play refereed blackjack, hitting below 17."""
    for _ in range(hands):
        deal, verdict = play(dealer, keys)
        print(f"{report('player', verdict)}: {verdict['play']['story'][0]['text']}\n{deal.verify_url}")


if __name__ == "__main__":
    run(main, "hands")
