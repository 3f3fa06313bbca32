// Each check, with what it means.

import { el, icon } from "./dom.js";

const MEANINGS = {
  signatures: ["Signatures", "Nothing was edited after it was signed."],
  key: ["The operator's key", "The signer is the operator you know, not an impostor."],
  chain: ["Order of steps", "No step was slipped in, left out or swapped."],
  rules: ["Rules of dealing", "Cards left from the top only, and went where the plan said."],
  client_seeds: ["The players' seeds", "No seed that was promised in advance was changed later."],
  server_seed: ["The operator's seed", "The operator kept to the secret that it picked first."],
  cards: ["The cards", "Doing the shuffle again gives the same cards."],
  log: ["The public log", "The deal is on the operator's permanent record."],
  my_receipt: ["Your receipt", "This is the deal that you were promised."],
  my_seed: ["Your seed", "Your seed was not dropped, or swapped for another."],
  my_cards: ["Your cards", "The game showed you the real cards."],
};
const RESULTS = { pass: ["tick", "Passed"], fail: ["cross", "Failed"], skipped: ["dash", "Not checked"] };

function checkView({ name, result, detail }) {
  const [title, meaning] = MEANINGS[name];
  const [symbol, word] = RESULTS[result];
  return el(
    `li.${result}`,
    { "data-check": name },
    el("span.badge", icon(symbol)),
    // Only a check that passed may state its meaning as a fact.
    el(
      "div",
      el("h3", title, " ", el("span.result", word)),
      el("p", result === "pass" ? meaning : `Would show: ${meaning}`),
      el("p.hint", detail),
    ),
  );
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
    el("ol.checks", checks.map(checkView)),
  );
}
