// Why a delivery is as it is, in plain words, and what to do about it.
import { capitalised, count } from "./format.js";
import { waitOf } from "./waits.js";

/** @import { Attempt, Delivery, DeliveryDetail, Failure, Webhook } from "../core/types.js" */
/** @typedef {[what: string, advice: string]} Cause */

/** @type {Record<string, Cause>} */
const ERRORS = {
  timeout: [
    "The endpoint did not answer in time.",
    "Answer as soon as the event is stored and do slow work afterwards, or raise the timeout in the settings.",
  ],
  dns: [
    "The endpoint’s host name could not be looked up.",
    "Check the URL for a typo, and that the name has a public DNS record.",
  ],
  network: [
    "The connection was refused or broke off.",
    "Check that the server is running, and that no firewall is in the way.",
  ],
  tls: [
    "A secure connection could not be made.",
    "Check that the certificate has not expired, covers this host name and comes with its chain, and that the server does not insist on a client certificate.",
  ],
  token: [
    "The token server gave no OAuth2 token, so nothing was sent.",
    "Check that it is running, and the webhook’s client id, secret and scope.",
  ],
  blocked: [
    "The URL leads to a private address, so nothing was sent.",
    "Use an address that can be reached from the internet.",
  ],
};

/** By status, or else by its first digit. @type {Record<number, Cause>} */
const STATUSES = {
  3: [
    "The endpoint answered with a redirect.",
    "Redirects are not followed. Put the final address in the URL.",
  ],
  4: ["The endpoint rejected the request.", "Its response may say why."],
  401: [
    "The endpoint did not accept the request as authentic.",
    "Check that it verifies with the current signing secret, and any credentials in the URL or headers.",
  ],
  403: ["The endpoint denied access.", "Look for a firewall rule, or a failed signature check."],
  404: ["The endpoint has nothing at this path.", "Check the URL, and that the route is deployed."],
  405: ["The endpoint does not accept POST requests at this path.", "Let the route take POST."],
  408: ["The endpoint gave up waiting for the request.", "It may be overloaded."],
  410: ["The endpoint says that it is gone for good.", "Change the URL, or disable this webhook."],
  413: ["The payload is too large for the endpoint.", "Raise its limit on request bodies."],
  415: [
    "The endpoint does not accept this content type.",
    "Let it take the type shown with the payload.",
  ],
  429: [
    "The endpoint asked for fewer requests.",
    "Set a rate limit in the settings that it can keep up with.",
  ],
  5: ["The endpoint ran into an error of its own.", "Look in its logs at the time of the attempt."],
  502: [
    "A gateway could not reach the server behind it.",
    "Check that the application is running.",
  ],
  503: ["The endpoint was unavailable.", "It may have been overloaded, or down for a deploy."],
  504: [
    "A gateway gave up waiting for the server behind it.",
    "Look for slow work in the handler.",
  ],
};

/** @type {Record<string, string>} */
const ERROR_NAMES = {
  timeout: "Timed out",
  dns: "DNS error",
  network: "Connection error",
  tls: "TLS error",
  blocked: "Blocked",
  token: "No token",
};

/** Those with a cause are explained by it, the others by their last attempt.
 * @type {Record<string, { label: string, cause?: Cause }>} */
const REASONS = {
  exhausted: { label: "out of retries" },
  refused: { label: "refused by the endpoint" },
  blocked: { label: "private address", cause: ERRORS.blocked },
  expired: {
    label: "held back too long",
    cause: [
      "It was held back for 72 hours, by a pause or by an endpoint that could not keep up.",
      "Resend it if it is still wanted.",
    ],
  },
  oversized: {
    label: "too large",
    cause: [
      "The template made more than 1 MiB of this event, so nothing was sent.",
      "Change the template, and resend it.",
    ],
  },
  lost: {
    label: "no outcome recorded",
    cause: [
      "No outcome was recorded, so it may or may not have arrived.",
      "A resend has the same event id, so the endpoint can drop a duplicate.",
    ],
  },
  disabled: {
    label: "webhook disabled",
    cause: ["The webhook, or its account, was disabled when it was due.", ""],
  },
  deleted: { label: "webhook deleted", cause: ["The webhook was deleted before it was due.", ""] },
};

