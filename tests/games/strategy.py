"""How a sensible player chooses, from a game's view."""

# Basic strategy for the default rules, as the dealer's cards against which to act. An ace is 11.
SPLIT = {2: range(2, 8), 3: range(2, 8), 4: (5, 6), 6: range(2, 7), 7: range(2, 8), 8: range(2, 12)}
SPLIT |= {9: (2, 3, 4, 5, 6, 8, 9), 11: range(2, 12)}
DOUBLE_HARD = {9: range(3, 7), 10: range(2, 10), 11: range(2, 11)}
DOUBLE_SOFT = {13: (5, 6), 14: (5, 6), 15: (4, 5, 6), 16: (4, 5, 6), 17: range(3, 7), 18: range(3, 7)}
STAND_HARD = {12: (4, 5, 6)} | dict.fromkeys(range(13, 17), range(2, 7))
STAND_HARD |= dict.fromkeys(range(17, 21), range(2, 12))
STAND_SOFT = {18: range(2, 9), 19: range(2, 12), 20: range(2, 12)}


def basic_strategy(hands, choices):
    hand = next(hand for hand in hands if hand["active"])
    up, total, is_soft = hands[-1]["total"], hand["total"], "soft" in hand["notes"]
    if "decline" in choices:
        return "decline"
    if "split" in choices and up in SPLIT.get(11 if is_soft else total // 2, ()):
        return "split"
    if "double" in choices and up in (DOUBLE_SOFT if is_soft else DOUBLE_HARD).get(total, ()):
        return "double"
    return "stand" if up in (STAND_SOFT if is_soft else STAND_HARD).get(total, ()) else "hit"


def sensible_choice(game):
    choices, faces = game["turn"]["choices"], game["hands"][0]["faces"]
    if game["name"] == "blackjack":
        return basic_strategy(game["hands"], choices)
    ranks = [face[0] for face in faces]
    if game["name"] == "video_poker":
        return "hold:" + "".join("1" if ranks.count(rank) > 1 or rank in "JQKA" else "0" for rank in ranks)
    if len(faces) > 2:
        return "cash_out"
    return "higher" if ranks[-1] in "A234567" else "lower"
