// What a webhook's tabs share: its heading, its condition, and the switches for that.
import { call, giveUpOn } from "../core/api.js";
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { keep } from "../core/frame.js";
import { hrefBack } from "../core/places.js";
import { deliveryPath, watchWebhook, webhookPath } from "../core/resources.js";
import { href, route } from "../core/router.js";
import { Task } from "../core/task.js";
import { openRecover } from "../dialogs/recover.js";
import { openReplay } from "../dialogs/replay.js";
import { openTest } from "../dialogs/test.js";
import { relative, webhookName } from "../rules/format.js";
import { conditionOf, toneOf, traitsOf } from "../rules/trouble.js";
import { describeBacklog, describeRetries } from "../rules/waits.js";
import { webhookBadge } from "./badges.js";
import { button, linkChoice } from "./buttons.js";
import { taskNotice } from "./form.js";
import { canRetry, retryButton } from "./retry_now.js";
import { pageHeading } from "./shell.js";
import { loaded, notice } from "./states.js";
import { toast } from "./toast.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Session, Webhook } from "../core/types.js" */

/** @param {Webhook} webhook @param {Task} task */
function actions(webhook, task) {
  const isRepeat = task.problem !== undefined;
  /** @param {object} body @param {string} done */
  const change = (body, done) => () =>
    task.run(async () => {
      // The key of a press from before the state last changed would only fetch its old answer.
      if (!isRepeat) giveUpOn("PATCH", webhookPath(webhook.id));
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
    button("Replay", () => openReplay(webhook), { icon: "rewind" }),
    button("Recover", () => openRecover(webhook), { icon: "again" }),
    button("Send test", () => openTest(webhook), { tone: "primary", icon: "send" }),
  ];
}

/** @param {Webhook} webhook */
function failureLink({ id, health }) {
  const failure = health?.state !== "healthy" && health?.lastFailure;
  if (!failure) return null;
  const to = href(deliveryPath({ webhookId: id, id: failure.deliveryId }));
  return [" ", h("a", { href: to }, `Last failure, ${relative(failure.at, now())}`)];
}

/** What is wrong, why, and what happens next. @param {Session} session @param {Webhook} webhook @param {Task} task */
function conditionNotice(session, webhook, task) {
  const condition = conditionOf(webhook, now());
  const backlog = describeBacklog(webhook, now());
  const retries = webhook.enabled && describeRetries(webhook, now());
  const lines = [
    condition.text && [condition.text, !webhook.paused && failureLink(webhook)],
    (backlog?.isLate || webhook.paused) &&
      backlog && [backlog.text, !webhook.paused && ` ${backlog.why}`],
    retries,
  ].filter(Boolean);
  if (!lines.length) return null;
  const tone = condition.title ? toneOf(condition) : "waiting";
  return notice(
    tone === "pause" ? "waiting" : tone,
    condition.title ?? "Deliveries are waiting",
    lines.map((line) => h("span.line", line)),
    retries && canRetry(session, webhook) && retryButton(webhook, task),
    { ticks: true },
  );
}

/** @param {string} id */
function tabs(id) {
  /** @param {string} label @param {string} below */
  const tab = (label, below) => {
    const path = webhookPath(id) + below;
    const isChosen = route.path === path;
    return { label, href: isChosen ? href(path, route.query) : hrefBack(path), isChosen };
  };
  const all = [tab("Deliveries", ""), tab("Settings", "/settings"), tab("Changes", "/audit")];
  return linkChoice("Webhook", all, "tabs");
}

/** @param {Session} session @param {string} id @param {(webhook: Webhook | null) => Child} drawTab */
export function webhookFrame(session, id, drawTab) {
  const watched = watchWebhook(id);
  // "Try again" must not outlast a lost Pause that went through, when the button has become Resume.
  const task = keep(
    `switch ${id} ${watched.data?.enabled} ${watched.data?.paused}`,
    () => new Task(),
  );
  /** @param {Webhook | null} webhook */
  const draw = (webhook) => [
    pageHeading({
      title: webhookName(webhook),
      trail: [["Webhooks", hrefBack("/")]],
      badge: webhook && webhookBadge(webhook),
      subtitle: h(
        "span.traits",
        h("code", webhook?.url ?? id),
        webhook && traitsOf(webhook).map((trait) => h("span.tag", trait)),
      ),
      actions: webhook && !session.readOnly && actions(webhook, task),
    }),
    webhook && tabs(id),
    taskNotice(task),
    webhook
      ? conditionNotice(session, webhook, task)
      : notice("off", "This webhook has been deleted", "Its history can still be read."),
    drawTab(webhook),
  ];
  return loaded(watched, draw, { isMinor: true });
}
