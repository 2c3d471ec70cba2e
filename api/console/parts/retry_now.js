// The button that makes waiting retries due: all of a webhook's, or one delivery's.
import { call } from "../core/api.js";
import { webhookPath } from "../core/resources.js";
import { count } from "../rules/format.js";
import { button } from "./buttons.js";
import { toast } from "./toast.js";

/** @import { Task } from "../core/task.js" */
/** @import { Retry, Session, Webhook } from "../core/types.js" */

/** @param {Retry} retry */
function outcomeText({ queued, withoutBody, continues }) {
  if (continues) return "Retrying them all now";
  const left = withoutBody ? `. ${count(withoutBody, "retry", "retries")} must keep waiting` : "";
  if (queued) return `Retrying ${count(queued, "delivery", "deliveries")} now${left}`;
  return withoutBody ? "History has no payload to retry early" : "No retry was left waiting";
}

/** @param {Session} session @param {Webhook} webhook */
export const canRetry = ({ readOnly }, { enabled, paused }) => !readOnly && enabled && !paused;

/** @param {Webhook} webhook @param {Task} task @param {string} [deliveryId] */
export function retryButton({ id }, task, deliveryId) {
  const retry = async () =>
    toast(outcomeText(await call("POST", `${webhookPath(id)}/retry`, { body: { deliveryId } })));
  return button("Retry now", () => task.run(retry), { icon: "bolt", isBusy: task.isBusy });
}
