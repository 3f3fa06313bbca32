// Runs the Node Dealer for the Python tests. Each line of input is a list of calls to make at the same moment,
// and each line of output is their outcomes.

import { createInterface } from "node:readline";
import { Dealer } from "../../service/fairdeal/web/package/dealer.js";

let dealer;

async function perform({ method, args }) {
  if (method === "new") {
    dealer = new Dealer(...args);
    return null;
  }
  const result = await dealer[method](...args);
  if (!result[Symbol.asyncIterator]) return result;
  const items = [];
  for await (const item of result) items.push(item);
  return items;
}

function outcome(call) {
  return perform(call).then(
    (value) => ({ value }),
    (error) => ({ error: { ...error, name: error.name, message: error.message } }),
  );
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await Promise.all(JSON.parse(line).map(outcome))));
}
