// The player's evidence: what was typed, together with the files that were brought.

import { Unreadable } from "../package/errors.js";
import { readEvidence } from "../package/evidence.js";
import { readJson } from "../package/json.js";
import { counted, listed, quote } from "../package/words.js";
import { byId, el, foreignText, onSubmit } from "../shared/dom.js";
import { linesOf, readSightings } from "./typed.js";

const DEAL_FIELDS = ["my-seeds", "my-cards", "my-seat", "my-receipt"];

function contentsOf({ keys, receipts, seeds, seat, saw }) {
  const counts = {
    key: keys,
    receipt: receipts,
    seed: seeds,
    card: saw.flatMap(({ faces }) => faces.flat()),
  };
  const parts = Object.entries(counts)
    .filter(([, items]) => items.length > 0)
    .map(([noun, items]) => counted(items.length, noun));
  return listed(seat === null ? parts : [...parts, `the seat ${quote(seat)}`]) || "nothing";
}

function pastedReceipts(text) {
  try {
    return text.trim() === "" ? [] : readEvidence({ receipts: readJson(text) }).receipts;
  } catch (error) {
    throw error instanceof Unreadable
      ? new Unreadable(`The receipt cannot be read. ${error.message}`)
      : error;
  }
}

const isOfDeal = (receipts, deal) => receipts.some(({ entry }) => entry.deal === deal);

const holdsOnlyKeys = ({ keys, ...rest }) => Object.values(rest).every((value) => !value?.length);

export class EvidenceForm {
  /** {name, evidence} for each file. */
  #files = [];
  #changed;
  /** The deal that the evidence was last held against. */
  #deal = null;
  /** Whether a field has been typed in since the evidence was last read. */
  isEdited = false;

  constructor({ changed, edited }) {
    this.#changed = changed;
    onSubmit(byId("evidence-form"), changed);
    byId("evidence-form").addEventListener("input", () => {
      this.isEdited = true;
      edited();
    });
    byId("evidence-form").addEventListener("reset", () => {
      this.#keep([]);
      // The fields are emptied only after this event.
      setTimeout(changed);
    });
  }

  add(name, evidence) {
    this.#keep([...this.#files, { name, evidence }]);
  }

  /**
   * Drops the last deal's evidence when another deal is opened, and says whether there was any. Keys stay, and so
   * does evidence whose receipt is of the new deal.
   */
  turnTo(deal) {
    const last = this.#deal;
    this.#deal = deal;
    if (last === null || last === deal) return false;
    const fields = byId("my-receipt").value.includes(deal) ? [] : DEAL_FIELDS.map(byId);
    const files = this.#files.filter(
      ({ evidence }) => holdsOnlyKeys(evidence) || isOfDeal(evidence.receipts, deal),
    );
    const wasAny = files.length < this.#files.length || fields.some(({ value }) => value !== "");
    this.#keep(files);
    for (const field of fields) field.value = "";
    return wasAny;
  }

  /** All the evidence, for the deal in `proof`. Throws Unreadable if what was typed makes no sense. */
  read(proof) {
    this.isEdited = false;
    const entries = proof.receipts.map(({ entry }) => entry);
    const seats = [...new Set(entries.flatMap((entry) => entry.seats ?? []).map(({ seat }) => seat))];
    byId("seats").replaceChildren(...seats.map((seat) => el("option", { value: seat })));

    const brought = (field) => this.#files.flatMap(({ evidence }) => evidence[field] ?? []);
    const typedSeat = byId("my-seat").value;
    const seat =
      (seats.includes(typedSeat) ? typedSeat : typedSeat.trim()) || (brought("seat").at(-1) ?? null);
    const ownPile = seat ?? (seats.length === 1 ? seats[0] : null);
    return readEvidence({
      keys: [...brought("keys"), ...(byId("my-keys").value.match(/[^\s"]+/g) ?? [])],
      receipts: [...brought("receipts"), ...pastedReceipts(byId("my-receipt").value)],
      seeds: [...brought("seeds"), ...linesOf(byId("my-seeds").value)],
      seat,
      saw: [
        ...brought("saw"),
        ...readSightings(byId("my-cards").value, entries[0].deck?.cards ?? [], ownPile),
      ],
    });
  }

  #keep(files) {
    this.#files = files;
    byId("brought").replaceChildren(...files.map((file) => this.#fileView(file)));
  }

  #fileView(file) {
    const remove = () => {
      this.#keep(this.#files.filter((other) => other !== file));
      this.#changed();
    };
    return el(
      "li",
      el("span", el("strong", foreignText(file.name)), el("small", contentsOf(file.evidence))),
      el("button.quiet", { click: remove, "aria-label": `Remove ${file.name}` }, "Remove"),
    );
  }
}
