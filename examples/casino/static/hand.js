// One hand, from the bet to the verdict. This is the only file that uses the fairdeal package.

import { Player, Refused } from "fairdeal";

/** @import { Game, GameName, Verdict } from "fairdeal" */
/**
 * @typedef {{ game: GameName, on: string, amount: number, house: string }} Wager
 * @typedef {Wager & { seed_hash: string, id: string }} Bet
 * @typedef {{ confession?: string, claimed?: Game, planted?: string }} Cheat  What a crooked house owns up to.
 * @typedef {{ proof: any, link: string, chips: number } & Cheat} Report
 * @typedef {{ report: Report, evidence: object, verdict: Verdict, refusal: string | null }} Ending
 * @typedef {object} Table  What a hand needs from the page.
 * @property {() => void} committed  The house is locked in to the right terms.
 * @property {(game: Game) => Promise<void>} show
 * @property {(game: Game) => Promise<string>} ask  Gives the visitor's choice.
 */

export const SEAT = "guest";
export const OPERATOR_KEY = document.querySelector("meta[name=operator-key]")?.getAttribute("content") ?? "";

/** The browser keeps each hand's player, with its secret key, so the same id finds it after a reload. */
const playerOf = (/** @type {string} */ id) =>
  Player.open(`casino/${id}`, { keys: [OPERATOR_KEY], seat: SEAT });

/**
 * Makes the hand's seed. Only its hash goes into the bet.
 * @param {Wager} wager
 * @returns {Promise<Bet>}
 */
export async function prepareBet(wager) {
  const id = crypto.randomUUID();
  const player = await playerOf(id);
  return { ...wager, id, seed_hash: await player.offer({ game: wager.game }) };
}

/**
 * Plays a hand to its end. After a reload, calling it with the same bet goes on from where the hand was.
 * @param {Bet} bet
 * @param {Table} table
 * @returns {Promise<Ending>}
 */
export async function playHand(bet, table) {
  const player = await playerOf(bet.id);
  const path = `/hands/${bet.seed_hash}`;
  let report = await post("/hands", bet);
  let refusal = null;
  try {
    if (lastStep(report) === "commit") {
      const terms = { game: bet.game, bets: { [bet.on]: bet.amount }, unit: "chips" };
      const seed = await player.release(report.proof, terms);
      report = await post(`${path}/seed`, { seed });
    }
    table.committed();
    while (lastStep(report) !== "void") {
      // The hands and choices come from the signed cards. Nothing else that the house says is believed.
      const game = await player.follow(report.proof);
      await table.show(game);
      if (game.turn === null) break;
      // A choice that was signed before a reload is sent again, since a player never signs a second.
      const decision = await player.decide(player.decided ?? (await table.ask(game)));
      report = await post(`${path}/decision`, decision);
    }
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (lastStep(report) === "commit") {
      refusal = error.message;
      report = await post(`${path}/refusal`, {});
    } else if (lastStep(report) !== "close") throw error;
  }
  return { report, evidence: player.evidence, verdict: await player.verify(report.proof), refusal };
}

/** Call this once the ending is safely stored. @param {Bet} bet */
export async function forgetPlayer(bet) {
  await (await playerOf(bet.id)).forget();
}

/** @param {Report} report */
const lastStep = (report) => report.proof.receipts.at(-1).entry.type;

/**
 * @param {string} path
 * @param {object} body
 * @returns {Promise<Report>}
 */
async function post(path, body) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  }).catch(() => {
    throw new Error("The casino did not answer.");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}
