// An entry of the log, in words.

import { dealLink, el, fold, joined, label, table } from "./dom.js";
import { counted, readableTime, visible } from "./words.js";

const quoted = (text) => ["“", label(text), "”"];
const seats = (entry) => joined(entry.seats.map(({ seat }) => label(seat)));
const portions = (moves) => joined(moves.map(({ to, count }) => [`${count} to `, label(to)]));
const plan = (entry) =>
  entry.plan.length > 0 &&
  `, with a plan of ${counted(
    entry.plan.reduce((sum, { count }) => sum + count, 0),
    "card",
  )}`;
const apiKey = ({ id, role, account }) => [el("code", id), `, the ${role} key of `, label(account)];
const signingKey = ({ key }) => el("code", visible(key.split("+", 2).join("+")));

const EVENTS = {
  key_created: (subject) => ["Log started", "With the key ", signingKey(subject)],
  key_rotated: (subject) => ["Key replaced", "The new key is ", signingKey(subject)],
  api_key_created: (subject) => ["API key made", apiKey(subject)],
  api_key_revoked: (subject) => ["API key revoked", apiKey(subject)],
  seed_disclosed: ({ deal, reason }) => ["Seed disclosed", "Of ", dealLink(deal), ", for ", quoted(reason)],
  erased: ({ what }) => ["Id erased", `A ${what}'s; the log does not say which`],
  recovered: ({ kept }) => ["Recovered from a backup", `With ${counted(kept, "entry", "entries")} kept`],
};

const TELLINGS = {
  commit: (entry) => ["Locked in", "For ", seats(entry), plan(entry)],
  shuffle: ({ seeds }) => ["Shuffled", "With ", joined(seeds.map(quoted))],
  draw: ({ moves }) => ["Dealt", portions(moves)],
  move: ({ positions, to }) => ["Moved", joined(positions.map((at) => `#${at}`)), " to ", label(to)],
  show: ({ cards }) => [
    "Shown",
    joined(cards.map(({ position, face }) => [`#${position} as `, label(face)])),
  ],
  round: (entry) => [
    "New round",
    ["For ", seats(entry), plan(entry)],
    entry.take_back.length > 0 && ["; takes back ", joined(entry.take_back.map(label))],
  ],
  close: ({ server_seed: seed }) => [
    "Closed",
    seed ? "The server seed is revealed" : "Cards not shown stay secret",
  ],
  void: ({ reason }) => ["Called off", "The reason given: ", quoted(reason)],
  event: ({ event, subject }) => EVENTS[event]?.(subject) ?? [visible(event)],
};

export const ENTRY_TYPES = Object.keys(TELLINGS);

/** A title, and then what happened. */
export const tellingOf = (entry) => TELLINGS[entry.type](entry);

export function receiptFold({ entry, key, signature }) {
  const lines = () => JSON.stringify({ entry, key, signature }, null, 2).split("\n");
  return fold("Receipt", () => el("pre", lines().map(visible).join("\n")));
}

export function entryTable(items) {
  const told = (item) => {
    const [title, ...telling] = tellingOf(item.entry);
    return el("div.told", el("p", el("strong", title, ". "), telling), receiptFold(item));
  };
  const columns = {
    Index: ({ id }) => id,
    "Time (UTC)": ({ entry }) => el("span.unbroken", readableTime(entry.time)),
    By: ({ entry }) => label(entry.by),
    ...(items.some(({ entry }) => entry.deal) && { Deal: ({ entry }) => entry.deal && dealLink(entry.deal) }),
    Entry: told,
  };
  return table("table.records", "Entries", columns, items);
}
