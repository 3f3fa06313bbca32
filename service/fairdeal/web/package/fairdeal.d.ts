/** JSON as text, as the bytes of a file (UTF-8, or UTF-16 with its byte order mark), or already parsed. */
export type Json = string | ArrayBuffer | ArrayBufferView | object;

export interface Receipt {
  entry: { type: string; deal: string; step: number; [field: string]: unknown };
  key: string;
  signature: string;
}

/** Faces in the order seen. `null` is a card seen face down; a nested list is cards seen at once, in any order. */
export type SeenFaces = readonly (string | null | readonly (string | null)[])[];

export interface Sighting {
  pile: string;
  faces: SeenFaces;
  /** The step that opened the round; 0 if left out. */
  round?: number;
}

/** What a player brings. Saved as JSON, it is the file that `fairdeal verify --player` and the page read. */
export interface Evidence {
  /** The operator's keys, pinned before playing. */
  keys?: readonly string[];
  /** Saved receipts, or whole API replies that hold them. */
  receipts?: readonly (Receipt | { receipts: readonly Receipt[] })[];
  /** The seeds that the player sent, exactly as sent. */
  seeds?: readonly string[];
  seat?: string | null;
  saw?: readonly Sighting[];
}

export interface Check {
  name:
    | "signatures"
    | "key"
    | "chain"
    | "rules"
    | "client_seeds"
    | "server_seed"
    | "cards"
    | "log"
    | "my_receipt"
    | "my_seed"
    | "my_cards";
  result: "pass" | "fail" | "skipped";
  /** A sentence for people. It may quote the operator's labels: show it as text. */
  detail: string;
}

export interface Summary {
  drawn: number;
  /** Cards drawn under a plan, and never moved. */
  planned: number;
  /** Cards of the last round's plan that were not drawn. */
  plan_undrawn: number;
  /** Positions in any move, ascending. */
  moved: number[];
  rounds: number;
  /** The steps that opened abandoned rounds. */
  abandoned: number[];
}

export interface Round {
  step: number;
  seats: string[];
  /** How many cards the round had to shuffle. */
  pool: number;
  /** Positions that it took back into the pool, ascending. */
  taken_back: number[];
  abandoned: boolean;
}

export interface Verdict {
  verdict: "verified" | "void" | "pending" | "failed";
  /** The player's own evidence ties them to this deal. Without it, "verified" means only "consistent". */
  personal: boolean;
  deal: string;
  /** All eleven, in order. */
  checks: Check[];
  /** The cards now in each pile, in order of arrival. `face` is null for a card that the proof keeps secret. */
  piles: Record<string, { position: number; face: string | null }[]>;
  /** The faces in the order of the first shuffle, once the server seed is known. */
  deck: string[] | null;
  /** Null if a check failed. */
  summary: Summary | null;
  /** Sentences on what keeps the verdict from being personal. */
  missing: string[];
  /** The failure looks like a mistake in the player's evidence. */
  slip: boolean;
  rounds: Round[];
}

/** Checks a proof, offline. Rejects with `Unreadable` or `Unsupported` when there can be no verdict. */
export function verify(
  proof: Json,
  player?: Evidence | string | ArrayBuffer | ArrayBufferView,
): Promise<Verdict>;

/** What the player agreed to. A term left out must have its default. */
export interface Terms {
  /** A preset's name, or the faces. Default: "standard". */
  deck?: "standard" | "jokers" | "short" | "piquet" | "euchre" | "pinochle" | "spanish21" | readonly string[];
  /** Default: 1. */
  copies?: number;
  /** Default: "seed". */
  reveal?: "seed" | "cards";
  /** Default: none. */
  table?: string | null;
  /** The deal's number at that table. Default: none. */
  number?: number | null;
  /** This round's plan: a preset's name, or the list. Default: empty. */
  plan?:
    | "holdem"
    | "omaha"
    | "stud"
    | "draw5"
    | "blackjack"
    | "baccarat"
    | "bridge"
    | readonly { to: string; count: number }[];
  /** The piles that this round takes back. Default: none. */
  take_back?: readonly string[];
}

/** One player's side of one deal. */
export class Player {
  /** `keys` are the operator's, pinned beforehand. `seat` defaults to "player". */
  constructor(options: { keys: readonly string[]; seat?: string });

  /** Makes a fresh seed for the next round, keeps it secret, and gives its hash. */
  offer(): Promise<string>;

  /**
   * Checks the deal so far, and gives up the seed for its open round, or rejects with `Refused`.
   * `receipts` is a list of them, an API reply or a proof, with every step that this player has not yet checked.
   */
  release(receipts: Json, terms?: Terms): Promise<string>;

  /** Notes the first cards to reach a pile in a round: by default, the last that this player gave a seed to. */
  saw(pile: string, faces: SeenFaces, round?: number): void;

  /** A copy of all that was kept. It never holds a seed that is still secret. */
  readonly evidence: {
    keys: string[];
    receipts: Receipt[];
    seeds: string[];
    seat: string;
    saw: Required<Sighting>[];
  };

  /** Checks the final proof against this player's evidence. */
  verify(proof: Json): Promise<Verdict>;
}

/** The input is not a proof, or not evidence. The message names the cause. */
export class Unreadable extends Error {}

/** The runtime lacks WebCrypto or Ed25519. This says nothing about the deal. */
export class Unsupported extends Error {}

/** The receipts are not what the player agreed to. The seed was not given up. */
export class Refused extends Error {}
