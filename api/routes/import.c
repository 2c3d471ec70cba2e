/* POST /v1/import: a batch of accounts and webhooks, all or none, for `hookfleet import`.
 *
 * Every row is read and locked before any is written. The first write takes the directory's
 * counter, and waiting for a row with that in hand would deadlock with whoever holds the row. */
#include "api/routes/routes.h"

#include "api/auth.h"
#include "api/page.h"
#include "api/rules/importing.h"
#include "api/store/accounts.h"
#include "api/store/processes.h"
#include "api/store/webhooks.h"
#include "common/fields/values.h"

#define MOST_ITEMS 100

/* One item. `old` is blank for something new, and the other is NULL if nothing is to change. */
struct step {
    struct account_settings *old_account;
    struct account_settings *account;
    struct webhook *old_webhook;
    struct webhook *webhook;
    json_object *result; /* the answer's */
    json_object *problems;
};

struct batch {
    struct call *call;
    struct import_rules rules;
    bool is_dry;
};

static void step_free(struct step *step)
{
    g_clear_pointer(&step->old_account, account_settings_free);
    g_clear_pointer(&step->account, account_settings_free);
    g_clear_pointer(&step->old_webhook, webhook_unref);
    g_clear_pointer(&step->webhook, webhook_unref);
    g_free(step);
}

static void act_for(struct call *call, const char *account)
{
    g_free(call->caller.account);
    call->caller.account = g_strdup(account);
}

/* Takes `changes`, which is NULL for something new. Returns whether there is anything to write. */
static bool tell_action(struct step *step, json_object *changes)
{
    bool is_same = changes && json_object_array_length(changes) == 0;
    json_set_text(step->result, "action", !changes ? "create" : is_same ? "keep" : "change");
    json_object_object_add(step->result, "changes", changes ? changes : json_object_new_array());
    return !is_same;
}

static bool plan_account(const struct batch *batch, struct step *step, json_object *row,
                         GError **error)
{
    struct account_settings *found = NULL;
    if (!account_find(batch->call, step->old_account->id, batch->is_dry ? UNLOCKED : LOCKED, &found,
                      error))
        return false;
    if (found) {
        account_settings_free(step->old_account);
        step->old_account = found;
    }
    step->account = import_account(step->old_account, row, step->problems);
    if (!step->account)
        return true;
    if (tell_action(step, found ? import_account_changes(found, step->account) : NULL))
        return processes_can_honour(batch->call, &account_fields, step->old_account, step->account,
                                    error);
    g_clear_pointer(&step->account, account_settings_free);
    return true;
}

static void add_members(json_object *row, json_object *more)
{
    json_object_iter member;
    json_object_object_foreachC(more, member)
    {
        json_object_object_add(row, member.key, json_object_get(member.val));
    }
}

static bool plan_webhook(const struct batch *batch, struct step *step, json_object *row,
                         json_object *if_new, GError **error)
{
    struct call *call = batch->call;
    act_for(call, step->old_account->id);
    const char *name = json_get_text(row, "uid");
    if (name &&
        !webhook_find(call, name, batch->is_dry ? UNLOCKED : LOCKED, &step->old_webhook, error))
        return false;
    bool is_new = !step->old_webhook;
    if (is_new)
        step->old_webhook = webhook_blank(call->caller.account, clock_now());
    if (is_new && if_new)
        add_members(row, if_new);

    const struct webhook *old = step->old_webhook;
    step->webhook = import_webhook(old, row, &batch->rules, step->problems);
    if (!step->webhook)
        return true;
    const char *secret = json_get_text(row, "secret");
    json_set_bool(step->result, "secretDiffers",
                  secret && g_strcmp0(secret, step->webhook->details->secret) != 0);
    if (!is_new || !batch->is_dry)
        json_set_text(step->result, "id", uuid_format(&old->id).text);
    if (tell_action(step, is_new ? NULL : import_webhook_changes(old, step->webhook)))
        return processes_can_honour(call, &webhook_fields, old, step->webhook, error);
    g_clear_pointer(&step->webhook, webhook_unref);
    return true;
}

