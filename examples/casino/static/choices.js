// Asking the visitor for a decision, by touch or by keyboard.

import { figure, fill, find, make } from "./dom.js";

/** @import { Game } from "fairdeal" */

const RANKS = "A23456789TJQK";

/** Each choice's name on its button, and its key. @type {Record<string, [string, string]>} */
const BUTTONS = {
  hit: ["Hit", "H"],
  stand: ["Stand", "S"],
  double: ["Double", "D"],
  split: ["Split", "P"],
  insure: ["Insure", "I"],
  decline: ["No insurance", "N"],
  higher: ["Higher", "H"],
  lower: ["Lower", "L"],
  cash_out: ["Cash out", "C"],
};

/**
 * @param {Game} game
 * @returns {Promise<string>}
 */
export async function askChoice(game) {
  const choice = await new Promise((choose) => {
    const choices = (game.turn?.choices ?? []).filter((each) => each in BUTTONS);
    const button = (/** @type {string} */ each) =>
      buttonFor(...BUTTONS[each], () => choose(each), noteOn(each, game));
    offer(game.name === "video_poker" ? [drawButton(choose)] : choices.map(button));
  });
  for (const button of document.querySelectorAll("#choices button, button.hold"))
    button.setAttribute("disabled", "");
  return choice;
}

/** What a choice costs or pays, or its chance. @type {(choice: string, game: Game) => string} */
function noteOn(choice, { extra_stakes: extraStakes, multiplier, hands, bets, decisions }) {
  if (extraStakes[choice] > 0) return `stake ${figure(extraStakes[choice])}`;
  if (multiplier === null) return "";
  if (choice === "cash_out") {
    const chips = (BigInt(bets[0].amount) * BigInt(multiplier.numerator)) / BigInt(multiplier.denominator);
    return decisions.length === 0 ? "stake back" : `${figure(Number(chips))} chips`;
  }
  const seen = hands[0].faces.map((face) => RANKS.indexOf(face?.[0] ?? ""));
  const showing = seen[seen.length - 1];
  const wins = (/** @type {number} */ rank) => (choice === "higher" ? rank > showing : rank < showing);
  const winners = 4 * [...RANKS].filter((_, rank) => wins(rank)).length - seen.filter(wins).length;
  return `${winners} in ${52 - seen.length}`;
}

/** Puts these buttons in place of the bet. @param {Element[]} buttons */
export function offer(buttons) {
  fill(find("#choices"), buttons);
  find("#bet").hidden = true;
  find("#choices").hidden = false;
  find("#choices button").focus({ preventScroll: true });
}

/** @type {(label: string, key: string, click: () => void, note?: string) => Element} */
export function buttonFor(label, key, click, note) {
  const hint = make("kbd", { "aria-hidden": "true" }, key);
  return make("button", { click, "aria-keyshortcuts": key }, label, hint, note && make("small", {}, note));
}

/** Makes each card a button that holds it, and gives the one that draws. @param {(choice: string) => void} choose */
function drawButton(choose) {
  const holds = [...document.querySelectorAll("#felt .card")].map((card, place) => {
    const key = `${place + 1}`;
    const toggle = () => hold.setAttribute("aria-pressed", `${hold.ariaPressed !== "true"}`);
    const label = { "aria-label": `Hold the ${card.ariaLabel}`, "aria-keyshortcuts": key };
    const hold = make("button.hold", { click: toggle, "aria-pressed": "false", ...label });
    card.classList.remove("fresh");
    card.replaceWith(hold);
    fill(hold, card, make("span", {}, "Hold", make("kbd", {}, key)));
    return hold;
  });
  const held = () => holds.map((hold) => (hold.ariaPressed === "true" ? 1 : 0)).join("");
  return buttonFor("Draw", "D", () => choose(`hold:${held()}`));
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !/^\w$/.test(event.key)) return;
  find(`button[aria-keyshortcuts="${event.key.toUpperCase()}"]:enabled`)?.click();
});
