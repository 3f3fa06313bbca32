// The checks that need the player's own evidence, and what still keeps a verdict from being personal.

import { nameOf, readFace } from "./cards.js";
import { passed, skipped } from "./checks.js";
import { hashOfSeed } from "./crypto.js";
import { Failure, Slip } from "./errors.js";
import { canonical } from "./json.js";
import { counted, listed, quote } from "./words.js";

const trimmed = (seed) => seed.trim();
const NORMAL_FORMS = ["NFC", "NFD", "NFKC", "NFKD"];
const SEED_ALTERATIONS = [
  ["once the spaces or line breaks round it are trimmed", trimmed],
  ...NORMAL_FORMS.map((form) => [`once its Unicode is normalised (${form})`, (seed) => seed.normalize(form)]),
  ...NORMAL_FORMS.map((form) => [
    `once trimmed and normalised (${form})`,
    (seed) => trimmed(seed).normalize(form),
  ]),
  ["in lower case", (seed) => trimmed(seed).toLowerCase()],
];

/** A slip is an explanation only if nothing worse was found beside it. */
function throwWorst(failures) {
  const found = failures.filter(Boolean);
  if (found.length > 0) throw found.find((failure) => !(failure instanceof Slip)) ?? found[0];
}

export function checkMyReceipt({ steps, evidence }) {
  if (evidence.receipts.length === 0) return skipped("No saved receipt was given.");
  throwWorst(evidence.receipts.map(({ entry }) => receiptFailure(entry, steps)));
  return passed(
    `The proof has what you saved, byte for byte (${counted(evidence.receipts.length, "receipt")}).`,
  );
}

function receiptFailure(saved, steps) {
  if (saved.deal !== steps[0].entry.deal) {
    return new Slip(
      `Your receipt is of another deal, ${saved.deal}. If that is the deal you played, check its proof instead.`,
    );
  }
  if (saved.step >= steps.length) {
    const stops = `Your receipt is of step ${saved.step}, and this proof stops at step ${steps.length - 1}`;
    const ended = ["close", "void"].includes(steps.at(-1).entry.type);
    return ended
      ? new Failure(`${stops}, where it ends the deal.`)
      : new Slip(`${stops}. Get a newer proof.`);
  }
  if (canonical(saved) === canonical(steps[saved.step].entry)) return null;
  return new Failure(`Step ${saved.step} in this proof is not the step ${saved.step} that you saved.`);
}

export async function checkMySeed({ deal, evidence, myRounds }) {
  if (evidence.seeds.length === 0) return skipped("No seed of yours was given.");
  const places = new Map(
    deal.rounds.flatMap((round) => round.seats.map(({ seat, seed_hash }) => [seed_hash, { round, seat }])),
  );
  const failures = [];
  for (const seed of evidence.seeds) {
    const place = await placeOfSeed(seed, places);
    if (place === null) {
      failures.push(await missingSeedFailure(seed, places, deal));
    } else if (evidence.seat !== null && place.seat !== evidence.seat) {
      failures.push(
        new Slip(
          `Your seed is in the seat ${quote(place.seat)}, not ${quote(evidence.seat)}. Check which seat was yours.`,
        ),
      );
    } else {
      myRounds.add(place.round);
    }
  }
  throwWorst(failures);
  const used = [...myRounds].filter(({ seeds }) => seeds !== null).length;
  if (used === 0) return passed("Nothing contradicts your seed, but no shuffle has used it.");
  return passed(`Your seed went into ${used} of ${counted(deal.rounds.length, "round")}.`);
}

/** `places` maps each listed hash, or null for a lone seat without one, to its {round, seat}. */
async function placeOfSeed(seed, places) {
  const lone = places.get(null);
  if (lone) return lone.round.seeds === null || lone.round.seeds[0] === seed ? lone : null;
  // A lone surrogate has no UTF-8, so it has no hash.
  return /\p{Cs}/u.test(seed) ? null : (places.get(await hashOfSeed(seed)) ?? null);
}

async function missingSeedFailure(seed, places, deal) {
  for (const [how, alter] of SEED_ALTERATIONS) {
    if (await placeOfSeed(alter(seed), places)) {
      return new Slip(
        `Your seed ${quote(seed)} matches only ${how}. A seed is used exactly as sent: ` +
          "if you copied it loosely, enter it again; if you really sent it like this, it was changed.",
      );
    }
  }
  const typed = trimmed(seed).toLowerCase();
  if (places.has(typed)) return new Slip("That is the hash of a seed. Enter the seed itself.");
  if (typed === deal.ending?.server_seed || typed === deal.terms.server_seed_hash) {
    return new Slip("That is the server's seed or its hash. Enter the seed that you sent.");
  }
  return new Failure(`Your seed ${quote(seed)} has no place in this deal.`);
}

