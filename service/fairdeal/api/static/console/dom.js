// Building elements. Text only ever enters the page as text nodes, so no label can become markup.

import { visible } from "./words.js";

/** el("p.hint", {title}, children…). Attributes are optional; children that are null or false are left out. */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  if (classes.length > 0) element.className = classes.join(" ");
  for (const child of rest.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

/** Someone else's text, which can neither hide nor reorder the words beside it. */
export const label = (text) => el("bdi", visible(text));

export const joined = (parts) => parts.map((part, index) => [index > 0 && ", ", part]);

/** A page's address in the console. It is a fragment, so it is sent to no server. */
export function address(page, query = {}) {
  const given = [...new URLSearchParams(query)].filter(([, value]) => value !== "");
  return `#${page}${given.length > 0 ? "?" : ""}${new URLSearchParams(given)}`;
}

export const link = (page, query, ...text) => el("a", { href: address(page, query) }, text);

export const dealLink = (id) => link("deal", { id }, el("code.unbroken", { title: id }, id.slice(0, 8)));

export function go(page, query) {
  history.pushState(null, "", address(page, query));
  dispatchEvent(new Event("hashchange")); // also for the same address, so that asking again refreshes
}

export const field = (title, control) => el("label", el("span", title), control);

export const panel = (title, ...body) => el("section.panel", el("h2", title), body);

const SYMBOLS = { good: "✓", caution: "!", bad: "✕" };

export const badge = (tone) => el(`span.badge.${tone}`, { "aria-hidden": true }, SYMBOLS[tone] ?? "–");

export function banner(tone, headline, ...body) {
  return el(`section.banner.${tone}`, badge(tone), el("div", el("h2", headline), body));
}

/** Terms and their values. Rows that are null or false are left out. */
export function facts(rows) {
  return el(
    "dl.facts",
    rows.filter(Boolean).map(([term, value]) => el("div", el("dt", term), el("dd", value))),
  );
}

/** `columns` maps each heading to a function that gives an item's cell. */
export function table(selector, title, columns, items) {
  const headings = Object.keys(columns).map((heading) => el("th", { scope: "col" }, heading));
  const cells = (item) =>
    Object.entries(columns).map(([heading, cell]) => el("td", { "data-heading": heading }, cell(item)));
  return el(
    "div.scroller",
    { tabindex: 0, role: "region", "aria-label": title },
    el(
      selector,
      el("thead", el("tr", headings)),
      el(
        "tbody",
        items.map((item) => el("tr", cells(item))),
      ),
    ),
  );
}

/** A section that is built when first opened. */
export function fold(summary, build) {
  const details = el("details", el("summary", summary));
  details.addEventListener("toggle", () => details.append(build()), { once: true });
  return details;
}

/** A place that `load` fills. A late answer lands in a place that has left the page, and so is never seen. */
export function awaited(load) {
  const place = el("div.stack");
  async function fill() {
    place.ariaBusy = "true";
    place.replaceChildren(el("p.waiting", { role: "status" }, "Loading…"));
    const content = await load().catch((error) =>
      banner(
        "caution",
        "This could not be shown",
        el("p", { role: "alert" }, visible(error.message)),
        el("button.quiet", { click: fill }, "Try again"),
      ),
    );
    place.replaceChildren(...[content].flat().filter(Boolean));
    place.ariaBusy = null;
  }
  fill();
  return place;
}

/** Runs `action` once at a time, and puts its failure in the form's alert. */
export function onSubmit(form, action) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const alert = form.querySelector("[role=alert]");
    form.ariaBusy = "true";
    alert.textContent = "";
    await action().catch((error) => (alert.textContent = visible(error.message)));
    form.ariaBusy = null;
  });
  return form;
}

export function download(blob, name) {
  const url = URL.createObjectURL(blob);
  el("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
