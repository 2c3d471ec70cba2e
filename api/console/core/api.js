// Calls to the public API, as the signed-in user. Every change carries an idempotency key, which it
// keeps until it has been answered.
import { adjustClock, now } from "./clock.js";
import { currentToken, ownAccount, reject } from "./credential.js";
import { queryText, route } from "./router.js";
import { forget, recall, remember } from "./unanswered.js";

/** @import { Query } from "./router.js" */

const DEADLINE_MS = 20_000;
const RETRY_SECONDS = 3;

/** A call that failed. The status is 0 if there was no answer. */
export class Problem extends Error {
  /** It was a change, which may have been made all the same. */
  isUnanswered = false;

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
 * @property {string | null} [etag] act only if the thing is still as this says
 * @property {boolean} [givesSecret] the answer holds one that cannot be had otherwise
 * @property {boolean} [changesNothing] for a POST that needs no key
 * @property {string} [idempotencyKey] for a caller that keeps track of its own tries
 * @property {string} [token] in place of the signed-in one
 * @property {string | null} [account] in place of the one in the URL
 */

/** @param {Options & { token: string }} options */
function headersFor({ token, body, etag, idempotencyKey, account = route.account }) {
  return {
    Authorization: `Bearer ${headerValue(token)}`,
    ...(account !== null && { "Hookfleet-Account": headerValue(account) }),
    ...(body && { "Content-Type": "application/json" }),
    ...(etag && { "If-Match": etag }),
    ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }),
  };
}

/** @type {WeakMap<object, { text: string, etag: string | null }>} */
const sources = new WeakMap();

/** @param {object} answer from call() */
export const etagOf = (answer) => sources.get(answer)?.etag ?? null;

/** An answer as it came, with its long numbers unrounded. @param {object} answer from call() */
export const textOf = (answer) => sources.get(answer)?.text ?? JSON.stringify(answer);

/** Null if it is cut short, or is a proxy's error page. @param {Response} response */
async function readAnswer(response) {
  try {
    const text = await response.text();
    const answer = JSON.parse(text);
    sources.set(answer, { text, etag: response.headers.get("ETag") });
    return answer;
  } catch {
    return null;
  }
}

/** @param {string} method @param {string} path @param {Options & { body?: string }} options */
async function exchange(method, path, options) {
  const { token = currentToken() ?? "", query = {}, body } = options;
  const response = await fetch(`../v1${path}${queryText(query)}`, {
    method,
    headers: headersFor({ ...options, token }),
    body,
    signal: AbortSignal.timeout(DEADLINE_MS),
  }).catch(() => {
    throw new Problem(0, "there was no answer");
  });
  adjustClock(response.headers.get("Date"));
  const answer = await readAnswer(response);
  if (response.ok && (answer || response.status === 204)) return answer;
  if (response.ok) throw new Problem(0, "the answer was cut short");
  if (response.status === 401) reject(token);
  throw new Problem(response.status, answer?.detail ?? `the answer was HTTP ${response.status}`, {
    field: answer?.field,
    wait: Number(response.headers.get("Retry-After")) || 0,
  });
}

/** @param {string} method @param {string} path @param {Options} [options] */
function targetOf(method, path, { account = route.account, query = {} } = {}) {
  return `${account ?? ownAccount} ${method} ${path}${queryText(query)}`;
}

/** The body of the last change to this path, if it has had no answer. @param {string} method @param {string} path */
export const unansweredBody = (method, path) => recall(targetOf(method, path))?.body;

/** Makes the next such change a new one. @param {string} method @param {string} path */
export const giveUpOn = (method, path) => forget(targetOf(method, path));

/** These come before the API looks at the key, so they say nothing of an earlier try. @param {Problem} problem */
export const isTurnedAway = ({ status }) => [401, 403, 429].includes(status);

/** @param {string} method @param {string} path @param {Options & { body?: string }} options */
async function change(method, path, options) {
  const { body, givesSecret = false } = options;
  const target = options.idempotencyKey ? null : targetOf(method, path, options);
  const earlier = target ? recall(target) : undefined;
  const sent =
    earlier && earlier.body === body
      ? earlier
      : {
          key: options.idempotencyKey ?? newIdempotencyKey(),
          body,
          sentAt: Date.now(),
          givesSecret,
        };
  try {
    const answer = await exchange(method, path, { ...options, idempotencyKey: sent.key });
    if (target) forget(target);
    return answer;
  } catch (error) {
    const problem = Problem.from(error);
    problem.isUnanswered = problem.status === 0 || problem.status >= 500;
    if (target && problem.isUnanswered) remember(target, sent);
    else if (target && !isTurnedAway(problem)) forget(target);
    throw problem;
  }
}

/**
 * Gives the answer's JSON, or throws a Problem.
 * @template T
 * @param {string} method @param {string} path below /v1 @param {Options} [options]
 * @returns {Promise<T>}
 */
export function call(method, path, options = {}) {
  const body = typeof options.body === "object" ? JSON.stringify(options.body) : options.body;
  const send = method === "GET" || options.changesNothing ? exchange : change;
  return send(method, path, { ...options, body });
}
