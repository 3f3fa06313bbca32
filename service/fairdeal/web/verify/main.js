// The page: takes a proof and evidence, verifies, and shows the result.

import { requireCryptography } from "../package/crypto.js";
import { Unreadable, Unsupported } from "../package/errors.js";
import { inquire, verdictOf } from "../package/verify.js";
import { quote } from "../package/words.js";
import { verdictBanner } from "./banner.js";
import { startCalculator } from "./calculator.js";
import { checklistView } from "./checklist.js";
import { EvidenceForm } from "./form.js";
import { cardView } from "../shared/cards.js";
import { banner, byId, download, el, onSubmit } from "../shared/dom.js";
import {
  IS_SERVED,
  Unreachable,
  bytesOf,
  dealIdIn,
  fetchProof,
  isDocument,
  sortDocument,
} from "./sources.js";
import { shuffleView } from "./swaps.js";
import { tableView } from "./table.js";
import { termsView, timelineView } from "./timeline.js";

const evidenceForm = new EvidenceForm({ changed: checkAgain, edited: withdrawVerdict });

/** The proof on show: {proof, origin}, and its {id, blob} if it was fetched. */
let current = null;
let latestAttempt = 0;

/** Replaces all that the page says about a deal, so that nothing of an earlier verdict is left standing. */
function present({ outcome = [], table = [], working = [] }) {
  byId("outcome").style.minHeight = "";
  byId("outcome").replaceChildren(...outcome);
  byId("table").replaceChildren(...table);
  byId("working").replaceChildren(...working);
  byId("table").hidden = table.length === 0;
  byId("evidence").hidden = current === null && !byId("brought").hasChildNodes();
  byId("open-title").textContent = current === null ? "Were the cards dealt fairly?" : "Check another deal";
}

/** A verdict is about the evidence that it was given, so it goes as soon as that is edited. */
function withdrawVerdict() {
  if (current === null) return;
  const outcome = byId("outcome");
  // The banner keeps its height, so that the field being typed in does not jump.
  outcome.style.minHeight = `${outcome.offsetHeight}px`;
  const advice = el("p.lead", "Press “Check again” when you have finished.");
  outcome.replaceChildren(banner("none", "question", "Your evidence has changed", advice));
  byId("working").replaceChildren();
}

function problemBanner(error, retry) {
  const explained = (headline, ...more) =>
    banner("caution", "alert", headline, el("p.lead", error.message), more);
  const noVerdict = el("p", "Nothing was checked, so this says nothing about the deal, good or bad.");
  if (error instanceof Unsupported) return explained("Deals cannot be checked here", noVerdict);
  if (error instanceof Unreadable) return explained("That could not be read", noVerdict);
  if (error instanceof Unreachable)
    return explained(
      "The proof could not be fetched",
      noVerdict,
      IS_SERVED && el("button", { click: retry }, "Try again"),
    );
  return explained("The verifier ran into a fault", noVerdict);
}

function sourceLine({ origin, id, blob }, { deal }) {
  return el(
    "p.source",
    el("span", "Deal ", el("code", deal), `, ${origin}`),
    blob && el("button.link", { click: () => download(blob, `fairdeal-proof-${id}.json`) }, "Save the proof"),
  );
}

async function reportOn(source) {
  if (source === null) {
    const waiting = banner(
      "plain",
      "question",
      "Now add the deal's proof",
      el(
        "p.lead",
        "That was your own evidence, and it is kept. The proof is a separate file, from the operator.",
      ),
    );
    return { outcome: byId("brought").hasChildNodes() ? [waiting] : [] };
  }
  const inquiry = await inquire(source.proof, evidenceForm.read(source.proof));
  const verdict = verdictOf(inquiry);
  const refetch = canGrow(source) && el("button", { click: checkAgain }, "Fetch it again");
  const outcome = [verdictBanner(verdict, inquiry, refetch), sourceLine(source, verdict)];
  const [checks, timeline] = [checklistView(verdict), timelineView(verdict, inquiry)];
  if (verdict.verdict === "failed") return { outcome, working: [checks, timeline] };
  return {
    outcome,
    table: tableView(verdict, inquiry),
    working: [checks, termsView(inquiry), timeline, shuffleView(inquiry)],
  };
}

