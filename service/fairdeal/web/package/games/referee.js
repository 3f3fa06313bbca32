// What every referee has: stacks of cards to turn up, and decisions to ask for.
//
// A game's `play` is a generator. It yields a Turn whenever a decision is due, is given the choice, and
// returns the outcome of each bet.

/** @import { Bet, Game, Hand, Payout, TurnedCard, Turn } from "../fairdeal.js" */

/**
 * @template [Rules=any]
 * @typedef {{game: string, rules: Rules, copies: number, bets: Bet[], unit: string | null}} Terms
 */
/** @typedef {{default: number, min: number, max: number}} Range */
/** @typedef {Range | {default: string | boolean, values: (string | boolean)[]} | {entries: RuleBook}} Rule */
/** @typedef {{[name: string]: Rule}} RuleBook */
/** @typedef {Generator<Turn, Payout[], string>} Play A seat may have several payouts, which are added up. */

/**
 * The face at a position of the shuffled deck, for a card that is being turned up or only peeked at.
 * @typedef {{turnUp(position: number): string, peek(position: number): string | null}} Deck
 */

export const CARDS_IN_A_DECK = 52;
const RANKS = "A23456789TJQK";

/** 1 for an ace, up to 13 for a king. @param {string} face */
export function rankOf(face) {
  return RANKS.indexOf(face[0]) + 1;
}

/** A rule that has one of these values. The first is its default. @param {(string | boolean)[]} values */
export function either(...values) {
  return { default: values[0], values };
}

/**
 * @param {number} usual
 * @param {number} min
 * @param {number} max
 */
export function within(usual, min, max) {
  return { default: usual, min, max };
}

/** A hand as a table shows it. @param {Partial<Hand> & Pick<Hand, "pile" | "faces">} fields @returns {Hand} */
export function shownHand({ pile, faces, ...others }) {
  return {
    pile,
    faces: [...faces],
    total: null,
    notes: [],
    stake: null,
    returned: null,
    active: false,
    ...others,
  };
}

/** @template [Rules=any] */
export class Referee {
  /** @type {RuleBook} */
  static rules = {};
  /** The rules that set what a bet pays. @type {string[]} */
  static payingRules = [];
  static copies = within(1, 1, 1);
  static mostSeats = 1;
  /** Where there is only one thing to bet on, each seat must bet on it. */
  static betsOn = ["main"];

  /** The decision that is due. @type {Turn | null} */
  turn = null;
  /** What each seat is owed, once no decision is due. @type {Payout[] | null} */
  result = null;
  /** Every card turned up so far, in order. @type {TurnedCard[]} */
  turned = [];
  /** @type {Game["decisions"]} */
  decisions = [];

  /** @type {{deck: Deck, play: Play} | null} */
  #running = null;
  /** How many cards each pile has had. @type {Map<string, number>} */
  #taken = new Map();

  /**
   * @param {Terms<Rules>} terms
   * @param {string[]} seats
   */
  constructor(terms, seats) {
    this.terms = terms;
    this.rules = terms.rules;
    this.seats = seats;
  }

  /** The piles, in the order in which the deck is dealt round them. */
  get piles() {
    return this.seats;
  }

  /** Throws a Failure if the game has more to ask of its seats than `mostSeats`, and they fall short. */
  checkSeats() {}

  /** @returns {Play} */
  play() {
    throw new TypeError("A game must say how it is played.");
  }

  /** The hands, as a table shows them. @returns {Hand[]} */
  hands() {
    throw new TypeError("A game must show its hands.");
  }

  /** How the game came out, such as "the dealer bust". @returns {string} */
  outcome() {
    throw new TypeError("A game must say how it came out.");
  }

  /** What a seat did, such as "split eights". @param {string} _seat @returns {string[]} */
  phrases(_seat) {
    return [];
  }

  /** What each choice that is due would add to the stake. @returns {Record<string, number>} */
  extraStakes() {
    return {};
  }

  /** @returns {Game["multiplier"]} */
  shownMultiplier() {
    return null;
  }

  /** Plays up to the first decision, and gives the cards turned up. @param {Deck} deck */
  start(deck) {
    this.#running = { deck, play: this.play() };
    return this.#advance("");
  }

  /**
   * Takes one of the turn's choices, plays up to the next decision, and gives the cards turned up.
   * @param {string} choice
   */
  decide(choice, timeout = false) {
    if (!this.turn?.choices.includes(choice)) throw new RangeError(`${choice} is not a choice now.`);
    this.decisions.push({ seat: this.turn.seat, choice, timeout });
    return this.#advance(choice);
  }

  /** Turns up the pile's next card, and gives its face. @param {string} pile */
  turnUp(pile) {
    const position = this.#nextPosition(pile);
    const face = this.#game.deck.turnUp(position);
    this.#taken.set(pile, (this.#taken.get(pile) ?? 0) + 1);
    this.turned.push({ position, to: pile, face });
    return face;
  }

  /** The pile's next card, which stays down. Null if the reader cannot know it. @param {string} pile */
  peek(pile) {
    return this.#game.deck.peek(this.#nextPosition(pile));
  }

  /** @param {string} pile */
  hasCard(pile) {
    return this.#nextPosition(pile) < CARDS_IN_A_DECK * this.terms.copies;
  }

  /** The amount of the seat's one bet. @param {string} seat */
  betOf(seat) {
    return this.terms.bets.find((bet) => bet.seat === seat)?.amount ?? 0;
  }

  /** @param {string} seat */
  choicesOf(seat) {
    return this.decisions.filter((decision) => decision.seat === seat).map(({ choice }) => choice);
  }

  /** The game as it stands. @returns {Game} */
  view() {
    const { game: name, rules, copies, bets, unit } = this.terms;
    const started = this.#running !== null;
    return structuredClone({
      name,
      rules: /** @type {Game["rules"]} */ (rules),
      copies,
      bets,
      unit,
      turn: this.turn,
      result: this.result,
      hands: started ? this.hands() : [],
      decisions: this.decisions,
      extra_stakes: this.turn === null ? {} : this.extraStakes(),
      multiplier: started ? this.shownMultiplier() : null,
      actions: this.seats.map((seat) => ({ seat, phrases: started ? this.phrases(seat) : [] })),
      outcome: this.result === null ? null : this.outcome(),
    });
  }

  get #game() {
    if (this.#running === null) throw new TypeError("The game has not started.");
    return this.#running;
  }

  /** Of k piles, pile j's n-th card lies at j + k·n. @param {string} pile */
  #nextPosition(pile) {
    return this.piles.indexOf(pile) + this.piles.length * (this.#taken.get(pile) ?? 0);
  }

  /** @param {string} choice */
  #advance(choice) {
    const before = this.turned.length;
    const next = this.#game.play.next(choice);
    this.turn = next.done ? null : next.value;
    if (next.done) this.result = this.seats.map((seat) => totalPayout(seat, next.value));
    return this.turned.slice(before);
  }
}

/**
 * @param {string} seat
 * @param {Payout[]} payouts
 */
function totalPayout(seat, payouts) {
  const total = { seat, staked: 0, returned: 0 };
  for (const payout of payouts.filter((each) => each.seat === seat)) {
    total.staked += payout.staked;
    total.returned += payout.returned;
  }
  return total;
}
