// What a reader should know about a deal that failed no check. A caution is a way in which the operator could have
// had a hand in the cards, or a check left undone; a remark is a limit that every deal of its kind has.

import { presetOf } from "../package/cards.js";
import { counted, listed, quote } from "../package/words.js";

const cardNumbers = (positions) => listed(positions.map((position) => `#${position}`));

export function cautionsOf({ summary, rounds, checks }, { deal, faces }) {
  const { cards } = deal.terms.deck;
  const log = checks.find(({ name }) => name === "log");
  const takenBack = rounds.flatMap((round) => round.taken_back);
  return [
    deal.ending !== null &&
      summary.drawn > 0 &&
      faces.size === 0 && [
        "No card could be checked.",
        "This proof keeps them all secret. To check your own, ask the game for your seat's proof.",
      ],
    presetOf(cards) === null && [
      "The deck is no known preset.",
      `It lists ${counted(cards.length, "face")}, ${new Set(cards).size} of them different. Make sure that it is right for your game: it is under “The terms”.`,
    ],
    summary.abandoned.length > 0 && [
      `Abandoned: ${counted(summary.abandoned.length, "round")}.`,
      `Opened at ${listed(summary.abandoned.map((step) => `step ${step}`))}, and replaced before any shuffle. A missing seed does that, but so would an operator that disliked the cards.`,
    ],
    summary.plan_undrawn > 0 && [
      "The plan is unfinished.",
      `${counted(summary.plan_undrawn, "planned card")} not dealt. That is normal if the hand ended early, or is still going on.`,
    ],
    summary.moved.length > 0 && [
      `Moved after being dealt: ${cardNumbers(summary.moved)}.`,
      "Moves are signed, but only the game's rules say whether they were right.",
    ],
    rounds.length > 1 && [
      `There are ${rounds.length} rounds, with pools of ${listed(rounds.map(({ pool }) => `${pool}`))} cards.`,
      `The shuffles are proved, but not the choice of which cards were left for each.${takenBack.length > 0 ? ` Taken back into the deck: ${cardNumbers(takenBack)}.` : ""}`,
    ],
    deal.ending !== null && log.result === "skipped" && ["The public log was not checked.", log.detail],
  ].filter(Boolean);
}

export function remarksOf({ summary }, { deal, faces, evidence }) {
  const secret = summary.drawn - faces.size;
  const unplanned = deal.drawn.filter(({ planned }) => !planned).length;
  const confirmed = new Set(evidence.saw.map(({ pile }) => pile));
  const unconfirmed = [...deal.piles].filter(
    ([pile, positions]) => !confirmed.has(pile) && [...positions].some((at) => faces.has(at)),
  );
  const preset = presetOf(deal.terms.deck.cards);
  const notThePlainDeck = preset !== null && (preset !== "standard" || deal.terms.deck.copies > 1);
  return [
    notThePlainDeck && [
      `The deck has ${counted(deal.size, "card")}: ${counted(deal.terms.deck.copies, `${preset} deck`)}.`,
      "Make sure that this is right for your game.",
    ],
    secret > 0 && [
      `Face down, and not checked: ${counted(secret, "card")}.`,
      "This proof keeps those secret.",
    ],
    unplanned > 0 && [
      `Dealt outside any plan: ${counted(unplanned, "card")}.`,
      "They came off the top, but who got them was up to the game's rules.",
    ],
    confirmed.size > 0 &&
      unconfirmed.length > 0 && [
        `You gave no cards for ${listed(unconfirmed.map(([pile]) => quote(pile)))}.`,
        "Compare those with what you saw.",
      ],
  ].filter(Boolean);
}
