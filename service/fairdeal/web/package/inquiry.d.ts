// What the checks learn about a proof, and hand on to each other and to the verdict. Not part of the API.

import type { Deal } from "./deal.js";
import type { Failure } from "./errors.js";
import type { Check, Game, Receipt, Rotation, Sighting } from "./fairdeal.js";
import type { Trusted } from "./keys.js";
import type { GameDeal } from "./v2/deal.js";

/** An entry whose shape has been checked. Its `type` says which further fields it has. */
// biome-ignore lint/suspicious/noExplicitAny: proof.js has the shape of each field.
export type Entry = { type: string; deal: string; step: number; time: string; [field: string]: any };

export interface Proof {
  format: string;
  receipts: (Receipt & { entry: Entry })[];
  log: { key: string; checkpoint: string; inclusion: { index: number; path: string[] }[] } | null;
  rotations?: Rotation[];
}

/** A player's evidence, with every field filled in. */
export interface FullEvidence {
  keys: string[];
  receipts: Proof["receipts"];
  seeds: string[];
  seat: string | null;
  saw: Required<Sighting>[];
  decisions: string[];
}

export interface PlayedRound {
  step: number;
  seats: { seat: string; seed_hash: string | null }[];
  pool: number;
  takenBack: number[];
  /** Null until it is shuffled. */
  seeds: string[] | null;
  abandoned: boolean;
  /** How many cards were drawn in it. */
  drawn: number;
  /** The positions that reached each pile, in order. */
  arrivals: Map<string, number[]>;
}

export interface Inquiry<D = Deal | GameDeal> {
  proof: Proof;
  evidence: FullEvidence;
  trusted: Trusted;
  steps: (Proof["receipts"][number] & { bytes: Uint8Array; hash: Uint8Array })[];
  deal: D;
  serverSeed: string | null;
  shuffles: object[];
  deck: string[] | null;
  /** The face at each position that is known. */
  faces: Map<number, string>;
  game: Game | null;
  checks: Check[];
  failure: Failure | null;
}

export type GameInquiry = Inquiry<GameDeal>;
