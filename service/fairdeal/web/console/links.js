// From a figure of the report to exactly the deals that it counts.

import { el, foreignText } from "../shared/dom.js";
import { link } from "./dom.js";

/**
 * @typedef {Record<string, string>} Query
 * @typedef {{ account?: string, table?: string | null, day?: string, game?: string, unit?: string | null }} Names
 */

/**
 * The search for a group's deals.
 * @param {Names} group
 * @param {Query} filters  those of the report
 * @returns {Query}
 */
export function queryOf({ account, table, day, game, unit }, filters) {
  /** @type {Query} */
  const query = { ...filters, period: "committed" };
  if (account !== undefined) query.account = account;
  if (table === null) query.no_table = "true";
  else if (table !== undefined) query.table = table;
  if (game !== undefined)
    Object.assign(query, { game, status: "closed" }, unit ? { unit } : { no_unit: "true" });
  if (day !== undefined) {
    // The report's first or last day may be only part of one, and then its own bound stays.
    if (!filters.since?.startsWith(`${day}T`)) query.since = day;
    if (!filters.until?.startsWith(`${day}T`)) query.until = day;
  }
  return query;
}

/**
 * The report's filters, with any bound that falls within a day spelt as the server read it, in UTC.
 * @param {Query} filters
 * @param {{ since: string | null, until: string | null }} report
 */
export function withExactBounds(filters, { since, until }) {
  const withinDay = Object.entries({ since, until }).filter(
    ([, time]) => time?.endsWith("T00:00:00.000Z") === false,
  );
  return { ...filters, ...Object.fromEntries(withinDay) };
}

/**
 * The filter for the deals that one of the report's counts has counted.
 * @param {string} measure
 * @returns {Query}
 */
export const filterOf = (measure) => (measure === "void" ? { status: "void" } : { flag: measure });

/**
 * A figure that leads to its deals, unless it has none.
 * @param {number} count
 * @param {Query} query
 * @param {unknown} text
 */
export const figureLink = (count, query, text) => (count > 0 ? link("deals", query, text) : text);

/**
 * The name of an account, a table or a day, which leads to its deals.
 * @param {Names} group
 * @param {Query} filters
 */
export function groupLink(group, filters) {
  const { account, table, day } = group;
  const query = queryOf(group, filters);
  if (day !== undefined) return link("deals", query, el("span.unbroken", day));
  if (table === undefined) return link("deals", query, foreignText(account));
  const name = link("deals", query, table === null ? "No table" : foreignText(table));
  return el("span", name, " ", el("small", foreignText(account)));
}
