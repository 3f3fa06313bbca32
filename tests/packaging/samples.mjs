// Real values of each declared type, from a real server. test_npm.py runs this in a fresh project.

import { Dealer, Player, verifyHistory } from "fairdeal";

const dealer = new Dealer(SERVICE_URL, API_KEY);
const players = { player: crypto.randomUUID() };
const samples = [];

function noteDeal(deal) {
  samples.push(['Omit<dealer.Deal, "faces" | "forPlayer">', deal]);
  return deal;
}

async function noteEnd(player, deal) {
  noteDeal(await dealer.get(deal));
  samples.push(["main.Verdict", await player.verify(await dealer.proof(deal, "player"))]);
  samples.push(['main.Player["evidence"]', player.evidence]);
}

for (const terms of [{ game: "blackjack" }, { game: "hilo", rules: { edge: 200 } }]) {
  const player = new Player({ keys: [KEY] });
  let deal = noteDeal(await dealer.create({ ...terms, players }));
  deal = await dealer.shuffle(deal, { client_seed: await player.release(deal.forPlayer(), terms) });
  while ((await player.follow(noteDeal(deal).forPlayer())).turn) {
    samples.push(["main.Game", player.game]);
    deal = await dealer.decide(deal, await player.decide(player.game.turn.default));
  }
  await noteEnd(player, deal);
}

for (const [index, reveal] of ["cards", "seed"].entries()) {
  const player = new Player({ keys: [KEY] });
  const terms = { reveal, plan: "draw5", table: players.player };
  const deal = await dealer.create({ ...terms, players });
  const seed = await player.release(deal.forPlayer(), { ...terms, number: index + 1 });
  if (reveal === "seed") {
    await dealer.void(deal, { reason: "seed_missing" });
  } else {
    const draw = { count: 5, show: true };
    const dealt = noteDeal(await dealer.shuffle(deal, { client_seed: seed, draw, close: true }));
    await player.saw("player", dealt.faces());
  }
  await noteEnd(player, deal);
}

const hands = ["no proof"];
for await (const proof of dealer.history(players.player)) hands.push(proof);
for await (const listed of dealer.deals(players)) samples.push(["dealer.ListedDeal", listed]);
samples.push(["dealer.Proof", hands[1]], ["main.HistoryReport", await verifyHistory(hands, { keys: [KEY] })]);
