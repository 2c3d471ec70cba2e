// Uses the types that openapi-typescript has made: use.mjs API_URL KEY WEBHOOK_WITH_HISTORY.
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

declare const process: { argv: string[] };
const [baseUrl, key, old] = process.argv.slice(2);
const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${key}` } });

function must<T>({ data, error }: { data?: T; error?: unknown }): T {
  if (data === undefined) throw new Error(JSON.stringify(error));
  return data;
}
const of = (webhookId: string) => ({ params: { path: { webhookId } } });

const url = "http://127.0.0.1:9/";
const made = must(
  await api.POST("/v1/webhooks", {
    body: { url, timeoutSeconds: 3, retryPolicy: "brief", headers: { "X-Team": "billing" } },
  }),
);
const one = "/v1/webhooks/{webhookId}";
const changed = must(await api.PATCH(one, { ...of(made.id), body: { description: "changed" } }));
const put = must(await api.PUT(one, { ...of("mine"), body: { url, metadata: { plan: "pro" } } }));
const listed = must(await api.GET("/v1/webhooks"));
const [first] = must(await api.GET("/v1/webhooks/{webhookId}/deliveries", of(old))).data;
const detail = must(
  await api.GET("/v1/webhooks/{webhookId}/deliveries/{deliveryId}", {
    params: { path: { webhookId: old, deliveryId: first.id } },
  }),
);
const deleted = await api.DELETE(one, of(made.id));
console.log(
  JSON.stringify({
    secret: made.secret?.slice(0, 6),
    changed: [changed.description, changed.timeoutSeconds, changed.retryPolicy],
    uid: put.uid,
    listed: listed.data.length,
    history: [first.eventId, first.status, detail.attempts[0].durationMs],
    deleted: deleted.response.status,
  }),
);
