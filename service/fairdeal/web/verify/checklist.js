// Each check, with what it means.

import { el } from "../shared/dom.js";
import { RESULTS, checkView } from "../shared/report.js";

const MEANINGS = {
  signatures: "Nothing was edited after it was signed.",
  key: "The signer is the operator you know, not an impostor.",
  chain: "No step was slipped in, left out or swapped.",
  rules: "Cards left from the top only, and went where the plan said.",
  client_seeds: "No seed that was promised in advance was changed later.",
  server_seed: "The operator kept to the secret that it picked first.",
  cards: "Doing the shuffle again gives the same cards.",
  log: "The deal is on the operator's permanent record.",
  my_receipt: "This is the deal that you were promised.",
  my_seed: "Your seed was not dropped, or swapped for another.",
  my_cards: "The game showed you the real cards.",
};

function explained(check) {
  const meaning = MEANINGS[check.name];
  // Only a check that passed may state its meaning as a fact.
  const claim = check.result === "pass" ? meaning : `Would show: ${meaning}`;
  return checkView(check, el("p", claim), el("p.hint", check.detail));
}

export function checklistView({ checks }) {
  const tally = Object.entries(RESULTS)
    .map(([result, [, word]]) => [
      checks.filter((check) => check.result === result).length,
      word.toLowerCase(),
    ])
    .filter(([count]) => count > 0)
    .map((pair) => pair.join(" "));
  return el(
    "section.panel",
    el("h2", "The checks ", el("small", tally.join(", "))),
    el("ol.checks", checks.map(explained)),
  );
}
