// The player's side of one deal: offer a seed's hash, check the signed terms, and only then give up the seed.

import { DECKS } from "./cards.js";
import { hashOfSeed, randomHex } from "./crypto.js";
import { Refused } from "./errors.js";
import { readEvidence, receiptsIn } from "./evidence.js";
import { canonical, readJson } from "./json.js";
import { presetPlan } from "./plans.js";
import { PROOF_FORMAT, readProof } from "./proof.js";
import { inquire, verify } from "./verify.js";
import { quote } from "./words.js";

const SEED_BYTES = 32;
const DEFAULT_TERMS = {
  deck: "standard",
  copies: 1,
  reveal: "seed",
  table: null,
  number: null,
  plan: [],
  take_back: [],
};

function refuseUnless(condition, reason) {
  if (!condition) throw new Refused(reason);
}

export class Player {
  #keys;
  #seat;
  /** The seed that is still secret, with its hash. */
  #offered = null;
  /** The seeds given up, by the step that opened their round. */
  #spent = new Map();
  #receipts = [];
  #saw = [];
  #lastTurn = Promise.resolve();

  constructor({ keys, seat = "player" } = {}) {
    if (!Array.isArray(keys) || keys.length === 0)
      throw new TypeError("A player needs keys: the operator's, pinned beforehand.");
    ({ keys: this.#keys, seat: this.#seat } = readEvidence({ keys, seat }));
  }

  offer() {
    return this.#inTurn(async () => {
      const seed = randomHex(SEED_BYTES);
      this.#offered = { seed, hash: await hashOfSeed(seed) };
      return this.#offered.hash;
    });
  }

  release(receipts, terms = {}) {
    return this.#inTurn(async () => {
      const { deal, proof } = await this.#checkHistory(receipts);
      const { round } = deal;
      refuseUnless(deal.ending === null && round.seeds === null, "No round is waiting for a seed.");
      checkTerms(deal.terms, proof.receipts[round.step].entry, terms);
      if (!this.#spent.has(round.step)) this.#spent.set(round.step, this.#spendSeed(round));
      this.#receipts = proof.receipts;
      return this.#spent.get(round.step);
    });
  }

  saw(pile, faces, round = [...this.#spent.keys()].at(-1)) {
    if (round === undefined) throw new TypeError("No round has been played yet.");
    this.#saw.push(...readEvidence({ saw: [{ pile, faces, round }] }).saw);
  }

  get evidence() {
    const seeds = [...this.#spent.values()];
    return structuredClone({
      keys: this.#keys,
      receipts: this.#receipts,
      seeds,
      seat: this.#seat,
      saw: this.#saw,
    });
  }

  verify(proof) {
    return this.#inTurn(() => verify(proof, this.evidence));
  }

  /** One thing at a time, so that two calls cannot both find the same seed unspent. */
  #inTurn(action) {
    const result = this.#lastTurn.then(action);
    this.#lastTurn = result.catch(() => {});
    return result;
  }

  /** Every step so far: those already kept, and then `input`, which may repeat them but not differ. */
  async #checkHistory(input) {
    const given = readJson(input);
    const fresh = receiptsIn(given);
    const isProof = given?.format !== undefined;
    const receipts = [...this.#receipts.slice(0, fresh[0]?.entry?.step), ...fresh];
    const proof = readProof(
      isProof ? given : { format: PROOF_FORMAT, receipts, openings: [], server_seed: null, log: null },
    );
    // Bare receipts carry no openings, so the cards shown so far wait for the final proof.
    const inquiry = await inquire(proof, this.evidence, { without: isProof ? [] : ["cards", "my_cards"] });
    if (inquiry.failure) throw new Refused(inquiry.failure.message);
    return inquiry;
  }

  #spendSeed({ seats }) {
    const mine = seats.find(({ seat }) => seat === this.#seat);
    refuseUnless(mine, `The round has no seat ${quote(this.#seat)}.`);
    if (mine.seed_hash === null && this.#offered === null) return randomHex(SEED_BYTES);
    refuseUnless(this.#offered, "No unspent seed is on offer: each round needs a new offer().");
    refuseUnless(
      mine.seed_hash === this.#offered.hash,
      `The seat ${quote(this.#seat)} does not have the hash that you offered.`,
    );
    const { seed } = this.#offered;
    this.#offered = null;
    return seed;
  }
}

function checkTerms(commit, opener, terms) {
  const stated = Object.fromEntries(Object.entries(terms).filter(([, value]) => value !== undefined));
  const unknown = Object.keys(stated).find((name) => !Object.hasOwn(DEFAULT_TERMS, name));
  if (unknown !== undefined) throw new TypeError(`${quote(unknown)} is not one of a round's terms.`);
  const agreed = { ...DEFAULT_TERMS, ...stated };
  agreed.deck = facesOfDeck(agreed.deck);
  agreed.plan = movesOfPlan(agreed.plan, opener.seats);

  const { deck, reveal, table, number } = commit;
  const signed = {
    deck: deck.cards,
    copies: deck.copies,
    reveal,
    table,
    number,
    plan: opener.plan,
    take_back: opener.take_back ?? [],
  };
  for (const [name, value] of Object.entries(signed)) {
    const found = canonical(value);
    refuseUnless(
      found === canonical(agreed[name]),
      `The receipt's ${name} is not what was agreed: it is ${quote(found)}.`,
    );
  }
}

function facesOfDeck(deck) {
  if (typeof deck !== "string") return deck;
  if (!DECKS.has(deck)) throw new TypeError(`There is no preset deck ${quote(deck)}.`);
  return DECKS.get(deck);
}

function movesOfPlan(plan, seats) {
  if (typeof plan !== "string") return plan;
  const moves = presetPlan(
    plan,
    seats.map(({ seat }) => seat),
  );
  if (moves === undefined) throw new TypeError(`There is no preset plan ${quote(plan)}.`);
  return moves;
}
