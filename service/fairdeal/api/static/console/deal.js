// One deal: its verdict, worked out in this browser, its cards, its record and its steps.

import { Unsupported, verify } from "../../fairdeal.js";
import { cardsView } from "./cards.js";
import {
  awaited,
  badge,
  banner,
  download,
  el,
  facts,
  field,
  fold,
  label,
  link,
  onSubmit,
  panel,
} from "./dom.js";
import { receiptFold, tellingOf } from "./entry.js";
import { get, parsed, send } from "./server.js";
import { counted, readableTime, visible } from "./words.js";

const STATUS_TONES = { committed: "plain", dealing: "plain", closed: "good", void: "caution" };
const VERDICTS = {
  verified: [
    "good",
    "The record holds",
    "Every step is signed, and every card shown follows from the proof.",
  ],
  void: [
    "caution",
    "Void: this deal was called off",
    "Its record holds, but no proof can show why it ended.",
  ],
  pending: ["plain", "Pending: this deal has not ended", "Its record holds so far."],
};
// The other three checks need a player's own evidence.
const CHECKS = {
  signatures: "Signatures",
  key: "Signed by a published key",
  chain: "Order of steps",
  rules: "Rules of dealing",
  client_seeds: "The players' seeds",
  server_seed: "The operator's seed",
  cards: "The cards",
  log: "In the log",
};
const RESULTS = { pass: ["good", "Passed"], fail: ["bad", "Failed"], skipped: ["none", "Not checked"] };
const FIRST_STEPS = 40;

export function statusOf({ status, reason, drawn, plan_undrawn: undrawn, abandoned_rounds: abandoned }) {
  const notes = [
    reason !== null && label(reason),
    status === "closed" && (drawn === 0 ? "no card drawn" : undrawn > 0 && "plan unfinished"),
    abandoned > 0 && counted(abandoned, "abandoned round"),
  ];
  return el(
    "span.status",
    el(`span.pill.${STATUS_TONES[status]}`, status),
    notes.filter(Boolean).map((note) => el("small", note)),
  );
}

/** The proof's verdict, under the keys that the server publishes; null if this browser cannot verify. */
async function ownVerdict(file, keys) {
  try {
    return await verify(await file.arrayBuffer(), { keys: keys.map(({ key }) => key) });
  } catch (error) {
    if (error instanceof Unsupported) return null;
    throw error;
  }
}

function verdictBanner(verdict, { id, own, stored, file, isDisclosed }) {
  const failure = verdict.checks.find(({ result }) => result === "fail");
  const [tone, headline, meaning] = failure
    ? ["bad", "Failed: this deal's proof does not hold", visible(failure.detail)]
    : stored.stored_deck_matches === false
      ? [
          "bad",
          "Failed: the saved deck is not the one dealt",
          "The proof holds, but the database's copy of the deck differs.",
        ]
      : VERDICTS[verdict.verdict];
  const checker = own
    ? "Checked in this browser, with the keys that this server publishes."
    : "This is the server's own verdict: to check a proof itself, a browser needs HTTPS and Ed25519.";
  const save = () => download(file, `fairdeal-${isDisclosed ? "disclosed" : "proof"}-${id}.json`);
  return banner(
    tone,
    headline,
    el("p", meaning),
    el("p.hint", checker, " Only a player's own evidence can show that it is the deal they played."),
    isDisclosed &&
      el("p", el("strong", "The seed is disclosed, on this page and in its download. The log says so.")),
    el(
      "div.actions",
      el("button", { click: save }, isDisclosed ? "Download the proof, with its seed" : "Download the proof"),
      el("a", { href: `verify?deal=${id}`, target: "_blank", rel: "noopener" }, "Check a player's evidence"),
    ),
  );
}

function deckOf({ cards, copies }, presets) {
  const preset = presets.find(({ faces }) => JSON.stringify(faces) === JSON.stringify(cards));
  const kind = preset ? preset.name : el("mark", "no known preset");
  return [`${counted(cards.length * copies, "card")}: `, copies > 1 && `${copies} × `, kind];
}

function recordView(id, terms, { item, verdict, decks }) {
  const search = (query, text) => link("deals", query, label(text));
  const seated = ({ seat, player }) => el("li", search({ player }, player), el("small", " at ", label(seat)));
  return panel(
    "The record",
    facts([
      ["Deal", link("entries", { deal: id }, el("code", id))],
      item && ["Status", statusOf(item)],
      ["Account", search({ account: terms.by }, terms.by)],
      terms.table !== null && [
        "Table",
        [search({ account: terms.by, table: terms.table }, terms.table), `, deal number ${terms.number}`],
      ],
      item?.reference && ["Reference", search({ reference: item.reference }, item.reference)],
      item?.players.length > 0 && ["Players", el("ul", item.players.map(seated))],
      ["Deck", deckOf(terms.deck, decks)],
      ["Reveals", terms.reveal === "seed" ? "The whole deck, at the end" : "Card by card"],
      verdict.verdict === "pending" && ["Expires", `${readableTime(terms.expires)} UTC`],
      ["Seed's hash", el("code", terms.server_seed_hash)],
    ]),
  );
}