/** @param {Attempt} attempt */
export const succeeded = ({ httpStatus }) => Math.floor((httpStatus ?? 0) / 100) === 2;

/** @param {Attempt | Failure} attempt */
export function attemptLabel({ httpStatus, error }) {
  return httpStatus ? `HTTP ${httpStatus}` : (ERROR_NAMES[error ?? ""] ?? "No answer");
}

/** @param {Attempt | Failure} attempt @returns {Cause} */
function attemptCause({ httpStatus, error }) {
  if (!httpStatus) return ERRORS[error ?? ""] ?? ["No answer came.", ""];
  const [what, advice] = STATUSES[httpStatus] ??
    STATUSES[Math.floor(httpStatus / 100)] ?? [
      "The endpoint gave an unusual answer.",
      "Only a 2xx status counts as delivered.",
    ];
  return [`${what.slice(0, -1)} (HTTP ${httpStatus}).`, advice];
}

/** A few words to stand beside the status. @param {Delivery | Failure} delivery */
export function reasonLabel({ reason }) {
  return reason && (REASONS[reason]?.label ?? reason);
}

/** @param {Failure} failure */
const wasTried = ({ httpStatus, error }) => Boolean(httpStatus ?? error);

/** @param {Failure} failure */
export function failureLabel(failure) {
  return wasTried(failure) ? attemptLabel(failure) : capitalised(reasonLabel(failure) ?? "failed");
}

/** @param {Failure} failure @returns {Cause} */
export function failureCause(failure) {
  if (wasTried(failure)) return attemptCause(failure);
  return [`A delivery failed: ${reasonLabel(failure) ?? "no attempt is on record"}.`, ""];
}

/** Why the API would refuse to send it again. @param {DeliveryDetail} delivery @param {Webhook | null} webhook */
export function resendObstacle({ contentType, bodyDropped }, webhook) {
  if (!webhook) return "The webhook has been deleted.";
  if (bodyDropped) return "Its payload has been erased, or is past its retention.";
  if (!webhook.enabled) return "The webhook is disabled. Enable it first.";
  return contentType === null ? "Its payload has not been recorded yet." : null;
}

/** @param {DeliveryDetail} delivery */
function headline(delivery) {
  const attempts = count(delivery.attemptCount, "attempt");
  if (delivery.status === "SKIPPED") return "Not sent";
  if (delivery.reason === "exhausted") return `Gave up after ${attempts}`;
  if (delivery.reason === "refused") return "Refused, with an answer that is not retried";
  return capitalised(reasonLabel(delivery) ?? "failed");
}

/**
 * @param {DeliveryDetail} delivery @param {Webhook | null | undefined} webhook @param {number} now
 * @returns {{ title: string, cause: Cause }}
 */
export function explain(delivery, webhook, now) {
  const last = delivery.attempts.at(-1);
  if (delivery.status === "DELIVERED") {
    const which =
      delivery.attemptCount > 1 ? `attempt ${delivery.attemptCount}` : "the first attempt";
    return { title: "Delivered", cause: [`The endpoint accepted it on ${which}.`, ""] };
  }
  if (delivery.status !== "PENDING") {
    const cause = REASONS[delivery.reason ?? ""]?.cause ?? (last && attemptCause(last));
    return { title: headline(delivery), cause: cause ?? ["No attempt has been recorded.", ""] };
  }
  const { title, text, until } = waitOf(delivery, webhook, now);
  const cause = last && attemptCause(last);
  if (until && cause) return { title, cause };
  return { title, cause: [text, cause ? `Its last attempt: ${attemptLabel(last)}.` : ""] };
}
