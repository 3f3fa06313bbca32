// Video poker (jacks or better): five cards, one draw, and a pay table.

import { Referee, rankOf, shownHand, within } from "./referee.js";

/** @import { Play } from "./referee.js" */

const [ACE, JACK] = [1, 11];
const TEN_TO_ACE = "1,10,11,12,13";
const KEEP_ALL = "hold:11111";
const HOLDS = Array.from({ length: 32 }, (_, bits) => `hold:${bits.toString(2).padStart(5, "0")}`);
const CLASSES_WITH_AN_ARTICLE = ["royal flush", "straight flush", "full house", "flush", "straight"];

/** @param {number} usual */
const pays = (usual) => within(usual, 0, 5000);

/**
 * @param {string} choice
 * @param {number} index
 */
const keeps = (choice, index) => choice["hold:".length + index] === "1";

/** The first class of the pay table that five cards fit, or null. @param {string[]} faces */
export function classOf(faces) {
  const ranks = faces.map(rankOf).sort((a, b) => a - b);
  /** The ranks held exactly so many times. @param {number} times */
  const held = (times) =>
    [...new Set(ranks)].filter((rank) => ranks.filter((r) => r === rank).length === times);
  const pairs = held(2);
  const flush = faces.every((face) => face[1] === faces[0][1]);
  const aceHigh = ranks.join() === TEN_TO_ACE;
  const straight = aceHigh || (held(1).length === 5 && ranks[4] - ranks[0] === 4);

  if (flush && aceHigh) return "royal_flush";
  if (flush && straight) return "straight_flush";
  if (held(4).length === 1) return "four_of_a_kind";
  if (held(3).length === 1 && pairs.length === 1) return "full_house";
  if (flush) return "flush";
  if (straight) return "straight";
  if (held(3).length === 1) return "three_of_a_kind";
  if (pairs.length === 2) return "two_pair";
  if (pairs.some((rank) => rank === ACE || rank >= JACK)) return "jacks_or_better";
  return null;
}

/** @extends {Referee<{pays: Record<string, number>}>} */
export class VideoPoker extends Referee {
  static rules = {
    pays: {
      entries: {
        royal_flush: pays(800),
        straight_flush: pays(50),
        four_of_a_kind: pays(25),
        full_house: pays(9),
        flush: pays(6),
        straight: pays(4),
        three_of_a_kind: pays(3),
        two_pair: pays(2),
        jacks_or_better: pays(1),
      },
    },
  };
  static payingRules = ["pays"];

  /** @type {string[]} */
  #dealt = [];
  /** @type {string[]} */
  #hand = [];

  /** @returns {Play} */
  *play() {
    const [seat] = this.seats;
    this.#dealt = Array.from({ length: 5 }, () => this.turnUp(seat));
    this.#hand = this.#dealt;
    const choice = yield { seat, choices: HOLDS, default: KEEP_ALL };
    this.#hand = this.#dealt.map((face, index) => (keeps(choice, index) ? face : this.turnUp(seat)));
    const made = classOf(this.#hand);
    const staked = this.betOf(seat);
    return [{ seat, staked, returned: made === null ? 0 : staked * this.rules.pays[made] }];
  }

  get #className() {
    return classOf(this.#hand)?.replaceAll("_", " ") ?? null;
  }

  hands() {
    const [pile] = this.seats;
    const notes = this.#className === null ? [] : [this.#className];
    const hand = { pile, faces: this.#hand, notes, stake: this.betOf(pile) };
    if (this.result === null) return [shownHand({ ...hand, active: true })];
    return [
      shownHand({ pile, faces: this.#dealt, notes: ["dealt"] }),
      shownHand({ ...hand, returned: this.result[0].returned }),
    ];
  }

  /** @param {string} seat */
  phrases(seat) {
    return this.choicesOf(seat).map((choice) => {
      if (choice === KEEP_ALL) return "kept all five";
      const kept = this.#dealt.filter((_, index) => keeps(choice, index));
      return kept.length === 0 ? "drew five new cards" : `kept ${kept.join(" ")}`;
    });
  }

  outcome() {
    const made = this.#className ?? "nothing";
    return `the hand made ${CLASSES_WITH_AN_ARTICLE.includes(made) ? "a " : ""}${made}`;
  }
}
