// Calls to the API. The key lives in the tab's own storage, and travels only in a header.

const KEY = "fairdeal-auditor-key";
const REFUSALS = {
  401: "This server does not know that key. It may be mistyped, or revoked.",
  403: "That is a dealer's key. The console needs an auditor's or an admin's.",
};
const NOT_ADMIN = "Only an admin's key can erase. Sign out, and sign in with one.";
// The server's own words for these are for a backend, which retries a write.
const OUTAGES = {
  overloaded: "The server is too busy just now. Try again in a moment.",
  unavailable: "The server cannot reach its database just now. Try again in a moment.",
  unfit_to_serve: "The server has found a fault in its data or keys. Its own log tells the operator what.",
};

/** The seconds to wait for work that reads a whole period, such as a report. */
export const PATIENT = 180;

/** Emits `refused`, with the reason, when the key stops working. */
export const session = new EventTarget();

export const isSignedIn = () => sessionStorage.getItem(KEY) !== null;
export const signOut = () => sessionStorage.removeItem(KEY);

export async function signIn(key) {
  if (!/^[!-~]+$/.test(key)) throw new Error("That is not a key: a key is one word, in plain ASCII.");
  await send("v1/audit/deals?limit=1", { key });
  sessionStorage.setItem(KEY, key);
}

/** The reply as a Blob, to a GET or, with `body`, to a POST. Failures are Errors that people can read. */
export async function send(path, options = {}) {
  // A busy server may itself keep a request waiting for 30 seconds.
  const { body, key = sessionStorage.getItem(KEY), seconds = 45 } = options;
  const headers = { Authorization: `Bearer ${key}`, ...(body && { "Content-Type": "application/json" }) };
  let response, reply;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), 1000 * seconds);
  try {
    const method = body ? "POST" : "GET";
    response = await fetch(path, { method, headers, body: JSON.stringify(body), signal: deadline.signal });
    reply = await response.blob();
  } catch {
    if (deadline.signal.aborted) throw new Error(`The server did not answer within ${seconds} seconds.`);
    throw new Error("The server did not answer. Check your connection.");
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return reply;
  if (response.status === 401 && key === sessionStorage.getItem(KEY)) {
    signOut();
    session.dispatchEvent(new CustomEvent("refused", { detail: REFUSALS[401] }));
  }
  if (response.status === 403 && path.startsWith("v1/audit/erase")) throw new Error(NOT_ADMIN);
  const { code, detail } = (await parsed(reply).catch(() => null)) ?? {}; // a proxy's error page has neither
  throw new Error(
    REFUSALS[response.status] ??
      OUTAGES[code] ??
      (detail ? `The server says: ${detail}` : `The server gave an error (${response.status}).`),
  );
}

export const get = (path, query = {}, options = {}) =>
  send(`${path}?${new URLSearchParams(query)}`, options).then(parsed);

export const parsed = async (blob) => JSON.parse(await blob.text());
