// Each check, with what it means.

import { el } from "../shared/dom.js";
import { RESULTS, checkView } from "../shared/report.js";

function explained(check) {
  return checkView(check, el("p", check.meaning), el("p.hint", check.detail));
}

export function checklistView({ checks }) {
  const tally = Object.entries(RESULTS)
    .map(([result, [, word]]) => [
      checks.filter((check) => check.result === result).length,
      word.toLowerCase(),
    ])
    .filter(([count]) => count > 0)
    .map((pair) => pair.join(" "));
  return el(
    "section.panel",
    el("h2", "The checks ", el("small", tally.join(", "))),
    el("ol.checks", checks.map(explained)),
  );
}
