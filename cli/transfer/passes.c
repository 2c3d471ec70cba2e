#include "cli/transfer/passes.h"

#include "api/rules/input.h"
#include "cli/output/progress.h"
#include "cli/transfer/headings.h"
#include "common/json/document.h"
#include "common/rules/url.h"

#define BATCH_ITEMS 100
#define BATCH_BYTES (INPUT_MAX_BYTES - 100)

static void note_change(struct pass *pass, const char *action, const char *account,
                        const char *webhook, json_object *fields)
{
    if (!pass->changes)
        return;
    json_object *change = json_object_new_object();
    json_set_text(change, "action", action);
    json_set_text(change, "account", account);
    json_set_text(change, "webhook", webhook);
    json_object_object_add(change, "fields",
                           fields ? json_object_get(fields) : json_object_new_array());
    json_object_array_add(pass->changes, change);
}

static void note_problems(struct plan *plan, const struct plan_item *item, json_object *problems)
{
    for (size_t i = 0; i < json_object_array_length(problems); i++) {
        json_object *problem = json_object_array_get_idx(problems, i);
        const char *field = json_get_text(problem, "field");
        const char *detail = json_get_text(problem, "detail");
        const char *words = field ? strstr(detail, ": ") : NULL;
        plan_add_mistake(plan, item->origin, field ? heading_of_field(field, !item->name) : NULL,
                         "%s", words ? words + 2 : detail);
    }
}

static void note_result(struct pass *pass, const struct plan_item *item, json_object *result)
{
    struct tally *tally = item->name ? &pass->webhooks : &pass->accounts;
    const char *action = json_get_text(result, "action");
    const char *id = json_get_text(result, "id");
    if (strcmp(action, "refuse") == 0) {
        note_problems(pass->plan, item, input_member(result, "problems"));
        return;
    }
    if (id && !g_hash_table_add(pass->named, g_strdup(id)))
        plan_add_mistake(pass->plan, item->origin, NULL, "is the same webhook as an earlier one");
    pass->secrets_kept += json_object_get_boolean(input_member(result, "secretDiffers"));
    if (strcmp(action, "keep") == 0) {
        tally->unchanged++;
        return;
    }
    ++*(strcmp(action, "create") == 0 ? &tally->created : &tally->changed);
    g_autofree char *name = item->lacks_uid ? url_mask_keys(item->name) : g_strdup(item->name);
    note_change(pass, action, item->account, name, input_member(result, "changes"));
}

static bool send_batch(struct pass *pass, GPtrArray *batch, GError **error)
{
    g_autoptr(json_object) request = json_object_new_object();
    json_object *items = json_object_new_array();
    json_object_object_add(request, "items", items);
    json_set_bool(request, "dryRun", pass->is_dry);
    json_set_bool(request, "overwriteSecrets", pass->overwrites_secrets);
    for (guint i = 0; i < batch->len; i++)
        json_object_array_add(items, json_document_of(((struct plan_item *)batch->pdata[i])->text));

    g_autoptr(json_object) answer =
        session_call(pass->session, "POST", "/v1/import", NULL, request, error);
    if (!answer)
        return false;
    json_object *results = input_member(answer, "results");
    if (!json_object_is_type(results, json_type_array) ||
        json_object_array_length(results) != batch->len)
        return error_set(error, ERROR_INVALID, "the answer is not hookfleet's; check --api-url");
    for (guint i = 0; i < batch->len; i++)
        note_result(pass, batch->pdata[i], json_object_array_get_idx(results, i));
    return pass->is_dry || pass->plan->mistakes->len == 0 ||
           error_set(error, ERROR_CONFLICT, "something changed after the check");
}

