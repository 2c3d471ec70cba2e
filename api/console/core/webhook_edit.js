// An edit of a webhook's settings, while others may change them too.
//
// Fields that the user has left alone follow the webhook. A field that both have changed is a clash,
// which the user must settle before saving. A save names the version that it rests on, so one that
// crosses another change is refused, and is then tried again on top of that change.
import { changesOf, draftOf, rebase } from "../rules/draft.js";
import { objectText } from "../rules/json_text.js";
import { call, etagOf, isTurnedAway, newIdempotencyKey, Problem, textOf } from "./api.js";
import { webhookPath } from "./resources.js";
import { route } from "./router.js";

/** @import { Draft } from "../rules/draft.js" */
/** @import { Webhook } from "./types.js" */
/** @typedef {{ draft: Draft, body: string, etag: string | null, idempotencyKey: string }} Save */

const STALE = 412;
const MOST_TRIES = 3;

/** @template {{ draft: Draft }} F */
export class WebhookEdit {
  /** The settings as they are stored. @type {Draft} */
  stored;
  /** @type {Set<string>} */
  clashes = new Set();
  /** A save that is on its way, or has had no answer. @type {Save | undefined} */
  #sent;
  #account = route.account;
  #seen;
  #etag;
  #path;

  /** @param {Webhook} webhook @param {F} form */
  constructor(webhook, form) {
    this.form = form;
    this.stored = draftOf(textOf(webhook));
    form.draft = { ...this.stored };
    this.#seen = webhook;
    this.#etag = etagOf(webhook);
    this.#path = webhookPath(webhook.id);
  }

  get isEdited() {
    return Object.keys(this.stored).some((name) => this.form.draft[name] !== this.stored[name]);
  }

  /** Whether saving would ask for a scheme that has not been asked for yet. */
  get changesScheme() {
    return this.form.draft.signature !== (this.#sent?.draft ?? this.stored).signature;
  }

  /** Call with each reading. One that crosses a save may show half of it. @param {Webhook} webhook */
  follow(webhook) {
    if (webhook !== this.#seen && !this.#sent) this.#takeChanges(webhook);
    this.#seen = webhook;
    for (const name of this.clashes)
      if (this.form.draft[name] === this.stored[name]) this.clashes.delete(name);
  }

  /** @param {"mine" | "theirs"} whose */
  settleClashes(whose) {
    if (whose === "theirs")
      for (const name of this.clashes) this.form.draft[name] = this.stored[name] ?? "";
    this.clashes.clear();
  }

  /**
   * Saves nothing while there is a clash.
   * @param {(saved: Webhook) => void} onSaved runs twice if an earlier save had had no answer
   */
  async save(onSaved) {
    // Only its answer has the secret that it may have made. If it is refused, it made none.
    if (this.#sent)
      await this.#send(this.#sent, true).then(onSaved, (error) => {
        if (this.#sent) throw error;
      });
    for (let tries = 1; this.isEdited && !this.clashes.size; tries++) {
      if (tries > 1 || !this.#etag)
        this.#takeChanges(await call("GET", this.#path, { account: this.#account }));
      if (this.clashes.size) return;
      const draft = { ...this.form.draft };
      const body = objectText(changesOf(draft, this.stored));
      const save = { draft, body, etag: this.#etag, idempotencyKey: newIdempotencyKey() };
      const saved = await this.#send(save, false).catch(Problem.from);
      if (!(saved instanceof Problem)) return onSaved(saved);
      if (saved.status !== STALE) throw saved;
      if (tries === MOST_TRIES)
        throw new Problem(STALE, "somebody else keeps changing this webhook; save again");
    }
  }

  /** What was typed while it was on its way stays. @param {Save} save @param {boolean} isRepeat */
  async #send(save, isRepeat) {
    const { draft, ...options } = (this.#sent = save);
    try {
      /** @type {Webhook} */
      const saved = await call("PATCH", this.#path, { ...options, account: this.#account });
      this.#sent = undefined;
      this.#rest(saved, draft);
      return saved;
    } catch (error) {
      const problem = Problem.from(error);
      if (!problem.isUnanswered && !(isRepeat && isTurnedAway(problem))) this.#sent = undefined;
      throw problem;
    }
  }

  /** @param {Webhook} webhook */
  #takeChanges(webhook) {
    for (const name of this.#rest(webhook, this.stored)) this.clashes.add(name);
  }

  /** Rests the edits since `base` on this version, and gives the clashes. @param {Webhook} webhook @param {Draft} base */
  #rest(webhook, base) {
    [this.stored, this.#etag] = [draftOf(textOf(webhook)), etagOf(webhook)];
    const { draft, clashes } = rebase(this.form.draft, base, this.stored);
    this.form.draft = draft;
    return clashes;
  }
}
