// Calls to the public API, as the signed-in user.
import { adjustClock, now } from "./clock.js";
import { currentToken, reject } from "./credential.js";
import { queryText, route } from "./router.js";

/** @import { Query } from "./router.js" */

const DEADLINE_MS = 20_000;
const RETRY_SECONDS = 3;

/** A call that failed. The status is 0 if there was no answer. */
export class Problem extends Error {
  /** @param {number} status @param {string} detail @param {{ field?: string, wait?: number }} more */
  constructor(status, detail, { field, wait = 0 } = {}) {
    super(detail);
    this.status = status;
    this.field = field;
    this.isTemporary = status === 0 || status === 429 || status >= 500;
    this.retryAt = now() + 1000 * Math.max(wait, RETRY_SECONDS);
  }

  /** Anything else is a fault in the console, and is thrown on. @param {unknown} error */
  static from(error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}

/** A header holds bytes, and the API reads them as UTF-8. @param {string} text */
function headerValue(text) {
  return String.fromCharCode(...new TextEncoder().encode(text));
}

/** crypto.randomUUID() is missing from pages served over plain HTTP. */
export function newIdempotencyKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * @typedef {object} Options
 * @property {Query} [query]
 * @property {object | string} [body] a string is JSON already
 * @property {string} [idempotencyKey]
 * @property {string} [token] in place of the signed-in one
 * @property {string | null} [account] in place of the one in the URL
 */

/** @param {Options & { token: string }} options */
function headersFor({ token, body, idempotencyKey, account = route.account }) {
  return {
    Authorization: `Bearer ${headerValue(token)}`,
    ...(account !== null && { "Hookfleet-Account": headerValue(account) }),
    ...(body && { "Content-Type": "application/json" }),
    ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }),
  };
}

/**
 * Gives the answer's JSON, or throws a Problem.
 * @template T
 * @param {string} method @param {string} path below /v1 @param {Options} [options]
 * @returns {Promise<T>}
 */
export async function call(method, path, options = {}) {
  const { token = currentToken() ?? "", query = {}, body } = options;
  const response = await fetch(`../v1${path}${queryText(query)}`, {
    method,
    headers: headersFor({ ...options, token }),
    body: typeof body === "object" ? JSON.stringify(body) : body,
    signal: AbortSignal.timeout(DEADLINE_MS),
  }).catch(() => {
    throw new Problem(0, "there was no answer");
  });
  adjustClock(response.headers.get("Date"));
  const answer = await response.json().catch(() => null); // a proxy's error page is not JSON
  if (response.ok && (answer || response.status === 204)) return answer;
  if (response.ok) throw new Problem(0, "the answer was cut short");
  if (response.status === 401) reject(token);
  throw new Problem(response.status, answer?.detail ?? `the answer was HTTP ${response.status}`, {
    field: answer?.field,
    wait: Number(response.headers.get("Retry-After")) || 0,
  });
}
