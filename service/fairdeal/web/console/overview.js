// The report: how much was dealt, how much was walked away from, and who stands out.

import { banner, el, fold, foreignText } from "../shared/dom.js";
import { shareChart, volumeChart, volumeLegend } from "./charts.js";
import { awaited, joined, link, panel, table } from "./dom.js";
import { PERIOD, chosen, filterForm } from "./filters.js";
import { reconciliation } from "./log.js";
import { get } from "./server.js";
import { DAY, counted, dayOf, number, percent } from "./words.js";

// The report's cost grows with its period, so the whole history has to be asked for, as `since=all`.
const USUAL_DAYS = 30;
const ALL = "all";
const FILTERS = { account: { title: "Account" }, ...PERIOD, since: { ...PERIOD.since, ifEmpty: ALL } };
const MEASURES = {
  void: "Void",
  with_abandoned_round: "Round abandoned",
  closed_undrawn: "No card drawn",
  closed_plan_unfinished: "Plan unfinished",
};
const FIRST_ROWS = 10;

/** A link to the deals of an account, a table or a day. */
function groupLink({ account, table: name, day }, filters) {
  if (day) return link("deals", { ...filters, since: day, until: day }, el("span.unbroken", day));
  if (name === undefined) return link("deals", { ...filters, account }, foreignText(account));
  const title =
    name === null ? "No table" : link("deals", { ...filters, account, table: name }, foreignText(name));
  return el("span", title, " ", el("small", foreignText(account)));
}

function tiles(totals, filters) {
  const tile = (title, count, note) =>
    el("li.panel", el("h2", title), el("strong", number(count)), el("small", note));
  const share = (count) => `${percent(count / totals.committed)} of deals`;
  const deals = (title, status) => link("deals", { ...filters, status }, title);
  return el(
    "ul.tiles",
    tile(deals("Deals", ""), totals.committed, "committed in the log"),
    tile(deals("Closed", "closed"), totals.closed, share(totals.closed)),
    tile(deals("Void", "void"), totals.void, share(totals.void)),
    tile("Live", totals.live, "not yet ended"),
  );
}

function outliers(report, filters) {
  const { totals } = report;
  const comparison = (group, measure) => {
    const elsewhere = (totals[measure] - group[measure]) / (totals.committed - group.committed);
    const here = percent(group[measure] / group.committed);
    return `${MEASURES[measure].toLowerCase()} in ${here} of ${counted(group.committed, "deal")}, against ${percent(elsewhere)} elsewhere`;
  };
  const lines = Object.entries({
    Account: report.by_account,
    Table: report.by_table,
    Day: report.by_day,
  }).flatMap(([kind, groups]) =>
    groups
      .filter((group) => group.outliers.length > 0)
      .map((group) => {
        const findings = joined(group.outliers.map((measure) => comparison(group, measure)));
        return el("li", `${kind} `, groupLink(group, filters), ": ", findings, ".");
      }),
  );
  if (lines.length === 0) return banner("good", "tick", "No account, table or day stands out");
  const rest = lines.slice(FIRST_ROWS);
  return banner(
    "caution",
    "alert",
    counted(lines.length, "outlier"),
    el("ul.outliers", lines.slice(0, FIRST_ROWS)),
    rest.length > 0 && fold(`${number(rest.length)} more`, () => el("ul.outliers", rest)),
    el(
      "p.hint",
      "Over twice the rate of the rest, and more than chance explains. It is a reason to look, and no proof.",
    ),
  );
}

function abandonment({ totals, by_day: days }, filters) {
  const figure = ([measure, title]) =>
    el(
      "figure",
      el("figcaption", el("strong", title), " ", el("small", counted(totals[measure], "deal"))),
      shareChart(title, measure, days, filters),
    );
  return panel(
    ["Abandonment ", el("small", "as a share of each day's deals; ▼ marks an outlier")],
    el("div.figures", Object.entries(MEASURES).map(figure)),
  );
}

function shortTable(title, columns, items) {
  const some = (rows) => table("table.numbers", title, columns, rows);
  const rest = items.slice(FIRST_ROWS);
  return panel(
    title,
    some(items.slice(0, FIRST_ROWS)),
    rest.length > 0 && fold(`${number(rest.length)} more`, () => some(rest)),
  );
}

function groupTable(kind, groups, filters) {
  const cell = (measure) => (group) => {
    const figures = [number(group[measure]), " ", el("small", percent(group[measure] / group.committed))];
    return group.outliers.includes(measure) ? [el("mark", "outlier"), " ", figures] : figures;
  };
  const columns = {
    [kind]: (group) => groupLink(group, filters),
    Deals: ({ committed }) => number(committed),
    ...Object.fromEntries(Object.entries(MEASURES).map(([measure, title]) => [title, cell(measure)])),
  };
  return shortTable(`By ${kind.toLowerCase()}`, columns, groups);
}

function reasonTable(totals, filters) {
  const columns = {
    Reason: ([reason]) => link("deals", { ...filters, reason }, foreignText(reason)),
    Deals: ([, count]) => [number(count), " ", el("small", percent(count / totals.void))],
  };
  const reasons = Object.entries(totals.voids_by_reason).sort(([, a], [, b]) => b - a);
  return reasons.length > 0 && shortTable("Voids by reason", columns, reasons);
}

function reportView(report, filters) {
  const { totals, by_day: days, groups_left_out: leftOut } = report;
  const alarm = !report.reconciles && reconciliation(report);
  if (days.length === 0)
    return [alarm, el("section.panel.empty", el("h2", "No deals to report on in this period"))];
  const heading = el("div.heading", el("h2", "Volume ", el("small", "deals a day, in UTC")), volumeLegend());
  return [
    alarm,
    tiles(totals, filters),
    outliers(report, filters),
    el("section.panel", heading, volumeChart(days, filters)),
    abandonment(report, filters),
    groupTable("Table", report.by_table, filters),
    groupTable("Account", report.by_account, filters),
    leftOut > 0 &&
      el("p.hint", `Left out: ${counted(leftOut, "more table or account", "more tables or accounts")}.`),
    reasonTable(totals, filters),
    groupTable("Day", days.toReversed(), filters),
  ];
}

const startOfLast = (days) => dayOf(Date.now() - (days - 1) * DAY);

export function overviewPage(query) {
  const filters = chosen(FILTERS, query);
  if (filters.since === ALL) delete filters.since;
  else if (!filters.until) filters.since ??= startOfLast(USUAL_DAYS);
  const period = (title, since) => link("overview", { ...filters, since, until: "" }, title);
  const lately = (days) => period(`${days} days`, startOfLast(days));
  return [
    filterForm("overview", FILTERS, filters, [7, USUAL_DAYS].map(lately), period("All time", ALL)),
    awaited(async () => reportView(await get("v1/audit/report", filters), filters)),
  ];
}
