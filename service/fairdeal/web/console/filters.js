// A form whose state is the page's address, so that Back, a reload and a bookmark all work.

import { el } from "../shared/dom.js";
import { withDatePicker } from "./dates.js";
import { field, go, link } from "./dom.js";

export const PERIOD = {
  since: { title: "From (UTC)", example: "2026-01-31", picker: "Pick the first day" },
  until: { title: "Until (UTC)", example: "2026-01-31 18:30", picker: "Pick the last day" },
};

/** The filters that `query` sets. */
export function chosen(filters, query) {
  return Object.fromEntries([...query].filter(([name, value]) => Object.hasOwn(filters, name) && value));
}

function control(name, { choices, names = {}, example = "" }, value = "") {
  const option = (choice) => el("option", { value: choice }, names[choice] ?? (choice || "any"));
  const element = choices
    ? el("select", { name }, [...new Set([...choices, value || choices[0]])].map(option))
    : el("input", { name, placeholder: example && `e.g. ${example}` });
  if (value) element.value = value;
  return element;
}

/** `filters` maps each name to {title}, with any of `choices` (and their `names`), `example`, `picker`,
 * `isHex`, `isRare` and `ifEmpty`. */
export function filterForm(page, filters, values, ...more) {
  function submit(event) {
    event.preventDefault();
    // A label is matched exactly, spaces and all. Only hex can be tidied.
    function tidy([name, value]) {
      const { isHex, ifEmpty = "" } = filters[name];
      return [name, (isHex ? value.trim().toLowerCase() : value) || ifEmpty];
    }
    go(page, [...new FormData(event.target)].map(tidy));
  }
  function fieldOf([name, filter]) {
    const label = field(filter.title, control(name, filter, values[name]));
    return filter.picker ? withDatePicker(label, filter.picker) : label;
  }
  const [usual, rare] = [false, true].map((wanted) =>
    Object.entries(filters).filter(([, { isRare = false }]) => isRare === wanted),
  );
  const isOpen = rare.some(([name, { choices }]) => values[name] && values[name] !== choices?.[0]);
  return el(
    "form.panel.filters",
    { submit, role: "search", autocomplete: "off", autocapitalize: "off", spellcheck: false },
    usual.map(fieldOf),
    el(
      "div.actions",
      el("button", "Search"),
      Object.keys(values).length > 0 && location.hash.includes("?") && link(page, {}, "Clear"),
      more,
    ),
    rare.length > 0 &&
      el("details.aside", isOpen ? { open: "" } : {}, el("summary", "More filters"), el("div.filters", rare.map(fieldOf))),
  );
}
