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
    if (!(timeOf(filters.since) > Date.parse(day))) query.since = day;
    if (!(timeOf(filters.until) < Date.parse(`${day}T24:00Z`))) query.until = day;
  }
  return query;
}

/**
 * A bound that has an hour, in milliseconds, or else NaN. It is in UTC unless it names a zone.
 * @param {string} [bound]
 */
function timeOf(bound = "") {
  const pattern = /^(\d{4})-?(\d\d)-?(\d\d)[T ](\d\d):?(\d\d)?:?([\d.]+)? *(?:([+-]?)(\d\d):?(\d\d)?)?/i;
  const found = pattern.exec(bound.trim());
  if (found === null) return Number.NaN;
  const [year, month, day, hours, minutes, seconds, , zoneHours, zoneMinutes] = found
    .slice(1)
    .map((part) => Number(part ?? 0));
  const zone = (found[7] === "-" ? -1 : 1) * (60 * zoneHours + zoneMinutes);
  return Date.UTC(year, month - 1, day, hours, minutes - zone, 0, 1000 * seconds);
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