export function checkMyCards(inquiry) {
  const { deal, evidence, serverSeed } = inquiry;
  if (evidence.saw.length === 0) return skipped("No cards that you saw were given.");
  if (deal.terms.reveal === "seed" && serverSeed === null)
    return skipped("Your cards cannot be checked until the deal ends.");
  throwWorst(evidence.saw.map((sighting) => sightingFailure(sighting, inquiry)));
  return passed(
    `What you saw is what was dealt (${counted(evidence.saw.flatMap(({ faces }) => faces.flat()).length, "card")}).`,
  );
}

function sightingFailure({ pile, faces: typed, round: step }, { deal, evidence, faces, myRounds }) {
  const deckFaces = deal.terms.deck?.cards ?? [];
  const unknown = typed.flat().find((face) => face !== null && readFace(face, deckFaces) === null);
  if (unknown !== undefined)
    return new Slip(`${quote(unknown)} is not a card. Write cards as Th, 10♥ or Ten of Hearts.`);
  const groups = typed.map((group) => [group].flat().map((face) => face && readFace(face, deckFaces)));
  const seen = groups.flat();
  const firstArrivals = (round) => round?.arrivals.get(pile)?.slice(0, seen.length) ?? [];
  const facesAt = (positions) => positions.map((position) => faces.get(position) ?? null);

  const round = deal.rounds.find((each) => each.step === step);
  const positions = firstArrivals(round);
  const dealt = facesAt(positions);
  const where = `${quote(pile)}${deal.rounds.length > 1 ? ` in the round opened at step ${step}` : ""}`;
  if (evidence.seeds.length > 0 && positions.some((position) => !myRounds.has(deal.drawn[position].round))) {
    return new Failure(`A card that reached ${where} came from a shuffle that had no seed of yours.`);
  }
  if (groupsMatch(groups, dealt)) return null;

  if (round === undefined) {
    return new Slip(
      `No round was opened at step ${step}. Rounds open at ${listed(deal.rounds.map((each) => `step ${each.step}`))}.`,
    );
  }
  if (!deal.rounds.some(({ arrivals }) => arrivals.has(pile)) && deal.piles.size > 0) {
    return new Slip(
      `No card ever reached ${quote(pile)}. The piles are ${listed([...deal.piles.keys()].map(quote))}.`,
    );
  }
  if (groupsMatch([seen], dealt)) {
    return new Slip(
      `These are the right cards in another order: ${where} got ${namesOf(dealt)}. If you saw them all at once, put them in brackets.`,
    );
  }
  if (groupsMatch(groups, dealt, { secretsMatch: true })) {
    return new Slip(
      `This proof keeps cards of ${where} secret, so it cannot confirm them. For your own hidden cards, ask the game for your seat's proof.`,
    );
  }
  const later = step === 0 && deal.rounds.find((each) => groupsMatch(groups, facesAt(firstArrivals(each))));
  if (later)
    return new Slip(
      `Those cards reached ${quote(pile)} in the round opened at step ${later.step}, not the first. Name that round, if it is when you saw them.`,
    );
  return new Failure(`You saw ${namesOf(seen)}, but ${where} got ${namesOf(dealt)}.`);
}

/** Whether `dealt` (null where secret) is the `groups` seen (null where face down), in any order within a group. */
function groupsMatch(groups, dealt, { secretsMatch = false } = {}) {
  const left = [...dealt];
  return groups.every((group) => {
    const candidates = left.splice(0, group.length);
    const take = (face) =>
      candidates.includes(face) && candidates.splice(candidates.indexOf(face), 1).length > 0;
    return (
      candidates.length === group.length &&
      group.every((face) => face === null || take(face) || (secretsMatch && take(null)))
    );
  });
}

function namesOf(faces) {
  return listed(faces.map((face) => (face === null ? "a face-down card" : nameOf(face)))) || "no card";
}

/** Sentences on what keeps a deal that failed no check from being personal. None, if it is. */
export function whatIsMissing({ deal, evidence, myRounds }, checks) {
  const didPass = (name) => checks.some((check) => check.name === name && check.result === "pass");
  const missing = [];
  if (!didPass("key")) missing.push("The operator's key, pinned before you played.");
  if (!didPass("my_seed")) missing.push("The seed that you sent.");

  const saved = new Set(evidence.receipts.map(({ entry }) => entry.step));
  const unsaved = [...myRounds].filter(({ step }) => !saved.has(step)).map(({ step }) => `step ${step}`);
  if (!didPass("my_receipt")) missing.push("The receipt that you saved before sending your seed.");
  else if (unsaved.length > 0)
    missing.push(`The receipt that opened each of your rounds: ${listed(unsaved)}.`);

  if (!evidence.saw.some(({ faces }) => faces.flat().some((face) => face !== null)))
    missing.push("A card that you saw face up.");
  else if (!didPass("my_cards")) missing.push("The end of the deal: your cards cannot be checked before it.");

  const myLast = Math.max(...[...myRounds].map(({ step }) => step));
  const foreign = deal.rounds.find((round) => round.step < myLast && round.drawn > 0 && !myRounds.has(round));
  if (foreign) {
    missing.push(
      `A seed of yours in the round opened at step ${foreign.step}: the cards drawn there decided what was left for you.`,
    );
  }
  return missing;
}
