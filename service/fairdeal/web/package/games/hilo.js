// Hi-lo: guess whether the next card is higher or lower, for a multiplier that grows by the true odds.

import { CARDS_IN_A_DECK, Referee, rankOf, shownHand, within } from "./referee.js";

/** @import { Play } from "./referee.js" */

const CASH_OUT = "cash_out";
const [RANKS, SUITS] = [13, 4];
const WHOLE = 10_000;

/** An exact fraction, in lowest terms. */
class Fraction {
  /**
   * @param {bigint} numerator
   * @param {bigint} denominator
   */
  constructor(numerator, denominator) {
    let [divisor, rest] = [denominator, numerator];
    while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
    this.numerator = numerator / divisor;
    this.denominator = denominator / divisor;
  }

  /**
   * @param {number} over
   * @param {number} under
   */
  times(over, under = 1) {
    return new Fraction(this.numerator * BigInt(over), this.denominator * BigInt(under));
  }

  get roundedDown() {
    return Number(this.numerator / this.denominator);
  }
}

/** @extends {Referee<{edge: number, max_win: number}>} */
export class HiLo extends Referee {
  static rules = { edge: within(100, 0, 5000), max_win: within(1000, 2, 5000) };
  static payingRules = ["edge", "max_win"];
  static copies = within(1, 1, 8);

  #multiplier = new Fraction(BigInt(WHOLE - this.rules.edge), BigInt(WHOLE));
  #rightGuesses = 0;
  #lost = false;

  /** @returns {Play} */
  *play() {
    const [seat] = this.seats;
    let rank = rankOf(this.turnUp(seat));
    while (!this.#lost && this.#multiplier.roundedDown < this.rules.max_win) {
      const unseen = CARDS_IN_A_DECK * this.terms.copies - this.turned.length;
      const winners = this.#winningCards(rank);
      const guesses = Object.keys(winners).filter((guess) => winners[guess] > 0);
      if (guesses.length === 0) break;
      const choice = yield { seat, choices: [...guesses, CASH_OUT], default: CASH_OUT };
      if (choice === CASH_OUT) break;

      const next = rankOf(this.turnUp(seat));
      this.#lost = choice === "higher" ? next <= rank : next >= rank;
      this.#multiplier = this.#multiplier.times(this.#lost ? 0 : unseen, winners[choice]);
      if (!this.#lost) this.#rightGuesses++;
      rank = next;
    }
    const staked = this.#hasGuessed ? this.betOf(seat) : 0;
    return [{ seat, staked, returned: this.#cashValueOf(staked) }];
  }

  /**
   * How many unseen cards would win each guess.
   * @param {number} rank
   * @returns {Record<string, number>}
   */
  #winningCards(rank) {
    const ofEachRank = SUITS * this.terms.copies;
    const seen = this.turned.map(({ face }) => rankOf(face));
    return {
      higher: (RANKS - rank) * ofEachRank - seen.filter((other) => other > rank).length,
      lower: (rank - 1) * ofEachRank - seen.filter((other) => other < rank).length,
    };
  }

  /** @param {number} amount */
  #cashValueOf(amount) {
    const capped = this.#multiplier.roundedDown >= this.rules.max_win;
    return capped ? amount * this.rules.max_win : this.#multiplier.times(amount).roundedDown;
  }

  get #hasGuessed() {
    return this.#lost || this.#rightGuesses > 0;
  }

  get #multiplierText() {
    return (this.#cashValueOf(100) / 100).toFixed(2);
  }

  shownMultiplier() {
    const { numerator, denominator } = this.#multiplier;
    return { numerator: String(numerator), denominator: String(denominator) };
  }

  hands() {
    const [pile] = this.seats;
    const payout = this.result?.[0];
    return [
      shownHand({
        pile,
        faces: this.turned.map(({ face }) => face),
        notes: this.#lost ? [] : [`×${this.#multiplierText}`],
        stake: payout?.staked ?? this.betOf(pile),
        returned: payout?.returned ?? null,
        active: this.turn !== null,
      }),
    ];
  }

  phrases() {
    const phrases = [];
    if (this.#rightGuesses === 1) phrases.push("guessed right once");
    if (this.#rightGuesses > 1) phrases.push(`guessed right ${this.#rightGuesses} times`);
    if (this.result !== null) phrases.push(this.#lost ? "guessed wrong" : "cashed out");
    return phrases;
  }

  outcome() {
    if (this.#lost) return "the last card lost";
    return this.#hasGuessed ? `the multiplier was ${this.#multiplierText}` : "nothing was staked";
  }
}
