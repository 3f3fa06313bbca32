// The table: a deal's piles, and what is left in its deck.

import { counted } from "../package/words.js";
import { pilesView } from "../shared/cards.js";
import { el, foreignText } from "../shared/dom.js";

export function tableView(verdict, { deal, evidence }) {
  // The deal's own map keeps the order of arrival, where an object would put a pile named "7" first.
  const piles = [...deal.piles.keys()].map((name) => [
    [foreignText(name), name === evidence.seat && el("mark", "you")],
    verdict.piles[name],
  ]);
  const inPiles = Object.values(verdict.piles).flat().length;
  return [
    el("h2", "The cards"),
    pilesView(piles, verdict.summary),
    el("p.hint", `${counted(deal.size - inPiles, "card")} left in the deck. #0 is the first card drawn.`),
  ];
}
