// The shape of a proof (protocol, sections 4 and 6). Whether it is true is for the checks.

import { Unreadable } from "./errors.js";
import { readJson } from "./json.js";
import {
  anyString,
  exactly,
  hexDigits,
  including,
  isObject,
  listOf,
  matching,
  oneOf,
  orNull,
  textUpTo,
  wholeNumber,
} from "./shape.js";

export const PROOF_FORMAT = "fairdeal-proof/1";
export const LONGEST_SEED = 256;

const LABEL = textUpTo(64);
const HASH = hexDigits(64);
const TIME = matching("a time such as 2026-12-25T11:38:00.123Z", /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
const SEATS = listOf(exactly({ seat: LABEL, seed_hash: orNull(HASH) }));
const MOVES = listOf(exactly({ to: LABEL, count: wholeNumber }));

const FIELDS_BY_TYPE = {
  commit: {
    reveal: oneOf("seed", "cards"),
    deck: exactly({ cards: listOf(LABEL), copies: wholeNumber }),
    server_seed_hash: HASH,
    deck_root: orNull(HASH),
    table: orNull(LABEL),
    number: orNull(wholeNumber),
    expires: TIME,
    seats: SEATS,
    plan: MOVES,
  },
  shuffle: { seeds: listOf(textUpTo(LONGEST_SEED)) },
  draw: { moves: MOVES },
  move: { positions: listOf(wholeNumber), to: LABEL },
  show: { cards: listOf(exactly({ position: wholeNumber, face: LABEL })) },
  round: { seats: SEATS, plan: MOVES, take_back: listOf(LABEL) },
  close: { server_seed: orNull(HASH) },
  void: { reason: LABEL, server_seed: orNull(HASH) },
};

const KIND_FIELDS = { v: oneOf(1), type: oneOf(...Object.keys(FIELDS_BY_TYPE)) };
const COMMON_FIELDS = {
  ...KIND_FIELDS,
  deal: hexDigits(32),
  step: wholeNumber,
  prev: orNull(HASH),
  time: TIME,
  by: LABEL,
  context: orNull(HASH),
};

function entryShape(value, path) {
  including(KIND_FIELDS)(value, path);
  exactly({ ...COMMON_FIELDS, ...FIELDS_BY_TYPE[value.type] })(value, path);
}

export const receiptShape = exactly({ entry: entryShape, key: anyString, signature: hexDigits(128) });

const PATH = listOf(HASH);
const proofShape = including({
  format: oneOf(PROOF_FORMAT),
  receipts: listOf(receiptShape),
  openings: listOf(
    exactly({ position: wholeNumber, card: wholeNumber, salt: HASH, slot_path: PATH, card_path: PATH }),
  ),
  server_seed: orNull(HASH),
  log: orNull(
    exactly({
      key: anyString,
      checkpoint: anyString,
      inclusion: listOf(exactly({ index: wholeNumber, path: PATH })),
    }),
  ),
});

export function readProof(input) {
  const proof = readJson(input);
  if (isObject(proof) && !("format" in proof)) {
    throw new Unreadable(`This is ${whatElse(proof)}, not a proof. A deal's proof is at /v1/deals/ID/proof.`);
  }
  proofShape(proof, "proof");
  if (proof.receipts.length === 0) throw new Unreadable("The proof has no receipts.");
  return proof;
}

function whatElse(document) {
  if ("verdict" in document) return "someone's verdict";
  if ("entry" in document) return "one receipt";
  if ("receipts" in document) return "a saved reply or a player's evidence";
  if ("detail" in document) return "an error reply";
  return "JSON with no format field";
}
