// Many hands in one file: a list or JSON Lines, in which each item is a proof or {"proof", "player"}.

import { NotJson, Unreadable } from "./errors.js";
import { joinStated, keysIn, readStated, statedIn } from "./evidence-forms.js";
import { asEvidence } from "./evidence.js";
import { readJson, textOf } from "./json.js";
import { asProof } from "./proof.js";
import { isObject } from "./shape.js";
import { Summariser } from "./summary.js";
import { verdictOf } from "./verdict/verdict.js";
import { inquire, policyIn } from "./verify.js";

/** @import { HistoryOptions, HistoryReport } from "./fairdeal.js" */
/** @typedef {{proof: any, player: any, error?: Unreadable}} Item A hand, not yet checked, or a line's error. */

const MOST_HANDS = 10_000;
const LINE = /\S[^\r\n]*/g;

/**
 * The verdict on each hand, and their summary.
 * @param {unknown} file
 * @param {unknown} player Evidence for them all, such as pinned keys.
 * @param {HistoryOptions} options
 * @returns {Promise<HistoryReport>}
 */
export async function verifyHistory(file, player = {}, options = {}) {
  return verifyItems(readItems(file).items, player, options);
}

/**
 * @param {Item[]} items
 * @param {unknown} player
 * @param {HistoryOptions} options
 * @returns {Promise<HistoryReport>}
 */
export async function verifyItems(items, player = {}, options = {}) {
  const common = readStated(player);
  asEvidence(common);
  const policy = await policyIn(options);
  const summariser = new Summariser();
  const results = [];
  for (const [index, item] of items.entries()) {
    try {
      if (item.error) throw item.error;
      const inquiry = await inquire(asProof(item.proof), joinStated(common, statedIn(item.player)), {
        policy,
      });
      const verdict = verdictOf(inquiry);
      summariser.add(inquiry, verdict);
      results.push({ item: index + 1, ...verdict });
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      summariser.addUnreadable();
      results.push({ item: index + 1, error: error.message });
    }
    await options.onProgress?.(index + 1, items.length);
  }
  return { results, summary: summariser.summary() };
}

/**
 * The hands in a file, which may also be one proof or one {"proof", "player"}. Throws Unreadable.
 * @param {unknown} file
 * @returns {{items: Item[], isHistory: boolean}}
 */
export function readItems(file) {
  let value;
  try {
    value = readJson(file);
  } catch (error) {
    if (!(error instanceof NotJson)) throw error;
    if (keysIn(file).length > 0) {
      throw new Unreadable("This is a key, not a proof. Pin it, and give the deal's proof beside it.");
    }
    const items = jsonLines(textOf(file));
    if (!items.some(({ proof }) => isObject(proof) && "format" in proof)) throw error;
    return history(items);
  }
  if (!Array.isArray(value)) return { items: [itemOf(value)], isHistory: false };
  if (value.length === 0) throw new Unreadable("This is an empty list, not a proof.");
  return history(value.slice(0, MOST_HANDS + 1).map(itemOf));
}

/** @param {Item[]} items */
function history(items) {
  if (items.length > MOST_HANDS) throw new Unreadable("A history has at most 10,000 hands. Split the file.");
  return { items, isHistory: true };
}

/** @param {string} text */
function jsonLines(text) {
  const items = [];
  for (const [line] of text.matchAll(LINE)) {
    if (items.length > MOST_HANDS) break;
    try {
      items.push(itemOf(readJson(line)));
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      items.push({ proof: null, player: null, error });
    }
  }
  return items;
}

/** @param {any} value @returns {Item} */
function itemOf(value) {
  const isPair = isObject(value) && "proof" in value && !("format" in value);
  return isPair ? { proof: value.proof, player: value.player ?? null } : { proof: value, player: null };
}
