// Asking the visitor for a decision, by touch or by keyboard.

import { fill, find, make } from "./dom.js";

/** @import { Game } from "fairdeal" */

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
export async function askChoice({ name, turn }) {
  const choice = await new Promise((choose) => {
    const buttons = (turn?.choices ?? []).filter((each) => each in BUTTONS);
    const button = (/** @type {string} */ each) => buttonFor(...BUTTONS[each], () => choose(each));
    offer(name === "video_poker" ? [drawButton(choose)] : buttons.map(button));
  });
  for (const button of document.querySelectorAll("#choices button, button.hold"))
    button.setAttribute("disabled", "");
  return choice;
}

/** Puts these buttons in place of the bet. @param {Element[]} buttons */
export function offer(buttons) {
  fill(find("#choices"), buttons);
  find("#bet").hidden = true;
  find("#choices").hidden = false;
  find("#choices button").focus({ preventScroll: true });
}

/** @type {(label: string, key: string, click: () => void) => Element} */
export function buttonFor(label, key, click) {
  const hint = make("kbd", { "aria-hidden": "true" }, key);
  return make("button", { click, "aria-keyshortcuts": key }, label, hint);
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
