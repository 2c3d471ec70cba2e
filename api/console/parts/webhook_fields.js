// The fields of a webhook's settings, for a new one and for an old one.
import { h } from "../core/dom.js";
import { redraw } from "../core/frame.js";
import { webhookPath } from "../core/resources.js";
import { authenticationFields, certificateFields, expiryNotices } from "./credential_fields.js";
import { preview } from "./preview.js";
import { typePicker } from "./type_picker.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Webhook } from "../core/types.js" */
/** @import { Draft } from "../rules/draft.js" */
/** @import { Tls } from "./credential_fields.js" */
/** @import { Form } from "./form.js" */

/**
 * @typedef {object} Subject
 * @property {Form} form
 * @property {Draft} stored what the form holds when nothing is edited
 * @property {Webhook & { tls?: Tls | null }} [webhook] unless it is new
 * @property {boolean} [readOnly]
 */

/** Only the operator knows a new webhook's defaults. @param {Subject} subject @param {[string, string][]} choices
 * @returns {[string, string][]} */
const orDefault = ({ webhook }, choices) => (webhook ? choices : [["", "Default"], ...choices]);

/** What an empty field stands for. @param {Subject} subject @param {string} text */
const usual = ({ webhook }, text) => (webhook ? text : "Default");

/** @param {Subject} subject */
function shaping({ form, stored, webhook, readOnly }) {
  return [
    form.lines("filter", "Filter", {
      rows: 4,
      placeholder: '{"/data/region": {"in": ["eu", "uk"]},\n "/data/total": {"gte": 100}}',
      hint: "JSON. An event must pass every test: eq, ne, in, prefix, exists, gt, gte, lt or lte. Combine them with any, all and not.",
    }),
    form.lines("template", "Template", {
      rows: 4,
      placeholder: '{"text": "Paid: {{/data/total}}"}',
      hint: "JSON to send in the event’s place. {{/data/total}} stands for that part of the event.",
    }),
    !readOnly &&
      form.opened.has("Content") &&
      preview(form, stored, `${webhook ? webhookPath(webhook.id) : ""}/preview`),
  ];
}

/** @param {Subject} subject */
function secretHint({ form, stored, webhook }) {
  if (!webhook) return "Leave empty to have one made.";
  const [from, to] = [stored.signature, form.value("signature")];
  if (from === to || (from === "standard" && to === "hmac"))
    return "Leave empty to keep the present one. A new one takes over at once.";
  return from === "hmac" && to === "standard"
    ? "If this is empty, the present secret is kept only if it is a whsec_ one. Otherwise a new one takes over at once."
    : "This scheme cannot use the present one. Leave empty to have a new one made, which takes over at once.";
}

/** @param {Subject} subject */
function signing(subject) {
  const { form } = subject;
  return [
    form.select(
      "signature",
      "Scheme",
      orDefault(subject, [
        ["standard", "Standard Webhooks, with a shared secret"],
        ["ed25519", "Standard Webhooks, with a public key (Ed25519)"],
        ["hmac", "Custom HMAC, to match another sender"],
      ]),
    ),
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
    form.input("secret", "Your own secret", { hint: secretHint(subject) }),
    form.input("headerPrefix", "Header prefix", {
      placeholder: usual(subject, "webhook"),
      hint: "svix sends svix-id and so on. Write webhook, svix to send both.",
    }),
  ];
}

/** @type {Record<string, string>} */
const POLICY_HINTS = {
  standard: "Retries over hours, after 403, 404 and 429 too.",
  brief: "A few quick retries, and none after a 4xx answer.",
  persistent: "Retries for three days, after every answer but 2xx.",
};

/** @param {Subject} subject */
function failures(subject) {
  const { form } = subject;
  return h(
    "div.pair",
    form.select(
      "retryPolicy",
      "Policy",
      orDefault(subject, [
        ["standard", "Standard"],
        ["brief", "Brief"],
        ["persistent", "Persistent"],
      ]),
      POLICY_HINTS[form.value("retryPolicy")],
    ),
    form.input("retryDelays", "Waits between attempts", {
      placeholder: usual(subject, "The policy’s"),
      hint: "Such as 30s, 5m, 2h. Write none for one attempt.",
    }),
    form.select(
      "honorRetryAfter",
      "Retry-After header",
      orDefault(subject, [
        ["false", "Ignore it"],
        ["true", "Wait longer if it asks"],
      ]),
    ),
    form.select(
      "disableOnGone",
      "An answer of 410 Gone",
      orDefault(subject, [
        ["false", "Is a failure like any other"],
        ["true", "Disables the webhook"],
      ]),
    ),
    form.input("disableAfter", "Disable after failing for", {
      placeholder: "Default",
      hint: "With no success between. Such as 3 days, or never.",
    }),
  );
}

