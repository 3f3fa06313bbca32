// The verdict, in plain words.

import { counted, quote } from "../package/words.js";
import { cautionsOf, remarksOf } from "./notes.js";
import { banner, byId, el } from "../shared/dom.js";
import { HEADLINES, readableTime } from "../shared/report.js";

function failureBanner({ checks, slip }) {
  const { name, detail } = checks.find(({ result }) => result === "fail");
  const cause = el("p.lead", detail);
  if (slip) {
    const advice =
      "An honest slip would explain this. If you are sure of what you entered, keep it, and ask the operator.";
    return banner("caution", "question", "Not verified: check what you entered", cause, el("p", advice));
  }
  if (name === "key" || name.startsWith("my_")) {
    const advice =
      "If what you entered is right, this is not the deal that you were given. Keep the proof and your evidence, and take them to the operator or its regulator.";
    return banner("bad", "cross", "Failed: this proof does not match your evidence", cause, el("p", advice));
  }
  const advice =
    "Do not rely on this deal. If a fresh copy of the proof fails too, keep it, and take it to the operator or its regulator.";
  return banner("bad", "cross", "Failed: this proof does not hold", cause, el("p", advice));
}

function wordingOf({ verdict, personal }, { deal }) {
  const soFar = personal
    ? "What was dealt matches your evidence."
    : "Its record adds up so far as it goes, but it is not verified for you.";
  if (verdict === "void") {
    return [
      "caution",
      "alert",
      HEADLINES.void,
      `The reason given is ${quote(deal.ending.reason)}. ${soFar} A proof cannot show why a deal was really called off, so be wary if it happens often.`,
    ];
  }
  if (verdict === "pending") {
    return [
      "caution",
      "clock",
      HEADLINES.pending,
      `It is only partly checked. ${soFar} Get its proof again once it is over: it is due to end by ${readableTime(deal.terms.expires)} UTC.`,
    ];
  }
  if (personal) {
    return [
      "good",
      "tick",
      "Verified for you",
      "The operator was locked in before you sent your seed, your seed went into the shuffle, and the cards you saw are the cards that it gave.",
    ];
  }
  return [
    "plain",
    "equals",
    "Consistent, but not verified for you",
    "The operator's record adds up: every step is signed, and the cards follow from the seeds. That alone does not show that it is the deal you played.",
  ];
}

function noteList(selector, notes) {
  return (
    notes.length > 0 &&
    el(
      selector,
      notes.map(([point, more]) => el("li", el("strong", point), " ", more)),
    )
  );
}

function missingList(missing) {
  const toForm = el("button.quiet", { click: () => byId("my-seeds").focus() }, "Add my evidence");
  return el(
    "div.missing",
    el("h3", "To tie this deal to you, it still needs"),
    el(
      "ul",
      missing.map((item) => el("li", item)),
    ),
    toForm,
  );
}

export function verdictBanner(verdict, inquiry, action) {
  if (verdict.verdict === "failed") return failureBanner(verdict);
  const [tone, symbol, headline, meaning] = wordingOf(verdict, inquiry);
  const cautions = cautionsOf(verdict, inquiry);
  const neverDealt = verdict.verdict !== "pending" && verdict.summary.drawn === 0;
  const flag = cautions.length > 0 && el("span.flag", `${counted(cautions.length, "thing")} to know`);
  return banner(
    tone,
    symbol,
    [headline, " ", flag],
    el("p.lead", meaning),
    action,
    noteList("ul.cautions", cautions),
    noteList("ul.remarks", remarksOf(verdict, inquiry)),
    verdict.missing.length > 0 && !neverDealt && missingList(verdict.missing),
  );
}
