import assert from "node:assert/strict";
import test from "node:test";

import { verify } from "../../service/fairdeal/web/package/fairdeal.js";
import { Dealer, OPERATOR, failureOf, hash, playerOf, proofOf } from "./support.mjs";

const saw = (pile, faces, round = 0) => ({ saw: [{ pile, faces, round }] });
const twoCards = proofOf("two-cards");
const poker = proofOf("poker-seat-view");
const shoe = proofOf("shoe-with-an-abandoned-round");
const accented = new Dealer();
accented.play(["café"]);

const SLIPS = {
  "a seed with a space": [twoCards, { seeds: ["lucky "] }, "my_seed", /trimmed/],
  "a hashed seed with a line break": [shoe, { seeds: ["lucky\r\n"] }, "my_seed", /trimmed/],
  "a decomposed seed": [accented.close(), { seeds: ["cafe\u0301"] }, "my_seed", /normalised/],
  "a seed that a phone capitalised": [twoCards, { seeds: ["Lucky"] }, "my_seed", /lower case/],
  "the seed's hash": [shoe, { seeds: [hash("lucky")] }, "my_seed", /hash of a seed/],
  "the server's seed": [
    twoCards,
    { seeds: [twoCards.receipts.at(-1).entry.server_seed] },
    "my_seed",
    /server's seed/,
  ],
  "the wrong seat": [shoe, { seeds: ["new-1"], seat: "s2" }, "my_seed", /in the seat 's1'/],
  "half a key": [twoCards, { keys: [twoCards.log.key.slice(0, -5)] }, "key", /not a whole key/],
  "another deal's receipt": [twoCards, { receipts: [poker.receipts[0]] }, "my_receipt", /another deal/],
  "a proof older than the receipt": [
    { ...twoCards, receipts: twoCards.receipts.slice(0, 2), log: null },
    { receipts: twoCards.receipts },
    "my_receipt",
    /newer proof/,
  ],
  "cards in another order": [twoCards, saw("player", ["Qh", "4h"]), "my_cards", /another order/],
  "hole cards against a proof that hides them": [poker, saw("s2", ["As", "Ks"]), "my_cards", /seat's proof/],
  "a typing mistake": [twoCards, saw("player", ["4x"]), "my_cards", /'4x' is not a card/],
  "a misspelt pile": [poker, saw("Board", ["2h"]), "my_cards", /the piles are/],
  "a later round's cards": [shoe, saw("s1", ["2d", "3d"]), "my_cards", /type 's1#3=' before them/],
  "a round that is not one": [shoe, saw("s1", ["2d"], 2), "my_cards", /No round was opened at step 2/],
};
for (const [name, [proof, player, check, detail]] of Object.entries(SLIPS)) {
  test(`explains ${name}`, async () => {
    const verdict = await verify(proof, player);
    assert.deepEqual([verdict.verdict, verdict.slip, failureOf(verdict).name], ["failed", true, check]);
    assert.match(failureOf(verdict).detail, detail);
  });
}

const NO_SLIPS = {
  "another card": [twoCards, saw("player", ["4h", "Ah"])],
  "a face more than was dealt": [twoCards, saw("player", ["4h", "Qh", "Ah"])],
  "one card claimed twice": [twoCards, saw("player", [["4h", "4h"]])],
  "a wrong card beside a slip": [poker, { saw: [...saw("s2", ["As"]).saw, ...saw("board", ["As"]).saw] }],
  "another seed": [twoCards, { seeds: ["unlucky"] }],
  "another key": [twoCards, { keys: [OPERATOR.key] }],
  "a second commitment for one deal": [
    twoCards,
    { receipts: new Dealer({ deal: twoCards.receipts[0].entry.deal }).receipts },
  ],
  "old cards passed off as new": [
    proofOf("old-cards-passed-off-as-new"),
    playerOf("old-cards-passed-off-as-new"),
  ],
};
for (const [name, [proof, player]] of Object.entries(NO_SLIPS)) {
  test(`does not excuse ${name}`, async () => {
    const { verdict, slip } = await verify(proof, player);
    assert.deepEqual([verdict, slip], ["failed", false]);
  });
}

for (const [field, sentence] of Object.entries({
  keys: /key/,
  receipts: /receipt/,
  seeds: /seed/,
  saw: /card/,
})) {
  test(`without ${field}, says that just that is missing`, async () => {
    const { verdict, personal, missing } = await verify(twoCards, { ...playerOf("two-cards"), [field]: [] });
    assert.deepEqual([verdict, personal, missing.length], ["verified", false, 1]);
    assert.match(missing[0], sentence);
  });
}
