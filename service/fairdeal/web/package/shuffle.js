// From seeds to an order (protocol, sections 2 and 3).

import { fromHex, join, u32, utf8 } from "./bytes.js";
import { keyedHash, sha256 } from "./crypto.js";

const WORDS = 2 ** 32;
const WORDS_A_BLOCK = 8;

export function range(count) {
  return Array.from({ length: count }, (_, index) => index);
}

export function mixSeeds(seeds, previous = new Uint8Array(32)) {
  const framed = seeds.map(utf8).flatMap((seed) => [u32(seed.length), seed]);
  return sha256("fairdeal/v1/mix", previous, u32(seeds.length), ...framed);
}

/** The stream's words. Blocks are asked for `batch` at a time, because each call to WebCrypto is slow to return. */
async function* streamWords(key, context, batch) {
  const mac = await keyedHash(key);
  for (let first = 0; ; first += batch) {
    for (const block of await Promise.all(range(batch).map((offset) => mac(context, u32(first + offset))))) {
      const view = new DataView(block.buffer);
      yield* range(WORDS_A_BLOCK).map((word) => view.getUint32(word * 4));
    }
  }
}

/** Fisher-Yates. Gives the `order`, top first, and the `swaps` that made it from `pool`. */
async function shuffled(pool, key, context) {
  const words = streamWords(key, context, Math.ceil(pool.length / WORDS_A_BLOCK));
  const order = [...pool];
  const swaps = [];
  for (let last = order.length - 1; last > 0; last--) {
    const choices = last + 1;
    let word;
    do word = (await words.next()).value;
    while (word >= WORDS - (WORDS % choices));
    const chosen = word % choices;
    [order[last], order[chosen]] = [order[chosen], order[last]];
    swaps.push({ last, chosen, word });
  }
  return { pool, order, swaps };
}

/** A round of a `seed` deal, whose pool holds card numbers. */
export function shuffleCards(pool, serverSeed, mix) {
  return shuffled(pool, serverSeed, join("fairdeal/v1/shuffle", mix));
}

/** A round of a `cards` deal, whose pool holds slots. */
export function shuffleSlots(pool, deckRoot, mix) {
  return shuffled(pool, fromHex(deckRoot), join("fairdeal/v1/cut", mix));
}

/** The card that lies in each slot of a `cards` deal. */
export async function hideCards(size, serverSeed) {
  return (await shuffled(range(size), serverSeed, "fairdeal/v1/hide")).order;
}
