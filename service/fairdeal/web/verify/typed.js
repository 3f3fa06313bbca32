// Reading what a person types.

/** The lines that are not empty, each exactly as typed. */
export function linesOf(text) {
  return text.split(/\r?\n/).filter((line) => line !== "");
}
