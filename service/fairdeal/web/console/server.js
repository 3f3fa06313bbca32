// Calls to the API. The key lives in the tab's own storage, and travels only in a header.

const KEY = "fairdeal-auditor-key";
const REFUSALS = {
  401: "This server does not know that key. It may be mistyped, or revoked.",
  403: "That is a dealer's key. The console needs an auditor's or an admin's.",
};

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
export async function send(path, { body, key = sessionStorage.getItem(KEY) } = {}) {
  const headers = { Authorization: `Bearer ${key}`, ...(body && { "Content-Type": "application/json" }) };
  let response, reply;
  try {
    response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
    reply = await response.blob();
  } catch {
    throw new Error("The server did not answer. Check your connection.");
  }
  if (response.ok) return reply;
  if (response.status === 401 && key === sessionStorage.getItem(KEY)) {
    signOut();
    session.dispatchEvent(new CustomEvent("refused", { detail: REFUSALS[401] }));
  }
  const detail = await parsed(reply).then(
    (problem) => problem?.detail,
    () => null, // a proxy's error page
  );
  throw new Error(
    REFUSALS[response.status] ??
      (detail ? `The server says: ${detail}` : `The server gave an error (${response.status}).`),
  );
}

export const get = (path, query = {}) => send(`${path}?${new URLSearchParams(query)}`).then(parsed);

export const parsed = async (blob) => JSON.parse(await blob.text());
