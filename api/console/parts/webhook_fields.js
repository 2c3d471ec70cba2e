// The fields of a webhook's settings, for a new one and for an old one.
import { h } from "../core/dom.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Form } from "./form.js" */

/** @param {string} title @param {string} about @param {Child[]} fields */
const group = (title, about, ...fields) =>
  h(
    "details.group",
    h("summary", h("strong", title), h("span.muted", about)),
    h("div.stack", fields),
  );

/** @param {Form} form @param {boolean} isNew */
function signing(form, isNew) {
  const kept = isNew
    ? "Leave empty to have one made."
    : "Leave empty to keep the present one. A new one takes over at once.";
  return group(
    "Signing",
    "How the endpoint knows that a request is genuine",
    form.select("signature", "Scheme", [
      ["standard", "Standard Webhooks, with a shared secret"],
      ["ed25519", "Standard Webhooks, with a public key (Ed25519)"],
      ["hmac", "Custom HMAC, to match another sender"],
    ]),
    form.value("signature") === "hmac" &&
      h(
        "div.pair",
        form.input("signatureHeader", "Signature header", { placeholder: "X-Webhook-Signature" }),
        form.input("timestampHeader", "Timestamp header", { placeholder: "X-Webhook-Timestamp" }),
        form.input("signedContent", "Signed content", {
          placeholder: "{timestamp}.{body}",
          hint: "Holds {body}; may hold {timestamp} and {id}.",
        }),
        form.input("signatureFormat", "Signature format", {
          placeholder: "{hex}",
          hint: "Holds {hex} or {base64}; may hold {timestamp}.",
        }),
      ),
    form.input("headerPrefix", "Header prefix", {
      placeholder: "webhook",
      hint: "svix sends svix-id and so on. Write webhook, svix to send both.",
    }),
    form.input("secret", "Your own secret", { hint: kept }),
  );
}

/** @type {Record<string, string>} */
const POLICY_HINTS = {
  standard: "Retries over hours, after 403, 404 and 429 too.",
  brief: "A few quick retries, and none after a 4xx answer.",
  persistent: "Retries for three days, after every answer but 2xx.",
};

/** @param {Form} form */
function retries(form) {
  return group(
    "Retries",
    "What happens after an attempt fails",
    h(
      "div.pair",
      form.select(
        "retryPolicy",
        "Policy",
        [
          ["standard", "Standard"],
          ["brief", "Brief"],
          ["persistent", "Persistent"],
        ],
        POLICY_HINTS[form.value("retryPolicy")] ?? POLICY_HINTS.standard,
      ),
      form.select("honorRetryAfter", "Retry-After header", [
        ["false", "Ignore it"],
        ["true", "Wait longer if it asks"],
      ]),
    ),
    form.input("retryDelays", "Waits between attempts", {
      placeholder: "30s, 5m, 2h",
      hint: "In place of the policy’s. Write none for a single attempt.",
    }),
  );
}

/** @param {Form} form */
function order(form) {
  return group(
    "Order",
    "Whether events wait for earlier ones",
    form.select(
      "ordering",
      "Deliver in order",
      [
        ["", "No"],
        ["key", "Events with the same key"],
        ["all", "All events"],
      ],
      "Chosen when the webhook is made. A delivery that is failing holds back those behind it.",
    ),
    form.input("orderKey", "Order key", {
      placeholder: "{/data/customer}",
      hint: "Leave empty to use the key that the sender gave.",
    }),
  );
}

/** @param {Form} form */
function limits(form) {
  return group(
    "Limits",
    "How hard the endpoint is pushed",
    h(
      "div.pair",
      form.input("timeoutSeconds", "Timeout in seconds", {
        inputmode: "numeric",
        placeholder: "15",
      }),
      form.input("maxConcurrency", "Requests at once", {
        inputmode: "numeric",
        placeholder: "100",
      }),
      form.input("ratePerSecond", "Requests a second", {
        inputmode: "decimal",
        placeholder: "No limit",
      }),
      form.input("activeFrom", "Active from", {
        type: "datetime-local",
        step: 1,
        hint: "Earlier events are not sent.",
      }),
    ),
  );
}

/** @param {Form} form @param {{ isNew: boolean }} options */
export function webhookFields(form, { isNew }) {
  return [
    form.input("url", "Endpoint URL", {
      inputmode: "url",
      required: true,
      placeholder: "https://example.com/webhooks",
    }),
    form.input("description", "Description", { placeholder: "Optional" }),
    form.lines("events", "Event types", {
      placeholder: "invoice.paid\ncustomer.*",
      hint: "One a line; * stands for anything. Leave empty for all events.",
    }),
    h(
      "div",
      signing(form, isNew),
      group(
        "Headers",
        "Sent with every request",
        form.lines("headers", "Custom headers", {
          placeholder: "Authorization: Bearer …",
          hint: "One a line. Saved values show as ***; leave that to keep them. For a URL on another server, give them again.",
        }),
      ),
      retries(form),
      order(form),
      limits(form),
    ),
  ];
}
