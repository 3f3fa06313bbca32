// The table: what is printed on it for each game, and the hands that lie there.

import { cardView, nameOf } from "./cards.js";
import { figure, fill, find, make, signed } from "./dom.js";
import { SEAT } from "./hand.js";

/** @import { Game, Hand } from "fairdeal" */

/**
 * What each table promises. These are the service's default rules, and the player refuses any others.
 * `places` are the piles from top to bottom, with how many card outlines each shows before the deal.
 * @type {Record<string, { title: string, motto: string, terms: string, places: Record<string, number> }>}
 */
export const TABLES = {
  blackjack: {
    title: "Blackjack",
    motto: "Blackjack pays 3 to 2",
    terms: "Dealer stands on all 17s · Insurance pays 2 to 1",
    places: { dealer: 2, [SEAT]: 2 },
  },
  baccarat: {
    title: "Baccarat",
    motto: "Nearest to nine wins",
    terms: "Banker pays 19 to 20 · Tie pays 8 to 1",
    places: { player: 2, banker: 2 },
  },
  video_poker: { title: "Video poker", motto: "", terms: "", places: { [SEAT]: 5 } },
  hilo: {
    title: "Hi-lo",
    motto: "Higher or lower?",
    terms: "Aces are low · A level card loses",
    places: { [SEAT]: 1 },
  },
};
const PAY_TABLE = {
  "royal flush": 800,
  "straight flush": 50,
  "four of a kind": 25,
  "full house": 9,
  flush: 6,
  straight: 4,
  "three of a kind": 3,
  "two pair": 2,
  "jacks or better": 1,
};

/** The cards that are already down, so that only new ones fly in. @type {Set<string>} */
let dealt = new Set();

/** @param {string} name */
export function clearTable(name) {
  dealt = new Set();
  const outline = () => make("span.card.outline");
  const places = Object.entries(TABLES[name].places).map(([pile, count]) =>
    make(
      "div.hand",
      { "data-pile": pile },
      make("div.cards", {}, Array.from({ length: count }, outline)),
      make("p.label", {}, titleOf(pile)),
    ),
  );
  lay(name, places, []);
}

/** Resolves when the last card has landed. @param {Pick<Game, "name" | "hands">} game */
export async function showHands({ name, hands }) {
  const shown = name === "video_poker" ? hands.slice(-1) : hands;
  lay(name, shown.map(handView), shown[0]?.notes ?? []);
  find("#commentary").textContent = shown.map(spoken).join(" ");
  const fresh = [...find("#felt").querySelectorAll(".fresh")].map(
    (card) => /** @type {HTMLElement} */ (card),
  );
  // The cards go round the hands, as a dealer gives them.
  fresh.sort((a, b) => Number(a.dataset.place) - Number(b.dataset.place));
  fresh.forEach((card, order) => {
    card.style.setProperty("--order", `${order}`);
  });
  find("#felt").style.setProperty("--cards", `${fresh.length}`);
  await Promise.allSettled(fresh.flatMap((card) => card.getAnimations()).map(({ finished }) => finished));
}

/** @param {{ staked: number, returned: number }} payout */
export function showPayout({ staked, returned }) {
  const won = returned - staked;
  if (won === 0) stamp("level", staked === 0 ? "No bet" : "You break even");
  else stamp(won > 0 ? "won" : "lost", won > 0 ? "You win" : "House wins", signed(won));
}

/** Points out a card that the house planted. @param {string} face */
export function ringCard(face) {
  find(`#felt .card[aria-label="${nameOf(face)}"]`)?.classList.add("planted");
}

/** @type {(kind: string, words: string, more?: string) => void} */
export function stamp(kind, words, more) {
  find("#felt .middle").append(make(`p.stamp.${kind}`, {}, words, more && make("strong", {}, more)));
}

/** @type {(name: string, hands: Element[], notes: string[]) => void} */
function lay(name, hands, notes) {
  const isDealers = (/** @type {Element} */ hand) => hand.matches("[data-pile=dealer]");
  find("#felt").dataset.game = name;
  fill(
    find("#felt"),
    hands.some(isDealers) && make("div.row", {}, hands.filter(isDealers)),
    make("div.middle", {}, name === "video_poker" ? payTableView(notes) : printView(name)),
    make(
      "div.row",
      {},
      hands.filter((hand) => !isDealers(hand)),
    ),
  );
}

/** @param {string} name */
function printView(name) {
  const { motto, terms } = TABLES[name];
  /** @type {(kind: string, y: number, words: string) => Element[]} */
  const arc = (kind, y, words) => [
    make("path", { id: kind, d: `M0 ${y}Q300 ${y + 90} 600 ${y}`, fill: "none" }),
    make(`text.${kind}`, {}, make("textPath", { href: `#${kind}`, startOffset: "50%" }, words)),
  ];
  const label = { role: "img", "aria-label": `${motto}. ${terms}.` };
  return make(
    "svg.print",
    { viewBox: "0 0 600 90", ...label },
    arc("motto", 0, motto),
    arc("terms", 32, terms),
  );
}

/** @param {string[]} notes */
function payTableView(notes) {
  const rows = Object.entries(PAY_TABLE).map(([hand, pays]) =>
    make(notes.includes(hand) ? "li.made" : "li", {}, hand, make("strong", {}, `${pays}`)),
  );
  return make("ul.pays", { "aria-label": "What each hand returns for one chip" }, rows);
}

const titleOf = (/** @type {string} */ pile) =>
  pile === SEAT ? "You" : pile[0].toUpperCase() + pile.slice(1);

/** @param {Hand} hand */
function spoken({ pile, faces, total, notes }) {
  return `${titleOf(pile)}: ${[...faces.map(nameOf), total ?? [], notes].flat().join(", ")}.`;
}

/** @type {(hand: Hand, index: number, all: Hand[]) => Element} */
function handView({ pile, faces, total, notes, stake, active }, index, all) {
  const cards = faces.map((face, place) => {
    const key = `${pile} ${pile === SEAT ? index : ""} ${place} ${face}`;
    const card = cardView(face);
    card.classList.toggle("fresh", !dealt.has(key));
    card.dataset.place = `${place}`;
    dealt.add(key);
    return card;
  });
  const isOneOfSeveral = all.filter((hand) => hand.pile === pile).length > 1;
  const view = make(
    active && isOneOfSeveral ? "div.hand.active" : "div.hand",
    { "data-pile": pile },
    make("div.cards", {}, cards),
    make(
      "p.label",
      {},
      !isOneOfSeveral && titleOf(pile),
      total !== null && make("strong.total", {}, `${total}`),
      notes.map((note) => make("em", {}, note)),
      stake !== null && make("span.stake", { title: "Stake" }, figure(stake)),
    ),
  );
  view.style.setProperty("--count", `${faces.length}`);
  return view;
}
