// Blackjack. The numbered steps are those of the protocol's rules.

import { demand } from "../errors.js";
import { Referee, either, rankOf, shownHand, within } from "./referee.js";

/** @import { Turn } from "../fairdeal.js" */
/** @import { Play } from "./referee.js" */

/**
 * @typedef {object} Rules
 * @property {boolean} hit_soft_17
 * @property {boolean} resplit_aces
 * @property {boolean} hit_split_aces
 * @property {boolean} surrender
 * @property {boolean} double_after_split
 * @property {boolean} insurance
 * @property {boolean} peek
 * @property {keyof typeof WINNINGS_OF_A_BLACKJACK} blackjack_pays
 * @property {keyof typeof TOTALS_THAT_DOUBLE} double
 * @property {number} max_hands
 */

const DEALER = "dealer";
const WINNINGS_OF_A_BLACKJACK = { "3:2": [3, 2], "6:5": [6, 5], "1:1": [1, 1] };
const TOTALS_THAT_DOUBLE = { any: [2, 21], "9-11": [9, 11], "10-11": [10, 11] };
const PAIRS = "aces twos threes fours fives sixes sevens eights nines tens".split(" ");
const PHRASES = new Map([
  ["insure", "took insurance"],
  ["hit", "hit"],
  ["double", "doubled"],
  ["surrender", "surrendered"],
]);

/** @param {string} face */
const worth = (face) => Math.min(rankOf(face), 10);

class Hand {
  fromSplit = false;
  doubled = false;
  surrendered = false;

  /**
   * @param {string} pile
   * @param {number} stake
   * @param {string[]} faces
   */
  constructor(pile, stake, faces) {
    this.pile = pile;
    this.stake = stake;
    this.faces = faces;
  }

  get #hardTotal() {
    return this.faces.reduce((sum, face) => sum + worth(face), 0);
  }

  get isSoft() {
    return this.#hardTotal <= 11 && this.faces.some((face) => worth(face) === 1);
  }

  get total() {
    return this.#hardTotal + (this.isSoft ? 10 : 0);
  }

  get isBust() {
    return this.total > 21;
  }

  get isBlackjack() {
    return this.total === 21 && this.faces.length === 2 && !this.fromSplit;
  }

  get isSplitAce() {
    return this.fromSplit && worth(this.faces[0]) === 1;
  }
}

/** @extends {Referee<Rules>} */
export class Blackjack extends Referee {
  static rules = {
    hit_soft_17: either(false, true),
    resplit_aces: either(false, true),
    hit_split_aces: either(false, true),
    surrender: either(false, true),
    double_after_split: either(true, false),
    insurance: either(true, false),
    peek: either(true, false),
    blackjack_pays: either(...Object.keys(WINNINGS_OF_A_BLACKJACK)),
    double: either(...Object.keys(TOTALS_THAT_DOUBLE)),
    max_hands: within(4, 1, 4),
  };
  static payingRules = ["blackjack_pays"];
  static copies = within(6, 1, 8);
  static mostSeats = 7;

  /** The seats' hands, in the order of play. */
  #hands = this.seats.map((seat) => new Hand(seat, this.betOf(seat), []));
  #dealer = new Hand(DEALER, 0, []);
  /** @type {Hand | null} */
  #inPlay = null;

  get piles() {
    return [...this.seats, DEALER];
  }

  checkSeats() {
    demand(!this.seats.includes(DEALER), "no seat in blackjack may be named “dealer”");
    demand(this.seats.length < 2 * this.terms.copies, "blackjack needs fewer seats than twice its copies");
  }

