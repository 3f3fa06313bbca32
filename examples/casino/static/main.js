// The casino's page: takes a bet, plays the hand, and keeps it.

import { askChoice, buttonFor, offer } from "./choices.js";
import { figure, fill, find, make } from "./dom.js";
import { clearTable, ringCard, showHands, showPayout, stamp } from "./felt.js";
import { download, findingOf, showFinding, showHistory, showMessage, showStages } from "./findings.js";
import { forgetPlayer, playHand, prepareBet } from "./hand.js";
import { endedHands, keep, keptHands } from "./store.js";

/** @import { Bet, Ending } from "./hand.js" */
/** @import { Ended, Kept } from "./store.js" */

let chips = Number(find("#chips").dataset.chips);

const picked = (/** @type {string} */ name) => find(`[name=${name}]:checked`).value;

/** @type {(name: string, value: string | number) => void} */
function pick(name, value) {
  const option = find(`[name=${name}][value="${value}"]`);
  if (option) option.checked = true;
}

function showChips(onTheTable = 0) {
  find("#chips").textContent = figure(chips - onTheTable);
}

function showGame() {
  find("#sides").hidden = picked("game") !== "baccarat";
  clearTable(picked("game"));
}

function showCheats() {
  find("#cheats").hidden = !find("#is-crooked").checked;
  document.body.classList.toggle("crooked", find("#is-crooked").checked);
}

/** Sets the controls as they were for this bet. @param {Bet} bet */
function restoreControls({ game, amount, on, house }) {
  pick("game", game);
  pick("amount", amount);
  pick("on", on);
  pick("cheat", house);
  find("#is-crooked").checked = house !== "honest";
}

/** @param {boolean} isOpen */
function takeBets(isOpen) {
  for (const control of ["#games", "#amounts", "#sides", "#deal"]) find(control).disabled = !isOpen;
  if (!isOpen) return;
  find("#bet").hidden = false;
  find("#choices").hidden = true;
}

async function placeBet() {
  takeBets(false);
  const game = /** @type {Bet["game"]} */ (picked("game"));
  const bet = await prepareBet({
    game,
    amount: Number(picked("amount")),
    on: game === "baccarat" ? picked("on") : "main",
    house: find("#is-crooked").checked ? picked("cheat") : "honest",
  });
  const hand = { time: Date.now(), bet };
  // It is kept before the house hears of it, so that no reload can lose a bet.
  await keep(hand);
  await play(hand);
}

/** @param {Kept} hand */
async function play(hand) {
  takeBets(false);
  showGame();
  showChips(hand.bet.amount);
  showStages(0, "current");
  fill(find("#finding"));
  const ending = await playHand(hand.bet, {
    committed: () => showStages(1, "current"),
    ask: askChoice,
    show(game) {
      const stakes = game.hands.reduce((sum, { stake }) => sum + (stake ?? 0), 0);
      const isInsured = game.decisions.some(({ choice }) => choice === "insure");
      showChips((stakes || hand.bet.amount) + (isInsured ? hand.bet.amount / 2 : 0));
      return showHands(game);
    },
  });
  await finish({ ...hand, ending });
}

/** @param {Ended} hand */
async function finish(hand) {
  await keep(hand);
  await forgetPlayer(hand.bet);
  await showEnding(hand.bet, hand.ending);
  chips = hand.ending.report.chips;
  showChips();
  showFinding(hand);
  showHistory(await endedHands());
  takeBets(true);
  find("#deal").focus({ preventScroll: true });
}

/** @type {(bet: Bet, ending: Ending) => Promise<void>} */
async function showEnding(bet, ending) {
  const { verdict, report, refusal } = ending;
  const payout = verdict.game?.result?.[0];
  if (payout && findingOf(ending).tone === "good") return showPayout(payout);
  if (refusal !== null) return stamp("caught", "Caught", "before the deal");
  if (verdict.unused_seed !== null) {
    const blank = { total: null, notes: [], stake: null, returned: null, active: false };
    const hands = verdict.unused_seed.dealt.map(({ pile, cards }) => ({
      ...blank,
      pile: pile ?? "",
      faces: cards.map(({ face }) => face),
    }));
    await showHands({ name: bet.game, hands });
    return stamp("caught", "Caught", "these were your cards");
  }
  // The player would not follow a false record, so the table shows the house's own story under the stamp.
  if (report.claimed) await showHands(report.claimed);
  if (report.planted) ringCard(report.planted);
  if (verdict.verdict === "failed") stamp("caught", "Caught", "the proof fails");
  else stamp("caught.flagged", "Flagged", "not verified for you");
}

/** Trying again starts from what is stored, since another tab may have finished the hand. @param {unknown} error */
function showTrouble(error) {
  showMessage(
    "caution",
    "The game is held up",
    make("p", {}, error instanceof Error ? error.message : `${error}`),
  );
  offer([buttonFor("Try again", "T", () => start().catch(showTrouble))]);
}

async function start() {
  const hands = await keptHands();
  const unfinished = hands.find(({ ending }) => ending === undefined);
  const latest = unfinished ?? hands.at(-1);
  if (latest) restoreControls(latest.bet);
  showGame();
  showCheats();
  const ended = await endedHands();
  const last = ended.at(-1);
  chips = last?.ending.report.chips ?? chips;
  showChips();
  showHistory(ended);
  if (unfinished) return play(unfinished);
  if (last) showFinding(last);
  takeBets(true);
}

find("#games").addEventListener("change", showGame);
find("#is-crooked").addEventListener("change", showCheats);
find("#download").addEventListener("click", async () => download(await endedHands(), "casino-history.jsonl"));
find("#bet").addEventListener("submit", (event) => {
  event.preventDefault();
  placeBet().catch(showTrouble);
});
start().catch(showTrouble);
