// Searching deals and entries, a page at a time.

import { el, foreignText } from "../shared/dom.js";
import { readableTime } from "../shared/report.js";
import { statusOf } from "./deal.js";
import { address, awaited, dealLink, download, field, go, joined, onSubmit, table } from "./dom.js";
import { ENTRY_TYPES, entryTable } from "./entry.js";
import { PERIOD, chosen, filterForm } from "./filters.js";
import { get, send } from "./server.js";
import { counted } from "./words.js";

const PAGE_SIZES = ["25", "100", "1000"];
const SHARED_FILTERS = { ...PERIOD, limit: { title: "Rows a page", choices: PAGE_SIZES } };
const DEAL_FILTERS = {
  player: { title: "Player" },
  reference: { title: "Reference" },
  account: { title: "Account" },
  table: { title: "Table" },
  status: { title: "Status", choices: ["", "committed", "dealing", "closed", "void"] },
  reason: { title: "Void's reason" },
  server_seed_hash: { title: "Server seed's hash", isHex: true },
  ...SHARED_FILTERS,
};
const ENTRY_FILTERS = {
  deal: { title: "Deal's id", isHex: true },
  type: { title: "Type", choices: ["", ...ENTRY_TYPES] },
  by: { title: "By account" },
  ...SHARED_FILTERS,
};
const PLAYERS_LISTED = 3;

function playersOf({ players }, sought) {
  const ids = [...new Set(players.map(({ player }) => player))].sort(
    (a, b) => (b === sought) - (a === sought),
  );
  const more = ids.length - PLAYERS_LISTED;
  return [joined(ids.slice(0, PLAYERS_LISTED).map(foreignText)), more > 0 && el("small", ` +${more}`)];
}

function dealTable(deals, { player }) {
  const columns = {
    Deal: ({ id }) => dealLink(id),
    "Created (UTC)": ({ created }) => el("span.unbroken", readableTime(created)),
    Account: ({ account }) => foreignText(account),
    Table: (deal) =>
      deal.table !== null && el("span", foreignText(deal.table), el("small", ` #${deal.number}`)),
    Players: (deal) => deal.players.length > 0 && el("span", playersOf(deal, player)),
    Reference: ({ reference }) => reference !== null && foreignText(reference),
    Cards: ({ drawn }) => drawn,
    Status: statusOf,
  };
  return table("table.records", "Deals", columns, deals);
}

function exportForm(page, { limit, ...filters }) {
  const form = el(
    "form.actions",
    el("p.error", { role: "alert" }),
    el("button.quiet", "Download all as CSV"),
  );
  return onSubmit(form, async () => {
    const file = await send(`v1/audit/${page}?${new URLSearchParams({ ...filters, format: "csv" })}`);
    // An export that fails midway can say so only in its last line, which then has no end.
    if ((await file.slice(-1).text()) !== "\n") throw new Error("The export was cut short. Try again.");
    download(file, `fairdeal-${page}.csv`);
  });
}

/** The address keeps every cursor so far, because the API pages only forwards. */
function pager(page, values, cursors, next) {
  const turn = (title, trail) => {
    const query = [...Object.entries(values), ...trail.map((cursor) => ["cursor", cursor])];
    return el("a.button.quiet", { href: address(page, query) }, title);
  };
  return el(
    "div.actions",
    cursors.length > 0 && turn("Previous page", cursors.slice(0, -1)),
    next !== null && turn("Next page", [...cursors, next]),
  );
}

function searchPage(query, { page, noun, order, filters, tableOf }) {
  const [values, cursors] = [chosen(filters, query), query.getAll("cursor")];
  const results = awaited(async () => {
    const wanted = { limit: PAGE_SIZES[0], ...values, cursor: cursors.at(-1) ?? "" };
    const { items, next } = await get(`v1/audit/${page}`, wanted);
    if (items.length === 0) {
      const hint = "Each filter must match exactly, capitals and spaces too.";
      return el("section.panel.empty", el("h2", `No ${noun} matches`), el("p.hint", hint));
    }
    const isWhole = cursors.length === 0 && next === null;
    const title = isWhole ? counted(items.length, noun, page) : `Page ${cursors.length + 1}`;
    return el(
      "section.panel",
      el("div.heading", el("h2", title, " ", el("small", order)), exportForm(page, values)),
      tableOf(items, values),
      !isWhole && pager(page, values, cursors, next),
    );
  });
  return [filterForm(page, filters, values), results];
}

function openForm() {
  const id = el("input", { required: "", autocomplete: "off", spellcheck: false });
  const form = el(
    "form.actions.opener",
    field("Open a deal by its id or link", id),
    el("button.quiet", "Open"),
    el("p.error", { role: "alert" }),
  );
  return onSubmit(form, async () => {
    const [found] = /\b[0-9a-f]{32}\b/.exec(id.value.toLowerCase()) ?? [];
    if (!found) throw new Error("A deal's id is 32 characters, each 0 to 9 or a to f.");
    go("deal", { id: found });
  });
}

export function dealsPage(query) {
  const kind = { page: "deals", noun: "deal", order: "newest first" };
  return [openForm(), searchPage(query, { ...kind, filters: DEAL_FILTERS, tableOf: dealTable })];
}

export function entriesPage(query) {
  const kind = { page: "entries", noun: "entry", order: "in log order" };
  return searchPage(query, { ...kind, filters: ENTRY_FILTERS, tableOf: entryTable });
}
