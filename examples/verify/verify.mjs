#!/usr/bin/env node
// An endpoint that verifies `standard` signatures. It needs only Node's standard library.

import { createHmac, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";

const TOLERANCE_SECONDS = 300;
const MAX_BODY_BYTES = 2 << 20;

/**
 * @param {string} secret
 * @param {Record<string, string | undefined>} headers
 * @param {Buffer} body the bytes as they arrived, and not JSON that was parsed and written again
 * @returns {boolean}
 */
function isAuthentic(secret, headers, body) {
  const timestamp = headers["webhook-timestamp"] ?? "";
  if (!/^[0-9]+$/.test(timestamp)) return false;
  if (Math.abs(Date.now() / 1000 - Number(timestamp)) > TOLERANCE_SECONDS) return false;
  const key = Buffer.from(secret.replace(/^whsec_/, ""), "base64");
  const mac = createHmac("sha256", key).update(`${headers["webhook-id"] ?? ""}.${timestamp}.`);
  const expected = Buffer.from(`v1,${mac.update(body).digest("base64")}`);
  // During a rotation there is a signature for each key.
  return (headers["webhook-signature"] ?? "")
    .split(" ")
    .map((signature) => Buffer.from(signature))
    .some((offered) => offered.length === expected.length && timingSafeEqual(offered, expected));
}

const secret = process.env.WEBHOOK_SECRET;
const address = process.argv[2];
if (!secret || !address) {
  console.error("usage: WEBHOOK_SECRET=whsec_... verify.mjs 127.0.0.1:PORT");
  process.exit(1);
}

const server = createServer((request, response) => {
  const chunks = [];
  let size = 0;
  request.on("data", (chunk) => {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  });
  request.on("end", () => {
    if (size > MAX_BODY_BYTES) {
      response.writeHead(413).end();
    } else if (!isAuthentic(secret, request.headers, Buffer.concat(chunks))) {
      response.writeHead(401).end();
    } else {
      // Store the event here, unless its id is stored already, and only then answer.
      console.log("verified", request.headers["webhook-id"]);
      response.writeHead(204).end();
    }
  });
});
const [host, port] = address.split(":");
server.listen(Number(port), host, () => console.log("listening on", address));
