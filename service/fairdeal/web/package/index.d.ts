// The types of a Dealer's requests are in "fairdeal/dealer".

export { type Deal, Dealer, type DealerOptions, Unreachable } from "./dealer.js";
export * from "./fairdeal.js";
