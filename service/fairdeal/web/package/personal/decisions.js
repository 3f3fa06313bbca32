// Holding the choices that a player made against a game's decisions.

import { passed, skipped } from "../checks.js";
import { knownDeck, listedDeck, replayGame } from "../v2/replay.js";
import { named } from "../verdict/phrases.js";
import { counted, listed } from "../words.js";
import { ownSeats } from "./seeds.js";
import { mismatch, slip } from "./slips.js";

/** @import { Entry, Inquiry } from "../inquiry.js" */

/** A choice as people type it: `Cash out` is `cash_out`. @param {string} choice */
const folded = (choice) =>
  choice
    .trim()
    .toLowerCase()
    .replace(/[ _:-]/g, "");

/** @param {Inquiry} inquiry */
export function checkMyDecisions(inquiry) {
  const { deal, evidence } = inquiry;
  const chosen = evidence.decisions;
  if (chosen.length === 0) return skipped("No decisions of yours were given.");
  if (ownSeats(inquiry).length === 0 && deal.terms.seats.length > 1) {
    throw slip("this game has several seats; give your seed or your seat, to find your decisions");
  }
  const recorded = ownDecisions(inquiry);
  const firstTimeout = recorded.findIndex(({ timeout }) => timeout);
  const made = firstTimeout < 0 ? recorded : recorded.slice(0, firstTimeout);
  for (const [index, decision] of made.slice(0, chosen.length).entries()) {
    if (folded(chosen[index]) !== folded(decision.choice))
      throw explainOtherChoice(chosen[index], decision, inquiry);
  }
  if (chosen.length < made.length) {
    const choices = listed(made.map(({ choice }) => named(choice)));
    throw slip(
      `you gave ${counted(chosen.length, "choice")}, and the proof has ${made.length}: ${choices}. ` +
        "If you made them all, give them all; if not, one was made for you",
    );
  }
  if (chosen.length > made.length && firstTimeout < 0 && deal.ending?.type === "close") {
    throw mismatch(`you chose ${named(chosen[made.length])}, and the game closed without that choice`);
  }
  inquiry.confirmed = made;
  return passed("The proof has the choices that you made.");
}

/** The decisions of the player's seats, or of every seat if theirs is not known. @param {Inquiry} inquiry */
export function ownDecisions(inquiry) {
  const own = ownSeats(inquiry);
  return inquiry.entries.filter(
    ({ type, seat }) => type === "decide" && (own.length === 0 || own.includes(seat)),
  );
}

/** Those of the player's decisions that rest on the operator's word. @param {Inquiry} inquiry */
export function unsignedDecisions(inquiry) {
  return ownDecisions(inquiry).filter(({ timeout, signature }) => !timeout && signature === null);
}

/**
 * @param {string} choice
 * @param {Entry} decision
 * @param {Inquiry} inquiry
 */
function explainOtherChoice(choice, { step, choice: recorded }, { entries, deck }) {
  const before = entries.slice(0, step);
  const choices =
    replayGame(before, deck === null ? listedDeck(before) : knownDeck(deck)).turn?.choices ?? [];
  if (!choices.map(folded).includes(folded(choice))) {
    return slip(`${named(choice)} was not a choice at step ${step}; they were ${listed(choices)}`);
  }
  return mismatch(`you chose ${named(choice)}, but step ${step} says ${named(recorded)}`);
}
