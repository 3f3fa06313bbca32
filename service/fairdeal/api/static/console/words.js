// Numbers, times and other people's text, for reading.

/** Spells out the characters that could hide or reorder the text around them. */
export function visible(text) {
  return text.replace(
    /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu,
    (mark) => `\\u{${mark.codePointAt(0).toString(16)}}`,
  );
}

export const number = (value) => value.toLocaleString("en");

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

/** Two figures, so that a rare thing is not rounded to nothing. */
export function percent(share) {
  return share.toLocaleString("en", { style: "percent", maximumSignificantDigits: share > 0.99 ? 4 : 2 });
}

export const readableTime = (time) => `${time.slice(0, 10)} ${time.slice(11, 19)}`;

export const DAY = 86_400_000;

export const dayOf = (moment) => new Date(moment).toISOString().slice(0, 10);
