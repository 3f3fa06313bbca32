// Disclosing a deal's secret seed, and who has done so before.

import { el, foreignText, onSubmit, panel } from "../shared/dom.js";
import { readableTime } from "../shared/report.js";
import { field } from "./dom.js";
import { get, send } from "./server.js";

/** @typedef {{ time: string, by: string, subject: { reason: string } }} Disclosure */

const MAX_REASON_BYTES = 64;

/**
 * @param {string} id
 * @returns {Promise<Disclosure[]>}
 */
export async function disclosuresOf(id) {
  const found = [];
  for (let cursor = ""; cursor !== null; ) {
    const { items, next } = await get("v1/audit/entries", { disclosed: id, limit: 1000, cursor });
    for (const { entry } of items) found.push(entry);
    cursor = next;
  }
  return found;
}

/** @param {Disclosure[]} disclosures */
export function disclosuresView(disclosures) {
  /** @param {Disclosure} disclosure */
  const itemView = ({ time, by, subject }) =>
    el(
      "li",
      ["By ", el("strong", foreignText(by)), ", for “", foreignText(subject.reason), "” "],
      el("small.unbroken", `${readableTime(time)} UTC`),
    );
  return panel(
    "Disclosures",
    disclosures.length > 0
      ? el("ul.disclosures", disclosures.map(itemView))
      : el("p.hint", "The log has no disclosure of this deal's seed."),
  );
}

/**
 * @param {string} id
 * @param {(proof: Blob) => void} show  gets the proof with its seed
 */
export function disclosureForm(id, show) {
  const reason = el("input", { required: "", autocomplete: "off", "aria-describedby": "reason-room" });
  const room = el("p.hint", { id: "reason-room" });
  function measure() {
    const left = MAX_REASON_BYTES - new TextEncoder().encode(reason.value.trim()).length;
    const limit = `At most ${MAX_REASON_BYTES} bytes, which is as many plain letters`;
    room.textContent = left < 0 ? `${limit}: ${-left} too many.` : `${limit}: ${left} left.`;
    room.className = left < 0 ? "error" : "hint";
    reason.setCustomValidity(left < 0 ? room.textContent : "");
  }
  reason.addEventListener("input", measure);
  measure();
  const warning =
    "This shows you every card, folded hands too. " +
    "The log will keep your account and your reason for ever, so name a case, not a person.";
  const form = el(
    "form.panel",
    el("h2", "Disclose the seed"),
    el("p.hint", warning),
    el("div.actions", field("Reason", reason), el("button.quiet", "Disclose, and log it")),
    room,
    el("p.error", { role: "alert" }),
  );
  return onSubmit(form, async () =>
    show(await send(`v1/audit/deals/${id}/disclose`, { body: { reason: reason.value.trim() } })),
  );
}
