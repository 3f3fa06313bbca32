// The visitor's hands, kept in their browser: the one in play, and every one that has ended.

import { OPERATOR_KEY } from "./hand.js";

/** @import { Bet, Ending } from "./hand.js" */
/** @typedef {{ time: number, bet: Bet, ending?: Ending }} Kept */
/** @typedef {Required<Kept>} Ended */

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

// Each run of the demo has a new key, and so starts with no history.
const opening = indexedDB.open(`casino ${OPERATOR_KEY}`);
opening.onupgradeneeded = () => opening.result.createObjectStore("hands", { keyPath: "bet.id" });
const database = settled(opening);

/** Resolves once the hand is written. @param {Kept} hand */
export async function keep(hand) {
  const transaction = (await database).transaction("hands", "readwrite");
  transaction.objectStore("hands").put(hand);
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

/** Oldest first. @returns {Promise<Kept[]>} */
export async function keptHands() {
  const hands = await settled((await database).transaction("hands").objectStore("hands").getAll());
  return hands.sort((a, b) => a.time - b.time);
}

/** Oldest first, from every tab. @returns {Promise<Ended[]>} */
export async function endedHands() {
  return (await keptHands()).flatMap(({ ending, ...hand }) => (ending ? [{ ...hand, ending }] : []));
}
