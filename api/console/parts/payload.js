// The body of a delivery or an event. Copying and downloading always give the exact one.
import { h } from "../core/dom.js";
import { keep } from "../core/frame.js";
import { hrefWith, route } from "../core/router.js";
import { count } from "../rules/format.js";
import { indent, isJson } from "../rules/indent.js";
import { button, copyButton, linkChoice } from "./buttons.js";
import { card } from "./shell.js";

/** @import { Body } from "../core/types.js" */

/** @param {Body} body */
function examine({ payload, payloadBase64 }) {
  const bytes = payloadBase64
    ? Uint8Array.from(atob(payloadBase64), (byte) => byte.charCodeAt(0))
    : new TextEncoder().encode(payload ?? "");
  return { bytes, formatted: payload && isJson(payload) ? indent(payload) : null };
}

/** The type keeps a browser from ever showing it as a page. @param {Uint8Array<ArrayBuffer>} bytes @param {string} name */
function download(bytes, name) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** @param {Body & { id: string, bodyDropped: boolean }} body @param {string} [title] */
export function payloadCard(body, title = "Payload") {
  const { id, payload, payloadBase64, contentType, bodyDropped } = body;
  const exact = payload ?? payloadBase64;
  const absence = bodyDropped
    ? "It has been erased, or is past its retention."
    : "It has not been recorded yet.";
  if (exact === undefined) return card(title, null, h("p.muted", absence));
  const { bytes, formatted } = keep(`payload ${id}`, () => examine(body));
  const isFormatted = formatted !== null && route.query.payload === "formatted";
  const tools = h(
    "div.actions",
    formatted &&
      linkChoice("Layout", [
        { label: "Exact", href: hrefWith({ payload: null }), isChosen: !isFormatted },
        { label: "Formatted", href: hrefWith({ payload: "formatted" }), isChosen: isFormatted },
      ]),
    copyButton("payload", exact),
    button("Download payload", () => download(bytes, `${id}.${formatted ? "json" : "bin"}`), {
      tone: "quiet",
      icon: "download",
      iconOnly: true,
    }),
  );
  return card(
    title,
    tools,
    h(
      "pre.payload",
      { tabindex: 0, role: "group", "aria-label": "Payload text" },
      isFormatted ? formatted : exact,
    ),
    h(
      "p.muted.small",
      `${count(bytes.length, "byte")} of ${contentType}`,
      payloadBase64 && ". It is not text, so it is shown in base64.",
    ),
  );
}