/* Takes items from `*next` on, and passes over those that have no text because of a mistake. */
static GPtrArray *take_batch(GPtrArray *items, guint *next)
{
    GPtrArray *batch = g_ptr_array_new();
    for (size_t bytes = 0; *next < items->len && batch->len < BATCH_ITEMS; ++*next) {
        struct plan_item *item = items->pdata[*next];
        if (!item->text)
            continue;
        bytes += strlen(item->text) + 1;
        if (bytes > BATCH_BYTES && batch->len > 0)
            break;
        g_ptr_array_add(batch, item);
    }
    return batch;
}

static bool send_items(struct pass *pass, GPtrArray *items, const char *noun, GError **error)
{
    g_autofree char *what = g_strconcat(noun, pass->is_dry ? " checked" : " imported", NULL);
    struct progress progress = {.what = what, .total = items->len};
    bool is_sent = true;
    for (guint next = 0; is_sent && next < items->len;) {
        g_autoptr(GPtrArray) batch = take_batch(items, &next);
        is_sent = send_batch(pass, batch, error);
        progress_show(&progress, next);
    }
    progress_clear(&progress);
    return is_sent;
}

bool pass_send(struct pass *pass, GError **error)
{
    session_act_for(pass->session, NULL);
    return send_items(pass, pass->plan->accounts, "accounts", error) &&
           send_items(pass, pass->plan->webhooks, "webhooks", error);
}

/* One walk through all webhooks. For many accounts that costs less than asking for each,
 * and it needs no account to exist yet. */
struct survey {
    struct pass *pass;
    GHashTable *wanted;
};

static char *url_key(const char *account, const char *url)
{
    return g_strjoin("\n", account, url, NULL);
}

static bool match_url(void *context, json_object *webhook, GError **error G_GNUC_UNUSED)
{
    struct survey *survey = context;
    g_autofree char *key =
        url_key(json_get_text(webhook, "accountId"), json_get_text(webhook, "url"));
    struct plan_item *item = g_hash_table_lookup(survey->wanted, key);
    if (item && item->is_bound)
        plan_add_mistake(survey->pass->plan, item->origin, "uid",
                         "is needed, since several of the account's webhooks have this url");
    else if (item)
        plan_item_bind(item, json_get_text(webhook, "id"));
    return true;
}

bool pass_match_urls(struct pass *pass, GError **error)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < pass->plan->webhooks->len; i++) {
        struct plan_item *item = pass->plan->webhooks->pdata[i];
        if (item->lacks_uid && item->text)
            g_hash_table_insert(wanted, url_key(item->account, item->name), item);
    }
    return g_hash_table_size(wanted) == 0 ||
           session_visit(pass->session, "/v1/webhooks", match_url,
                         &(struct survey){.pass = pass, .wanted = wanted}, error);
}

static bool prune_if_unnamed(void *context, json_object *webhook, GError **error)
{
    struct survey *survey = context;
    struct pass *pass = survey->pass;
    const char *account = json_get_text(webhook, "accountId");
    const char *id = json_get_text(webhook, "id");
    const char *uid = json_get_text(webhook, "uid");
    if (!uid || !g_hash_table_contains(survey->wanted, account) ||
        g_hash_table_contains(pass->named, id))
        return true;
    if (!pass->is_dry) {
        g_autofree char *path = path_fill("/v1/webhooks/{}", (char *[]){(char *)id});
        session_act_for(pass->session, account);
        g_autoptr(json_object) answer =
            session_call(pass->session, "DELETE", path, NULL, NULL, error);
        session_act_for(pass->session, NULL);
        if (!answer)
            return false;
    }
    pass->webhooks.deleted++;
    note_change(pass, "delete", account, uid, NULL);
    return true;
}

bool pass_prune(struct pass *pass, GError **error)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < pass->plan->accounts->len; i++)
        g_hash_table_add(wanted, ((struct plan_item *)pass->plan->accounts->pdata[i])->account);
    return session_visit(pass->session, "/v1/webhooks", prune_if_unnamed,
                         &(struct survey){.pass = pass, .wanted = wanted}, error);
}
