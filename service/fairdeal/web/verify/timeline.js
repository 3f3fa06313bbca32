// The deal's terms, and its steps in order.

import { nameOf, presetOf } from "../package/cards.js";
import { counted, listed, quote } from "../package/words.js";
import { cardView } from "../shared/cards.js";
import { el, factList, fold, foreignText } from "../shared/dom.js";
import { stepsView } from "../shared/report.js";

const seatsOf = ({ seats }) => listed(seats.map(({ seat }) => quote(seat)));
const portions = (moves) =>
  listed(
    moves.map(({ to, count }) => `${count} to ${quote(to)}`),
    24,
  );
const planOf = ({ plan }) => (plan.length > 0 ? ` The plan: ${portions(plan)}.` : "");

const TELLINGS = {
  commit: (entry) => `The operator committed to its seed, for ${seatsOf(entry)}.${planOf(entry)}`,
  shuffle: ({ seeds }) => `With ${listed(seeds.map(quote), 4)}.`,
  draw: ({ moves }) => `${portions(moves)}.`,
  move: ({ positions, to }) => `${listed(positions.map((position) => `#${position}`))} to ${quote(to)}.`,
  show: ({ cards }) => `${listed(cards.map(({ position, face }) => `#${position} as ${nameOf(face)}`))}.`,
  round: (entry) =>
    `For ${seatsOf(entry)}.${entry.take_back.length > 0 ? ` Takes back ${listed(entry.take_back.map(quote))}.` : ""}${planOf(entry)}`,
  close: ({ server_seed: seed }) =>
    seed ? "The server seed was revealed." : "Cards that were not shown stay secret.",
  void: ({ reason }) => `The reason given: ${quote(reason)}.`,
};

export function timelineView(verdict, { proof }) {
  return stepsView(proof.receipts, verdict, (entry) => {
    const round = verdict.rounds.find(({ step }) => step === entry.step);
    return { telling: [TELLINGS[entry.type](entry), round && ` Pool: ${counted(round.pool, "card")}.`] };
  });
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
          fold("Its faces", () => el("div.cards.small", deck.cards.map(cardView))),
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