  /** @returns {Play} */
  *play() {
    // 1. The dealer's second card stays down.
    for (const hand of [...this.#hands, this.#dealer, ...this.#hands]) this.#takeCard(hand);

    // 2.
    if (this.rules.insurance && worth(this.#dealer.faces[0]) === 1) {
      for (const hand of this.#hands) yield this.#ask(hand, ["insure", "decline"], "decline");
    }

    // 3 and 4. A split adds a hand to the list while it is being gone through.
    if (!(this.rules.peek && this.#holeMakesBlackjack())) {
      for (const hand of this.#hands) yield* this.#playHand(hand);
    }
    this.#inPlay = null;

    // 5.
    this.#takeCard(this.#dealer);
    if (this.#hands.some((hand) => !hand.isBust && !hand.surrendered && !hand.isBlackjack)) {
      while (this.#dealerHits()) this.#takeCard(this.#dealer);
    }

    // 6.
    const bets = this.#hands.map((hand) => ({
      seat: hand.pile,
      staked: hand.stake,
      returned: this.#returnOf(hand),
    }));
    const insurance = this.seats
      .filter((seat) => this.#isInsured(seat))
      .map((seat) => this.#settleInsurance(seat));
    return [...bets, ...insurance];
  }

  /**
   * @param {Hand} hand
   * @returns {Generator<Turn, void, string>}
   */
  *#playHand(hand) {
    while (!hand.doubled && !hand.surrendered) {
      if (hand.faces.length === 1 && this.hasCard(hand.pile)) this.#takeCard(hand);
      if (hand.total >= 21 || !this.hasCard(hand.pile)) return;
      const choices = this.#choicesFor(hand);
      const choice = choices.length === 1 ? "stand" : yield this.#ask(hand, choices, "stand");
      if (choice === "stand") return;
      if (choice === "hit") this.#takeCard(hand);
      if (choice === "double") this.#double(hand);
      if (choice === "split") this.#split(hand);
      if (choice === "surrender") hand.surrendered = true;
    }
  }

  /** @param {Hand} hand */
  #choicesFor(hand) {
    const { rules } = this;
    const twoCards = hand.faces.length === 2;
    const [lowest, highest] = TOTALS_THAT_DOUBLE[rules.double];
    const totalDoubles = lowest <= hand.total && hand.total <= highest;
    const isPair = twoCards && worth(hand.faces[0]) === worth(hand.faces[1]);
    const roomToSplit = this.#handsOf(hand.pile).length < rules.max_hands;
    const mayHit = !hand.isSplitAce || rules.hit_split_aces;
    return namesOfTrue({
      hit: mayHit,
      stand: true,
      double: mayHit && twoCards && totalDoubles && (!hand.fromSplit || rules.double_after_split),
      split: isPair && roomToSplit && (!hand.isSplitAce || rules.resplit_aces),
      surrender: rules.surrender && twoCards && !hand.fromSplit,
    });
  }

  /** @param {Hand} hand */
  #double(hand) {
    hand.stake *= 2;
    hand.doubled = true;
    this.#takeCard(hand);
  }

  /** @param {Hand} hand */
  #split(hand) {
    const next = new Hand(hand.pile, hand.stake, hand.faces.splice(1));
    hand.fromSplit = true;
    next.fromSplit = true;
    this.#hands.splice(this.#hands.indexOf(hand) + 1, 0, next);
  }

  #holeMakesBlackjack() {
    const hole = this.peek(DEALER);
    return hole !== null && new Hand(DEALER, 0, [...this.#dealer.faces, hole]).isBlackjack;
  }

  #dealerHits() {
    const { total, isSoft } = this.#dealer;
    return total < 17 || (total === 17 && isSoft && this.rules.hit_soft_17);
  }

  /** @param {Hand} hand */
  #returnOf(hand) {
    const { stake } = hand;
    const dealer = this.#dealer;
    if (dealer.isBlackjack) return hand.isBlackjack ? stake : 0;
    if (hand.isBlackjack) {
      const [wins, per] = WINNINGS_OF_A_BLACKJACK[this.rules.blackjack_pays];
      return stake + Math.floor((stake * wins) / per);
    }
    if (hand.surrendered) return Math.floor(stake / 2);
    if (hand.isBust) return 0;
    if (dealer.isBust || dealer.total < hand.total) return 2 * stake;
    return dealer.total === hand.total ? stake : 0;
  }

  /** @param {string} seat */
  #settleInsurance(seat) {
    const staked = this.#insuranceStake(seat);
    return { seat, staked, returned: this.#dealer.isBlackjack ? 3 * staked : 0 };
  }

  /** @param {string} seat */
  #insuranceStake(seat) {
    return Math.floor(this.betOf(seat) / 2);
  }

  /** @param {string} seat */
  #isInsured(seat) {
    return this.choicesOf(seat).includes("insure");
  }

  /** @param {string} seat */
  #handsOf(seat) {
    return this.#hands.filter(({ pile }) => pile === seat);
  }

  /** @param {Hand} hand */
  #takeCard(hand) {
    hand.faces.push(this.turnUp(hand.pile));
  }

  /**
   * @param {Hand} hand
   * @param {string[]} choices
   * @param {string} usual
   */
  #ask(hand, choices, usual) {
    this.#inPlay = hand;
    return { seat: hand.pile, choices, default: usual };
  }

  hands() {
    const dealer = this.#dealer;
    const hole = dealer.faces.length === 1 ? [null] : [];
    const seats = this.#hands.map((hand) =>
      shownHand({
        pile: hand.pile,
        faces: hand.faces,
        total: hand.total,
        notes: this.#notesOn(hand),
        stake: hand.stake,
        returned: this.result === null ? null : this.#returnOf(hand),
        active: hand === this.#inPlay,
      }),
    );
    const faces = [...dealer.faces, ...hole];
    return [...seats, shownHand({ pile: DEALER, faces, total: dealer.total, notes: this.#notesOn(dealer) })];
  }

  /** @param {Hand} hand */
  #notesOn(hand) {
    return namesOfTrue({
      soft: hand.isSoft && !hand.isBlackjack,
      blackjack: hand.isBlackjack,
      doubled: hand.doubled,
      surrendered: hand.surrendered,
      bust: hand.isBust,
      insured: this.#isInsured(hand.pile) && hand === this.#handsOf(hand.pile)[0],
    });
  }

  extraStakes() {
    const { seat = "", choices = [] } = this.turn ?? {};
    const stakes = { insure: this.#insuranceStake(seat), double: this.betOf(seat), split: this.betOf(seat) };
    return Object.fromEntries(Object.entries(stakes).filter(([choice]) => choices.includes(choice)));
  }

  /** @param {string} seat */
  phrases(seat) {
    const hands = this.#handsOf(seat);
    const choices = this.choicesOf(seat);
    const split = `split ${PAIRS[worth(hands[0].faces[0]) - 1]}`;
    const done = choices.flatMap((choice) => (choice === "split" ? split : (PHRASES.get(choice) ?? [])));
    const tookCards = choices.some((choice) => ["hit", "double", "split"].includes(choice));
    const endings = namesOfTrue({
      "had blackjack": hands[0].isBlackjack,
      bust: hands.every((hand) => hand.isBust),
      stood: choices.includes("stand") && !tookCards,
    });
    return [...new Set(done), ...endings.slice(0, 1)];
  }

  outcome() {
    if (this.#dealer.isBlackjack) return "the dealer had blackjack";
    return this.#dealer.isBust ? "the dealer bust" : `the dealer had ${this.#dealer.total}`;
  }
}

/** @param {Record<string, boolean>} conditions */
function namesOfTrue(conditions) {
  return Object.keys(conditions).filter((name) => conditions[name]);
}