/** Shows the verdict on what `load` gives, unless something newer was asked for in the meantime. */
async function attempt(load) {
  const mine = ++latestAttempt;
  present({ outcome: [banner("plain", "clock", "Checking…")] });
  byId("notice").replaceChildren();
  let report;
  try {
    const source = await load();
    if (mine !== latestAttempt) return;
    current = source;
    report = await reportOn(source);
  } catch (error) {
    report = { outcome: [problemBanner(error, () => attempt(load))] };
  }
  if (mine !== latestAttempt) return;
  present(report);
  if (evidenceForm.isEdited) withdrawVerdict();
  byId("outcome").focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** Whether the server may have more of this deal by now. */
function canGrow(source) {
  return source?.id !== undefined && !["close", "void"].includes(source.proof.receipts.at(-1).entry.type);
}

function checkAgain() {
  if (canGrow(current)) openDeal(current.id);
  else attempt(async () => current);
}

/** Forgets the proof on show. The address names the deal that is fetched next, so that a reload finds it. */
function closeProof(nextId = null) {
  current = null;
  if (IS_SERVED) history.replaceState(null, "", nextId === null ? location.pathname : `?deal=${nextId}`);
}

function turnEvidenceTo(deal) {
  if (evidenceForm.turnTo(deal))
    byId("notice").textContent = "This is another deal, so the last one's evidence was put away.";
}

function openDeal(text) {
  const id = dealIdIn(text);
  closeProof(id);
  return attempt(async () => {
    if (id === null)
      throw new Unreadable("The link is incomplete: a deal's id is 32 characters, each 0 to 9 or a to f.");
    turnEvidenceTo(id);
    return { ...(await fetchProof(id)), id, origin: "fetched from the operator" };
  });
}

/** Takes a proof and evidence alike, in any order. */
function openFiles(files, { areEvidence = false } = {}) {
  return attempt(async () => {
    const documents = await Promise.all(files.map(readFile)).catch((error) => {
      // The file may have been the next proof, which the last one's verdict must not stand in for.
      if (!areEvidence) closeProof();
      throw error;
    });
    const proofs = documents.filter(({ proof }) => proof);
    if (proofs.length > 0) closeProof();
    if (proofs.length > 1)
      throw new Unreadable(
        "Those are several proofs, and this page takes one at a time. The command “fairdeal verify” takes a folder.",
      );
    if (proofs.length > 0) turnEvidenceTo(proofs[0].proof.receipts[0].entry.deal);
    for (const { name, evidence } of documents) if (evidence) evidenceForm.add(name, evidence);
    return proofs.length > 0 ? { proof: proofs[0].proof, origin: `from ${quote(proofs[0].name)}` } : current;
  });
}

async function readFile(file) {
  try {
    return { name: file.name, ...sortDocument(await bytesOf(file)) };
  } catch (error) {
    throw error instanceof Unreadable ? new Unreadable(`${quote(file.name)}: ${error.message}`) : error;
  }
}

function openText(text) {
  return dealIdIn(text) ? openDeal(text) : openFiles([new File([text], "pasted text")]);
}

function listen() {
  onSubmit(byId("paste-form"), () => {
    openText(byId("pasted").value);
  });
  for (const input of [byId("proof-file"), byId("evidence-file")]) {
    input.addEventListener("change", () => {
      openFiles([...input.files], { areEvidence: input.id === "evidence-file" });
      input.value = "";
    });
  }
  const isTyping = ({ target }) => target.matches?.("textarea, input:not([type=file])");
  addEventListener("paste", (event) => {
    if (isTyping(event)) return;
    const { files } = event.clipboardData;
    const text = event.clipboardData.getData("text");
    if (files.length > 0) openFiles([...files]);
    else if (current === null || isDocument(text)) openText(text);
    else byId("notice").textContent = "That is no proof or link. If it is evidence, paste it into its field.";
  });
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  const highlight = (on) => document.body.classList.toggle("dragging", on);
  addEventListener("dragleave", () => highlight(false));
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    highlight(true);
  });
  addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    highlight(false);
    openFiles([...event.dataTransfer.files]);
  });
}

async function start() {
  byId("served").hidden = !IS_SERVED;
  byId("save-page").href = location.pathname;
  try {
    await requireCryptography();
  } catch (error) {
    return present({ outcome: [problemBanner(error)] });
  }
  present({});
  byId("fan").replaceChildren(...[null, "Ah", "7c"].map(cardView));
  listen();
  startCalculator();
  byId("open").hidden = false;
  const deal = new URLSearchParams(location.search).get("deal");
  if (deal !== null) openDeal(deal);
}

start();