static bool check_item(json_object *item, GError **error)
{
    if (!json_object_is_type(item, json_type_object))
        return refuse_field(error, "items", "must hold only objects");
    if (!input_allow(item, (const char *[]){"accountId", "account", "webhook", "ifNew", NULL},
                     error))
        return false;
    json_object_iter member;
    json_object_object_foreachC(item, member)
    {
        bool is_id = strcmp(member.key, "accountId") == 0;
        if (!json_object_is_type(member.val, is_id ? json_type_string : json_type_object))
            return refuse_field(error, member.key, "must be %s", is_id ? "a string" : "an object");
    }
    if (!input_has(item, "accountId"))
        return refuse_field(error, "accountId", "is required");
    return input_has(item, "account") != input_has(item, "webhook") ||
           refuse_field(error, "items", "must each have either account or webhook");
}

/* A refusal that names a field is the item's own. Any other error ends the batch. */
static bool plan(const struct batch *batch, struct step *step, json_object *item, GError **error)
{
    g_autoptr(GError) cause = NULL;
    json_object *account = input_member(item, "account");
    step->old_account = account_blank(value_span(input_member(item, "accountId")), &cause);
    if (step->old_account && (account ? plan_account(batch, step, account, &cause)
                                      : plan_webhook(batch, step, input_member(item, "webhook"),
                                                     input_member(item, "ifNew"), &cause)))
        return true;
    g_autoptr(json_object) problem = refusal_document(cause);
    if (!input_has(problem, "field")) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (!step->old_account)
        json_set_text(problem, "field", "accountId");
    json_object_array_add(step->problems, g_steal_pointer(&problem));
    return true;
}

static bool write_step(struct call *call, struct step *step, GError **error)
{
    if (step->account)
        return account_save(call, step->old_account->version ? step->old_account : NULL,
                            step->account, error);
    if (!step->webhook)
        return true;
    if (g_strcmp0(call->caller.account, step->webhook->account) != 0) {
        act_for(call, step->webhook->account);
        if (!auth_check_account(call, step->webhook->account, error))
            return false;
    }
    return webhook_save(call, step->old_webhook->version ? step->old_webhook : NULL, step->webhook,
                        error);
}

static bool read_batch(struct batch *batch, json_object *body, GError **error)
{
    json_object *items = input_member(body, "items");
    if (!input_allow(body, (const char *[]){"items", "dryRun", "overwriteSecrets", NULL}, error) ||
        !input_bool(body, "dryRun", &batch->is_dry, error) ||
        !input_bool(body, "overwriteSecrets", &batch->rules.overwrites_secrets, error))
        return false;
    if (!json_object_is_type(items, json_type_array) ||
        json_object_array_length(items) > MOST_ITEMS)
        return refuse_field(error, "items", "must be a list of %d at most", MOST_ITEMS);
    for (size_t i = 0; i < json_object_array_length(items); i++) {
        if (!check_item(json_object_array_get_idx(items, i), error))
            return false;
    }
    return true;
}

static bool run_batch(const struct batch *batch, json_object *items, GError **error)
{
    json_object *results = json_object_new_array();
    json_object_object_add(batch->call->answer, "results", results);
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    bool applies = !batch->is_dry;
    for (size_t i = 0; i < json_object_array_length(items); i++) {
        struct step *step = g_new0(struct step, 1);
        g_ptr_array_add(steps, step);
        step->result = page_add_item(results);
        step->problems = json_object_new_array();
        json_object_object_add(step->result, "problems", step->problems);
        if (!plan(batch, step, json_object_array_get_idx(items, i), error))
            return false;
        if (json_object_array_length(step->problems) > 0) {
            json_set_text(step->result, "action", "refuse");
            applies = false;
        }
    }
    act_for(batch->call, NULL);
    for (guint i = 0; applies && i < steps->len; i++) {
        if (!write_step(batch->call, steps->pdata[i], error))
            return false;
    }
    json_set_bool(batch->call->answer, "applied", applies);
    return true;
}

bool import_batch(struct call *call, GError **error)
{
    struct batch batch = {.call = call,
                          .rules.defaults = call->service->settings->webhook_defaults};
    bool succeeded = read_batch(&batch, call->body, error) &&
                     run_batch(&batch, input_member(call->body, "items"), error);
    act_for(call, NULL);
    return succeeded;
}
