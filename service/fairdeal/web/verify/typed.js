// Reading what a person types: lines, and the cards that they saw.

import { readFace } from "../package/cards.js";
import { Unreadable } from "../package/errors.js";

const MOST_WORDS_IN_A_CARD = 3;

/** The lines that are not empty, each exactly as typed. */
export function linesOf(text) {
  return text.split(/\r?\n/).filter((line) => line !== "");
}

/** One pile a line: `board@12 = As (Kd 7c) ?`. With no pile named, it is `ownPile`, which may be null. */
export function readSightings(text, deckFaces, ownPile) {
  return linesOf(text)
    .filter((line) => line.trim() !== "")
    .map((line) => {
      const equals = line.indexOf("=");
      const [, name, step = "0"] = /^(.*?)(?:@\s*(\d{1,4}))?$/s.exec(
        line.slice(0, Math.max(equals, 0)).trim(),
      );
      const pile = name.trim() || ownPile;
      if (pile === null)
        throw new Unreadable("This deal has several seats. Enter yours, so that your cards can be found.");
      return { pile, faces: readFaces(line.slice(equals + 1), deckFaces), round: Number(step) };
    });
}

function readFaces(text, deckFaces) {
  const faces = [];
  let group = null;
  for (const token of tokensOf(text, deckFaces)) {
    if (deckFaces.includes(token) || !"()?".includes(token)) (group ?? faces).push(token);
    else if (token === "?") (group ?? faces).push(null);
    else if (token === "(" && group === null) faces.push((group = []));
    else if (token === ")" && group !== null) group = null;
    else throw new Unreadable("The brackets round your cards do not pair up.");
  }
  if (group !== null) throw new Unreadable("A bracket round your cards is not closed.");
  return faces;
}

/** Brackets, question marks and cards. A card may be several words, so the longest reading wins. */
function* tokensOf(text, deckFaces) {
  let rest = text;
  while ((rest = rest.replace(/^(?:[\s,;]|and\s)+/, "")) !== "") {
    const ownFaces = deckFaces.filter(
      (face) => rest.startsWith(face) && /^(?:$|[\s,;)])/.test(rest.slice(face.length)),
    );
    const phrases = Array.from(
      { length: MOST_WORDS_IN_A_CARD },
      (_, more) => new RegExp(`^(?:[()?]|[^\\s,;()?]+(?:\\s+[^\\s,;()?]+){0,${more}})`).exec(rest)[0],
    );
    const readings = [...ownFaces, ...phrases.filter((phrase) => readFace(phrase, deckFaces) !== null)];
    const token = readings.sort((a, b) => b.length - a.length)[0] ?? phrases[0];
    yield token;
    rest = rest.slice(token.length);
  }
}
