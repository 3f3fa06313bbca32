// A deal's piles, drawn as cards.

import { el, label } from "./dom.js";
import { counted, visible } from "./words.js";

// U+FE0E keeps a phone from turning a suit into an emoji.
const SUITS = { h: "♥\ufe0e", s: "♠\ufe0e", c: "♣\ufe0e", d: "♦\ufe0e" };

function cardView(face, names) {
  if (face === null) return el("span.card.back", { role: "img", "aria-label": "Face down" });
  const name = names.get(face) ?? visible(face);
  const named = { role: "img", "aria-label": name, title: name };
  const [, rank, suit] = /^([A2-9TJQK])([hscd])$/.exec(face) ?? [];
  if (!rank) return el("span.card.custom", named, label(name));
  return el(
    "hd".includes(suit) ? "span.card.red" : "span.card",
    named,
    el("span.rank", rank === "T" ? "10" : rank),
    el("span.suit", SUITS[suit]),
  );
}

/** `players` say who had each seat, and `decks` what each face is called. */
export function cardsView({ piles, summary, rounds }, players, decks) {
  const names = new Map(decks.flatMap((deck) => deck.faces.map((face, at) => [face, deck.long_names[at]])));
  const captioned = ({ position, face }) =>
    el("li", cardView(face, names), `#${position}`, summary.moved.includes(position) && el("mark", "moved"));
  const pileView = ([name, cards]) =>
    el(
      "div.pile",
      el(
        "h3",
        label(name),
        players.filter(({ seat }) => seat === name).map(({ player }) => [" ", el("small", label(player))]),
      ),
      el("ol.cards", cards.map(captioned)),
    );
  const views = Object.entries(piles)
    .sort(([, a], [, b]) => a[0].position - b[0].position)
    .map(pileView);
  const takenBack = rounds.flatMap((round) => round.taken_back).length;
  return el(
    "section.felt",
    el("h2", "The cards ", views.length > 0 && el("small", "#0 was drawn first")),
    views.length > 0 ? el("div.piles", views) : el("p", "No card lies in any pile."),
    takenBack > 0 && el("p.hint", `Not shown: ${counted(takenBack, "card")} taken back by a later round.`),
  );
}
