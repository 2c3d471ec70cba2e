// What a webhook's two tabs share: its heading, its state, and the switches for that.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { keep } from "../core/frame.js";
import { watchWebhook, webhookPath } from "../core/resources.js";
import { href, route } from "../core/router.js";
import { Task } from "../core/task.js";
import { openRecover } from "../dialogs/recover.js";
import { openTest } from "../dialogs/test.js";
import { webhookName } from "../rules/format.js";
import { webhookBadge } from "./badges.js";
import { button, linkChoice } from "./buttons.js";
import { pageHeading } from "./shell.js";
import { loaded, notice, problemNotice } from "./states.js";
import { toast } from "./toast.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Session, Webhook } from "../core/types.js" */

/** @param {Webhook} webhook @param {Task} task */
function actions(webhook, task) {
  /** @param {object} body @param {string} done */
  const change = (body, done) => () =>
    task.run(async () => {
      await call("PATCH", webhookPath(webhook.id), { body });
      toast(done);
    });
  const { isBusy } = task;
  if (!webhook.enabled)
    return [
      button("Enable", change({ enabled: true }, "Webhook enabled"), {
        tone: "primary",
        icon: "play",
        isBusy,
      }),
    ];
  return [
    webhook.paused
      ? button("Resume", change({ paused: false }, "Webhook resumed"), { icon: "play", isBusy })
      : button("Pause", change({ paused: true }, "Webhook paused"), { icon: "pause", isBusy }),
    button("Recover", () => openRecover(webhook), { icon: "again" }),
    button("Send test", () => openTest(webhook), { tone: "primary", icon: "send" }),
  ];
}

/** @param {Webhook | null} webhook */
function stateNotice(webhook) {
  if (!webhook)
    return notice("off", "This webhook has been deleted", "Its history can still be read.");
  if (!webhook.enabled)
    return notice(
      "off",
      "This webhook is disabled",
      "Its events are skipped. Once it is enabled, Recover sends what it missed.",
    );
  return (
    webhook.paused &&
    notice(
      "waiting",
      "This webhook is paused",
      "Its deliveries wait, for up to 72 hours, until it is resumed.",
    )
  );
}

/** @param {string} id */
function tabs(id) {
  /** @param {string} label @param {string} path */
  const tab = (label, path) => ({ label, href: href(path), isChosen: route.path === path });
  return linkChoice(
    "Webhook",
    [tab("Deliveries", webhookPath(id)), tab("Settings", `${webhookPath(id)}/settings`)],
    "tabs",
  );
}

/** @param {Session} session @param {string} id @param {(webhook: Webhook | null) => Child} drawTab */
export function webhookFrame(session, id, drawTab) {
  const task = keep(`switch ${id}`, () => new Task());
  /** @param {Webhook | null} webhook */
  const draw = (webhook) => [
    pageHeading({
      title: webhookName(webhook),
      trail: [["Webhooks", href("/")]],
      badge: webhook && webhookBadge(webhook),
      subtitle: h("code", webhook?.url ?? id),
      actions: webhook && !session.readOnly && actions(webhook, task),
    }),
    webhook && tabs(id),
    task.problem && problemNotice(task.problem),
    stateNotice(webhook),
    drawTab(webhook),
  ];
  return loaded(watchWebhook(id), draw, { isMinor: true });
}
