// From a proof and a player's evidence to a verdict.

import { utf8 } from "./bytes.js";
import {
  checkCards,
  checkChain,
  checkClientSeeds,
  checkKey,
  checkLog,
  checkRules,
  checkServerSeed,
  checkSignatures,
  skipped,
} from "./checks.js";
import { requireCryptography } from "./crypto.js";
import { Failure, Slip } from "./errors.js";
import { readEvidence } from "./evidence.js";
import { canonical } from "./json.js";
import { followRotations } from "./keys.js";
import { leafHash } from "./merkle.js";
import { checkMyCards, checkMyReceipt, checkMySeed, whatIsMissing } from "./personal.js";
import { GAME_PROOF_FORMAT, readProof } from "./proof.js";
import { checkDecisions, checkGame, checkGameSeed } from "./v2/checks.js";

const CHECKS = {
  signatures: checkSignatures,
  key: checkKey,
  chain: checkChain,
  rules: checkRules,
  client_seeds: checkClientSeeds,
  server_seed: checkServerSeed,
  cards: checkCards,
  log: checkLog,
  my_receipt: checkMyReceipt,
  my_seed: checkMySeed,
  my_cards: checkMyCards,
};

const GAME_CHECKS = {
  signatures: checkSignatures,
  key: checkKey,
  chain: checkChain,
  rules: checkRules,
  client_seeds: checkClientSeeds,
  decisions: checkDecisions,
  server_seed: checkGameSeed,
  game: checkGame,
  log: checkLog,
  my_receipt: checkMyReceipt,
  my_seed: checkMySeed,
  my_cards: checkMyCards,
};

const VERDICT_BY_ENDING = { close: "verified", void: "void" };

export async function verify(proof, player = {}) {
  return verdictOf(await inquire(readProof(proof), readEvidence(player)));
}

async function stepOf(receipt) {
  const bytes = utf8(canonical(receipt.entry));
  return { ...receipt, bytes, hash: await leafHash(bytes) };
}

/** Runs the checks in order, up to the first that fails, and returns all that they learned. */
export async function inquire(proof, evidence, { without = [] } = {}) {
  await requireCryptography();
  const inquiry = {
    proof,
    evidence,
    steps: await Promise.all(proof.receipts.map(stepOf)),
    trusted: await followRotations(evidence.keys, proof.rotations ?? []),
    deal: null,
    game: null,
    serverSeed: null,
    hidden: null,
    shuffles: [],
    deck: null,
    faces: new Map(),
    myRounds: new Set(),
    checks: [],
    failure: null,
  };
  for (const [name, check] of Object.entries(proof.format === GAME_PROOF_FORMAT ? GAME_CHECKS : CHECKS)) {
    if (!without.includes(name)) inquiry.checks.push({ name, ...(await outcomeOf(check, inquiry)) });
  }
  return inquiry;
}

async function outcomeOf(check, inquiry) {
  if (inquiry.failure) return skipped("Not reached, because an earlier check failed.");
  try {
    return await check(inquiry);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    inquiry.failure = error;
    return { result: "fail", detail: error.message };
  }
}

export function verdictOf(inquiry) {
  const { steps, deal, faces, checks, failure } = inquiry;
  const nothingProved = {
    verdict: "failed",
    personal: false,
    deal: steps[0].entry.deal,
    checks,
    piles: {},
    deck: null,
    summary: null,
    missing: [],
    slip: failure instanceof Slip,
    rounds: [],
    game: null,
  };
  if (failure) return nothingProved;

  const missing = whatIsMissing(inquiry, checks);
  const cardAt = (position) => ({ position, face: faces.get(position) ?? null });
  return {
    ...nothingProved,
    verdict: VERDICT_BY_ENDING[deal.ending?.type] ?? "pending",
    personal: missing.length === 0,
    piles: Object.fromEntries([...deal.piles].map(([name, positions]) => [name, [...positions].map(cardAt)])),
    deck: inquiry.deck,
    summary: deal.summary,
    missing,
    game: inquiry.game,
    rounds: deal.rounds.map(({ step, seats, pool, takenBack, abandoned }) => ({
      step,
      seats: seats.map(({ seat }) => seat),
      pool,
      taken_back: takenBack,
      abandoned,
    })),
  };
}
