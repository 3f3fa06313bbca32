// The deal's terms, and its steps in order.

import { nameOf, presetOf } from "../cards.js";
import { counted, listed, quote, visible } from "../words.js";
import { readableTime } from "./banner.js";
import { el, factList, fold, foreignText } from "./dom.js";
import { cardView } from "./table.js";

const FIRST_STEPS = 40;

const seatsOf = ({ seats }) => listed(seats.map(({ seat }) => quote(seat)));
const portions = (moves) =>
  listed(
    moves.map(({ to, count }) => `${count} to ${quote(to)}`),
    24,
  );
const planOf = ({ plan }) => (plan.length > 0 ? ` The plan: ${portions(plan)}.` : "");

const TELLINGS = {
  commit: (entry) => [
    "Locked in",
    `The operator committed to its seed, for ${seatsOf(entry)}.${planOf(entry)}`,
  ],
  shuffle: ({ seeds }) => ["Shuffled", `With ${listed(seeds.map(quote), 4)}.`],
  draw: ({ moves }) => ["Dealt", `${portions(moves)}.`],
  move: ({ positions, to }) => [
    "Moved",
    `${listed(positions.map((position) => `#${position}`))} to ${quote(to)}.`,
  ],
  show: ({ cards }) => [
    "Shown",
    `${listed(cards.map(({ position, face }) => `#${position} as ${nameOf(face)}`))}.`,
  ],
  round: (entry) => [
    "New round",
    `For ${seatsOf(entry)}.${entry.take_back.length > 0 ? ` Takes back ${listed(entry.take_back.map(quote))}.` : ""}${planOf(entry)}`,
  ],
  close: ({ server_seed: seed }) => [
    "Closed",
    seed ? "The server seed was revealed." : "Cards that were not shown stay secret.",
  ],
  void: ({ reason }) => ["Called off", `The reason given: ${quote(reason)}.`],
};

function stepView(receipt, rounds) {
  const { entry } = receipt;
  const [title, telling] = TELLINGS[entry.type](entry);
  const round = rounds.find(({ step }) => step === entry.step);
  const signed = () => el("pre", JSON.stringify(receipt, null, 2).split("\n").map(visible).join("\n"));
  return el(
    "li",
    el("span.step", `${entry.step}`),
    el(
      "div",
      el(
        "h3",
        title,
        round?.abandoned && el("mark", "abandoned"),
        " ",
        el("small", readableTime(entry.time)),
      ),
      el("p", telling, round && ` Pool: ${counted(round.pool, "card")}.`),
      fold("details.aside", "Receipt", signed),
    ),
  );
}

export function timelineView({ verdict, rounds }, { proof }) {
  const views = (receipts) =>
    el(
      "ol.timeline",
      receipts.map((receipt) => stepView(receipt, rounds)),
    );
  const rest = proof.receipts.slice(FIRST_STEPS);
  return el(
    "section.panel",
    el("h2", "What happened ", verdict === "failed" && el("small", "as this proof tells it; not verified")),
    views(proof.receipts.slice(0, FIRST_STEPS)),
    rest.length > 0 && fold("details.aside", counted(rest.length, "more step"), () => views(rest)),
  );
}

export function termsView({ deal, proof, serverSeed }) {
  const { deck, reveal, table, number, by, server_seed_hash: hash } = deal.terms;
  const signers = new Set(proof.receipts.map(({ key }) => key.split("+", 2).join("+")));
  const copies = deck.copies > 1 ? `, in ${deck.copies} copies` : "";
  return el(
    "section.panel",
    el("h2", "The terms"),
    factList([
      [
        "Deck",
        [
          `${presetOf(deck.cards) ?? "No known preset"}: ${counted(deal.size, "card")}${copies}`,
          fold("details.aside", "Its faces", () => el("div.cards.small", deck.cards.map(cardView))),
        ],
      ],
      ["Reveals", reveal === "seed" ? "The whole deck, at the end" : "Card by card; the rest stay secret"],
      table !== null && ["Table", [foreignText(table), `, deal number ${number}`]],
      ["Dealer's account", foreignText(by)],
      ["Signed by", listed([...signers].map(quote))],
      ["Server seed's hash", el("code", hash)],
      serverSeed !== null && ["Server seed", el("code", serverSeed)],
    ]),
  );
}
