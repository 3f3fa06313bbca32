// Reads cases from standard input, each a line of [proof as base64, player as JSON text], and prints their verdicts.

import { readFileSync } from "node:fs";

import { Unreadable, verify } from "../../service/fairdeal/web/package/fairdeal.js";

const AT_ONCE = 64;

async function verdictOf(line) {
  const [proof, player] = JSON.parse(line);
  try {
    return await verify(Buffer.from(proof, "base64"), player);
  } catch (error) {
    return { verdict: error instanceof Unreadable ? "unreadable" : "crashed", error: error.stack };
  }
}

const lines = readFileSync(0, "utf8").split("\n").filter(Boolean);
for (let start = 0; start < lines.length; start += AT_ONCE) {
  const verdicts = await Promise.all(lines.slice(start, start + AT_ONCE).map(verdictOf));
  console.log(verdicts.map((verdict) => JSON.stringify(verdict)).join("\n"));
}
