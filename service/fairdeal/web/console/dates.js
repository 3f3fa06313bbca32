// A calendar beside a field for a time. The field stays text, so that an hour and a zone can still be typed.

import { el, glyph } from "../shared/dom.js";

const CALENDAR = "M4.5 6.5h15v13h-15zM4.5 11h15M8.5 3.5v4M15.5 3.5v4";

/**
 * @param {HTMLLabelElement} label  holds the text field
 * @param {string} title  names the button
 */
export function withDatePicker(label, title) {
  const text = /** @type {HTMLInputElement} */ (label.control);
  // The date field lies unseen over the button, because some phones open a calendar only at a touch.
  const date = el("input", { type: "date", tabindex: -1, "aria-hidden": "true" });
  function open() {
    date.value = /^\d{4}-\d\d-\d\d/.exec(text.value)?.[0] ?? "";
    date.showPicker();
  }
  date.addEventListener("click", open);
  date.addEventListener("change", () => {
    text.value = date.value;
    text.focus();
  });
  const button = el(
    "button.quiet",
    { type: "button", "aria-label": title, click: open },
    glyph("icon", CALENDAR),
  );
  return el("div.dated", label, button, date);
}
