// How a verdict's checks and a deal's steps are named and laid out.

import { counted, visible } from "../package/words.js";
import { badge, el, fold } from "./dom.js";

export const HEADLINES = {
  void: "Void: this deal was called off",
  pending: "Pending: this deal has not ended",
};
export const CHECK_TITLES = {
  signatures: "Signatures",
  key: "The operator's key",
  chain: "Order of steps",
  rules: "Rules of dealing",
  client_seeds: "The players' seeds",
  decisions: "The decisions",
  server_seed: "The operator's seed",
  cards: "The cards",
  game: "The game",
  log: "The public log",
  my_receipt: "Your receipt",
  my_seed: "Your seed",
  my_decisions: "Your choices",
  my_cards: "Your cards",
};
export const RESULTS = {
  pass: ["tick", "Passed"],
  fail: ["cross", "Failed"],
  skipped: ["dash", "Not checked"],
};
export const STEP_TITLES = {
  commit: "Locked in",
  shuffle: "Shuffled",
  draw: "Dealt",
  move: "Moved",
  show: "Shown",
  round: "New round",
  decide: "Decided",
  close: "Closed",
  void: "Called off",
};
const SYMBOLS = {
  slip: "question",
  pending: "clock",
  good: "tick",
  plain: "equals",
  caution: "alert",
  bad: "cross",
};
const FIRST_STEPS = 40;

export const readableTime = (time) => `${time.slice(0, 10)} ${time.slice(11, 19)}`;

export const symbolOf = ({ code, tone }) => SYMBOLS[code] ?? SYMBOLS[tone];

/** A verdict's cautions or notes, or false if there are none. */
export function noteList(selector, notes) {
  const items = notes.map(({ text }) => el("li", text));
  return items.length > 0 && el(selector, items);
}

export function checkView({ name, result, title = CHECK_TITLES[name] }, ...body) {
  const [symbol, word] = RESULTS[result];
  const heading = el("h3", title, " ", el("span.result", word));
  return el(`li.${result}`, { "data-check": name }, badge(symbol), el("div", heading, body));
}

export function receiptFold({ entry, key, signature }) {
  const lines = () => JSON.stringify({ entry, key, signature }, null, 2).split("\n");
  return fold("Receipt", () => el("pre", lines().map(visible).join("\n")));
}

/** `tell` gives an entry's {telling}, and may add a {byline} to follow its time. */
export function stepsView(receipts, { verdict, rounds }, tell) {
  function stepView(receipt) {
    const { type, step, time } = receipt.entry;
    const { telling, byline } = tell(receipt.entry);
    const isAbandoned = rounds.some((round) => round.step === step && round.abandoned);
    const when = el("small", `${readableTime(time)} UTC`, byline);
    const heading = el("h3", STEP_TITLES[type], " ", isAbandoned && [el("mark", "abandoned"), " "], when);
    return el("li", el("span.step", step), el("div", heading, el("p", telling), receiptFold(receipt)));
  }
  const list = (some) => el("ol.timeline", some.map(stepView));
  const rest = receipts.slice(FIRST_STEPS);
  return el(
    "section.panel",
    el("h2", "What happened ", verdict === "failed" && el("small", "as this proof tells it; not verified")),
    list(receipts.slice(0, FIRST_STEPS)),
    rest.length > 0 && fold(counted(rest.length, "more step"), () => list(rest)),
  );
}