/** @param {Subject} subject */
function order(subject) {
  const { form, webhook } = subject;
  return [
    form.select(
      "ordering",
      "Deliver in order",
      orDefault(subject, [
        ["none", "No"],
        ["key", "Events with the same key"],
        ["all", "All events"],
      ]),
      webhook
        ? "This was chosen when the webhook was made. For another order, make another webhook."
        : "This cannot be changed later. In order, a delivery that is failing holds back those behind it.",
      { disabled: Boolean(webhook) },
    ),
    form.value("ordering") === "key" &&
      form.input("orderKey", "Order key", {
        placeholder: "{/data/customer}",
        hint: "Leave empty to use the key that the sender gave.",
      }),
  ];
}

/** @param {Subject} subject */
function limits(subject) {
  const { form } = subject;
  return h(
    "div.pair",
    form.input("timeoutSeconds", "Timeout in seconds", {
      inputmode: "numeric",
      placeholder: usual(subject, "15"),
    }),
    form.input("maxConcurrency", "Requests at once", {
      inputmode: "numeric",
      placeholder: usual(subject, "100"),
    }),
    form.input("ratePerSecond", "Requests a second", {
      inputmode: "decimal",
      placeholder: usual(subject, "No limit"),
    }),
    form.input("activeFrom", "Active from", {
      type: "datetime-local",
      step: 1,
      hint: "Earlier events are not sent.",
    }),
  );
}

/**
 * `marks` are the fields that a closed group owns up to having, with a word for each.
 * @type {{ title: string, about: string, draw(subject: Subject): Child, marks: Record<string, string> }[]}
 */
const GROUPS = [
  {
    title: "Content",
    about: "Filter events, or reshape them",
    draw: shaping,
    marks: { filter: "Filter", template: "Template" },
  },
  { title: "Signing", about: "How the endpoint knows it is genuine", draw: signing, marks: {} },
  {
    title: "Authentication",
    about: "Custom headers, or OAuth2",
    draw: ({ form }) => authenticationFields(form),
    marks: { headers: "Headers", auth: "OAuth2" },
  },
  {
    title: "Certificates",
    about: "Mutual TLS, or a private authority",
    draw: ({ form, webhook }) => certificateFields(form, webhook?.tls),
    marks: { certificate: "Client", ca: "Authority" },
  },
  {
    title: "Retries",
    about: "What happens after an attempt fails",
    draw: failures,
    marks: { retryDelays: "Own waits" },
  },
  {
    title: "Order",
    about: "Whether events wait for earlier ones",
    draw: order,
    marks: { ordering: "In order" },
  },
  {
    title: "Limits",
    about: "How hard the endpoint is pushed",
    draw: limits,
    marks: { ratePerSecond: "Rate", activeFrom: "Start" },
  },
];

/** @param {Subject} subject @param {(typeof GROUPS)[number]} group */
function drawGroup(subject, { title, about, draw, marks }) {
  const { opened, draft } = subject.form;
  /** @param {Event} event */
  const ontoggle = (event) => {
    if (/** @type {HTMLDetailsElement} */ (event.currentTarget).open) opened.add(title);
    else opened.delete(title);
    redraw();
  };
  const badges = Object.entries(marks).map(
    ([name, word]) =>
      !["", "false", "none"].includes(draft[name] ?? "") && h("span.badge.play", word),
  );
  return h(
    "details.group",
    { open: opened.has(title), ontoggle },
    h("summary", h("strong", title), h("span.muted", about), badges),
    h("div.stack", draw(subject)),
  );
}

/** @param {Subject} subject */
export function webhookFields(subject) {
  const { form, webhook, readOnly } = subject;
  return [
    expiryNotices(webhook?.tls),
    form.input("url", "Endpoint URL", {
      inputmode: "url",
      required: true,
      placeholder: "https://example.com/webhooks",
    }),
    form.input("description", "Description", { placeholder: "Optional" }),
    h(
      "div",
      form.lines("events", "Event types", {
        rows: 2,
        placeholder: "All events",
        hint: "Such as invoice.paid or customer.*, with spaces, commas or lines between them.",
      }),
      !readOnly && typePicker(form, "events"),
    ),
    h(
      "div",
      GROUPS.map((group) => drawGroup(subject, group)),
    ),
  ];
}
