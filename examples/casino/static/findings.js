// What the visitor's own device found: about the hand that has just ended, and about all of them.

import { figure, fill, find, make, signed } from "./dom.js";
import { TABLES } from "./felt.js";

/** @import { Ending } from "./hand.js" */
/** @import { Ended } from "./store.js" */

const LISTED = 20;

/** The verdict's own words, or the player's if it refused to play. @param {Ending} ending */
export function findingOf({ verdict, refusal }) {
  if (refusal !== null)
    return { tone: "bad", title: "Refused: your seed was never sent", reasons: [refusal] };
  const { tone, title } = verdict.headline;
  const failures = verdict.checks.filter(({ result }) => result === "fail").map(({ detail }) => detail);
  const story = (verdict.play?.story ?? []).map(({ text }) => text);
  const reasons = [...failures, ...story, ...verdict.cautions.map(({ text }) => text)];
  return { tone: tone === "plain" ? "caution" : tone, title, reasons };
}

/** Marks how many of the three stages have passed, and whether the next has failed. */
export function showStages(passed = 0, next = "") {
  [...find("#stages").children].forEach((stage, index) => {
    stage.className = index < passed ? "passed" : index === passed ? next : "";
  });
}

/** @type {(tone: string, title: string, ...body: (Element | Element[] | false)[]) => void} */
export function showMessage(tone, title, ...body) {
  fill(find("#finding"), make(`div.finding.${tone}`, {}, make("h3", {}, title), ...body));
}

/** @param {Ended} hand */
export function showFinding(hand) {
  const { tone, title, reasons } = findingOf(hand.ending);
  const { report, verdict, refusal } = hand.ending;
  if (tone === "good") showStages(3);
  else showStages(refusal !== null ? 0 : verdict.verdict === "failed" ? 2 : 1, "failed");
  const confession =
    report.confession ?? (hand.bet.house !== "honest" && "It found no chance to cheat. Deal again.");
  showMessage(
    tone,
    title,
    reasons.map((reason) => make("p", {}, reason)),
    confession !== false && make("p.confession", {}, make("strong", {}, "What the house did"), confession),
    make(
      "p.links",
      {},
      make("a", { href: report.link, target: "_blank" }, "Proof"),
      make("button", { click: () => download([hand], `hand-${verdict.deal}.json`) }, "Save with my evidence"),
    ),
  );
}

/** Saves hands as JSON Lines, which the verifier page and `fairdeal verify` both read. */
export function download(/** @type {Ended[]} */ hands, /** @type {string} */ name) {
  const lines = hands.map(
    ({ ending }) => `${JSON.stringify({ proof: ending.report.proof, player: ending.evidence })}\n`,
  );
  const url = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  make("a", { href: url, download: name }).dispatchEvent(new MouseEvent("click"));
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** @param {Ended} hand */
function rowOf(hand) {
  const { tone, title, reasons } = findingOf(hand.ending);
  const payout = hand.ending.verdict.game?.result?.[0];
  return make(
    `li.${tone}`,
    {},
    make("span.mark", { role: "img", "aria-label": title, title }),
    make("strong.game", {}, TABLES[hand.bet.game].title),
    make("span.net", {}, payout && signed(payout.returned - payout.staked)),
    make("a", { href: hand.ending.report.link, target: "_blank" }, "Proof"),
    make("span.story", {}, tone === "good" ? reasons[0] : title),
  );
}

/** @param {Ended[]} hands */
export function showHistory(hands) {
  const verified = hands.filter(({ ending }) => findingOf(ending).tone === "good").length;
  const cut = hands.length > LISTED ? ` The last ${LISTED} are listed, and the download has them all.` : "";
  find("#tally").textContent =
    hands.length === 0
      ? "Each hand is kept here with its proof, in your own browser."
      : `${figure(verified)} of ${figure(hands.length)} verified for you.${cut}`;
  find("#download").disabled = hands.length === 0;
  fill(find("#hands"), hands.slice(-LISTED).reverse().map(rowOf));
}