function checksView({ checks }, { stored_deck_matches: matches }) {
  const view = (title, result, detail) => {
    const [tone, word] = RESULTS[result];
    const told = el("div", el("h3", title, " ", el("small", word)), detail && el("p.hint", visible(detail)));
    return el("li", badge(tone), told);
  };
  return panel(
    "The checks",
    el(
      "ul.checks",
      checks
        .filter(({ name }) => name in CHECKS)
        // A pass of `key` would speak of a key "that you pinned", and these came from the server.
        .map(({ name, result, detail }) =>
          view(CHECKS[name], result, (name !== "key" || result !== "pass") && detail),
        ),
      matches !== null &&
        view("The saved deck", matches ? "pass" : "fail", "The server compared it with the replay."),
    ),
  );
}

function timelineView(receipts, { verdict, summary }) {
  const step = (receipt) => {
    const { entry } = receipt;
    const [title, ...telling] = tellingOf(entry);
    const abandoned = summary?.abandoned.includes(entry.step) && el("mark", "abandoned");
    const when = el("small", `${readableTime(entry.time)} UTC, by `, label(entry.by));
    const told = el(
      "div",
      el("h3", title, " ", abandoned, " ", when),
      el("p", telling),
      receiptFold(receipt),
    );
    return el("li", el("span.step", entry.step), told);
  };
  const steps = (some) => el("ol.timeline", some.map(step));
  const rest = receipts.slice(FIRST_STEPS);
  return panel(
    ["What happened ", verdict === "failed" && el("small", "as the proof tells it; not verified")],
    steps(receipts.slice(0, FIRST_STEPS)),
    rest.length > 0 && fold(counted(rest.length, "more step"), () => steps(rest)),
  );
}

function disclosureForm(id, show) {
  const reason = el("input", { required: "", autocomplete: "off" });
  const warning =
    "This shows you every card, folded hands too. The log will keep your account and your reason for ever, so name a case, not a person.";
  const form = el(
    "form.panel",
    el("h2", "Disclose the seed"),
    el("p.hint", warning),
    el("div.actions", field("Reason", reason), el("button.quiet", "Disclose, and log it")),
    el("p.error", { role: "alert" }),
  );
  return onSubmit(form, async () =>
    show(await send(`v1/audit/deals/${id}/disclose`, { body: { reason: reason.value.trim() } })),
  );
}

async function dealView(id, file, isDisclosed = false) {
  const proof = await parsed(file);
  const terms = proof.receipts[0].entry;
  const [{ keys }, { decks }, stored, { items }] = await Promise.all([
    get("v1/keys"),
    get("v1/decks"),
    get(`v1/deals/${id}/verify`),
    get("v1/audit/deals", { server_seed_hash: terms.server_seed_hash }),
  ]);
  const own = await ownVerdict(file, keys);
  const verdict = own ?? (isDisclosed ? await send("v1/verify", { body: proof }).then(parsed) : stored);
  if (verdict.deal !== id) throw new Error(`The server sent the proof of another deal, ${verdict.deal}.`);
  const item = items.find((each) => each.id === id);
  const canDisclose = terms.reveal === "cards" && verdict.verdict !== "pending" && !isDisclosed;
  function showDisclosed(disclosed) {
    view.replaceChildren(awaited(() => dealView(id, disclosed, true)));
    view.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  const view = el(
    "div.stack",
    { tabindex: -1 },
    verdictBanner(verdict, { id, own, stored, file, isDisclosed }),
    el(
      "div.columns",
      el(
        "div.stack",
        verdict.verdict !== "failed" && cardsView(verdict, item?.players ?? [], decks),
        canDisclose && disclosureForm(id, showDisclosed),
        timelineView(proof.receipts, verdict),
      ),
      el("div.stack", recordView(id, terms, { item, verdict, decks }), checksView(verdict, stored)),
    ),
  );
  return view;
}

export function dealPage(query) {
  const id = query.get("id");
  return awaited(async () => {
    if (!/^[0-9a-f]{32}$/.test(id)) throw new Error("This address holds no whole id of a deal.");
    return dealView(id, await send(`v1/deals/${id}/proof`));
  });
}
