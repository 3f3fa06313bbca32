// The console: signing in, and showing the page that the address names.

import { el, onSubmit } from "../shared/dom.js";
import { dealPage } from "./deal.js";
import { field } from "./dom.js";
import { erasePage } from "./erase.js";
import { logPage } from "./log.js";
import { overviewPage } from "./overview.js";
import { dealsPage, entriesPage } from "./search.js";
import { isSignedIn, session, signIn, signOut } from "./server.js";

const PAGES = new Map([
  ["overview", ["Overview", overviewPage]],
  ["deals", ["Deals", dealsPage]],
  ["deal", ["Deal", dealPage]],
  ["entries", ["Entries", entriesPage]],
  ["log", ["The log", logPage]],
  ["erase", ["Erase", erasePage]],
]);

const [main, nav, signOutButton] = ["main", "nav", "#sign-out"].map((name) => document.querySelector(name));

function signInForm(notice) {
  // With no name, the key is in nothing that a browser could submit.
  const key = el("input", { type: "password", autocomplete: "off", required: "" });
  const form = el(
    "form.panel.sign-in",
    el("h1", "Sign in"),
    el("p", "Search every deal, settle a dispute, and see whether the record adds up."),
    field("Auditor key", key),
    el("button", "Sign in"),
    el("p.error", { role: "alert" }, notice),
    el("p.hint", "The key stays in this tab, until you close it or sign out. The operator makes one with:"),
    el("pre", "fairdeal api-key create --role auditor --account NAME"),
  );
  return onSubmit(form, async () => {
    await signIn(key.value.trim());
    show();
  });
}

function show(notice) {
  nav.hidden = signOutButton.hidden = !isSignedIn();
  if (!isSignedIn()) {
    document.title = "Sign in · fairdeal audit";
    main.replaceChildren(signInForm(notice));
    main.querySelector("input").focus();
    return;
  }
  const [, wanted, query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash);
  const name = PAGES.has(wanted) ? wanted : "overview";
  const [title, page] = PAGES.get(name);
  for (const link of nav.children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.title = `${title} · fairdeal audit`;
  const heading = el("h1", { tabindex: -1 }, title);
  main.replaceChildren(el("div.stack", heading, page(new URLSearchParams(query))));
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}

addEventListener("hashchange", () => show());
session.addEventListener("refused", ({ detail }) => show(detail));
signOutButton.addEventListener("click", () => {
  signOut();
  history.replaceState(null, "", location.pathname);
  show();
});
show();
