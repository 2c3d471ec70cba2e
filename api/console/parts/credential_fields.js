// The fields by which a webhook gets past a gateway: headers, OAuth2 and certificates.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { DAY, moment, relative } from "../rules/format.js";
import { button } from "./buttons.js";
import { notice } from "./states.js";
import { toast } from "./toast.js";

/** @import { Form } from "./form.js" */
/** @typedef {{ subject: string | null, expiresAt: string | null, caExpiresAt: string | null }} Tls */

const WARN_AHEAD_MS = 30 * DAY;
const LARGEST_FILE = 64 * 1024;
const KEPT = "Once saved it shows as ***. Leave that to keep it.";

/** @param {Form} form */
export function authenticationFields(form) {
  return [
    form.lines("headers", "Custom headers", {
      placeholder: "Authorization: Bearer …",
      hint: "One a line. Saved values show as ***; leave that to keep them. For a URL on another server, give them again.",
    }),
    form.checkbox(
      "auth",
      "Send an OAuth2 token",
      "It is fetched with client credentials, and renewed before it expires.",
    ),
    form.value("auth") === "true" && [
      form.input("tokenUrl", "Token URL", {
        inputmode: "url",
        required: true,
        placeholder: "https://login.example.com/oauth/token",
      }),
      h(
        "div.pair",
        form.input("clientId", "Client id", { required: true }),
        form.input("clientSecret", "Client secret", { required: true, hint: KEPT }),
        form.input("scope", "Scope", { placeholder: "Optional" }),
        form.input("audience", "Audience", { placeholder: "Optional" }),
      ),
    ],
  ];
}

/** @param {Form} form @param {string} name */
function chooseFile(form, name) {
  const chooser = Object.assign(document.createElement("input"), { type: "file" });
  chooser.onchange = async () => {
    const text = (await chooser.files?.[0]?.slice(0, LARGEST_FILE).text()) ?? "";
    if (text.includes("-----BEGIN ")) form.set(name, text);
    else toast("That is not a PEM file, which has a line that starts with -----BEGIN");
  };
  chooser.click();
}

/** @param {Form} form @param {string} name @param {import("./form.js").FieldProps} props @param {string} label */
function pemField(form, name, label, props) {
  return h(
    "div.with-file",
    { role: "group", "aria-label": `${label} file` },
    form.lines(name, label, { wrap: "off", ...props }),
    button("Choose a file", () => chooseFile(form, name), { tone: "quiet" }),
  );
}

/** @param {string} time */
const expiry = (time) =>
  `${Date.parse(time) > now() ? "expires" : "expired"} ${relative(time, now())}, on ${moment(time, "full")}`;

/** @param {Form} form @param {Tls | null | undefined} tls what is stored */
export function certificateFields(form, tls) {
  return [
    pemField(form, "certificate", "Client certificate", {
      placeholder: "-----BEGIN CERTIFICATE-----",
      hint: tls?.expiresAt
        ? `The saved one is for ${tls.subject}, and ${expiry(tls.expiresAt)}.`
        : "In PEM, with any intermediates, for an endpoint that asks for one.",
    }),
    pemField(form, "key", "Private key", {
      placeholder: "-----BEGIN PRIVATE KEY-----",
      hint: `With no passphrase. ${KEPT}`,
    }),
    pemField(form, "ca", "Trusted authority", {
      placeholder: "-----BEGIN CERTIFICATE-----",
      hint: tls?.caExpiresAt
        ? `The saved one ${expiry(tls.caExpiresAt)}.`
        : "For an endpoint with a private certificate. It takes the place of the public authorities.",
    }),
  ];
}

/** Nothing renews a certificate, so its end is announced. @param {Tls | null | undefined} tls */
export function expiryNotices(tls) {
  /** @param {string} what @param {string | null | undefined} time */
  const warn = (what, time) => {
    const left = Date.parse(time ?? "") - now();
    if (!time || left > WARN_AHEAD_MS) return null;
    return notice(
      left > 0 ? "warning" : "bad",
      `The ${what} ${left > 0 ? "expires" : "expired"} ${relative(time, now())}`,
      "Deliveries fail without a valid one. Replace it under Certificates.",
    );
  };
  return [warn("client certificate", tls?.expiresAt), warn("trusted authority", tls?.caExpiresAt)];
}
