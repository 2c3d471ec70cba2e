#include "cli/transfer/plan.h"

#include "api/rules/input.h"
#include "cli/transfer/headings.h"
#include "common/rules/url.h"

/* What a request has around its items, and a bound item's id. */
#define ENVELOPE_BYTES 200

struct draft {
    struct plan_item *item;
    json_object *settings;
};

static void origin_free(struct origin *origin)
{
    g_free(origin->name);
    g_free(origin);
}

static struct plan_item *item_new(struct origin origin, const char *account)
{
    struct plan_item *item = g_new(struct plan_item, 1);
    *item = (struct plan_item){.origin = {origin.order, g_strdup(origin.name)},
                               .account = g_strdup(account)};
    return item;
}

static void item_free(struct plan_item *item)
{
    g_free(item->origin.name);
    g_free(item->account);
    g_free(item->name);
    g_free(item->text);
    g_free(item);
}

static void draft_free(struct draft *draft)
{
    json_object_put(draft->settings);
    g_free(draft);
}

struct plan *plan_new(json_object *overrides)
{
    struct plan *plan = g_new(struct plan, 1);
    *plan = (struct plan){
        .overrides = overrides,
        .part = "field",
        .accounts = g_ptr_array_new_with_free_func((GDestroyNotify)item_free),
        .webhooks = g_ptr_array_new_with_free_func((GDestroyNotify)item_free),
        .mistakes = g_ptr_array_new_with_free_func((GDestroyNotify)origin_free),
        .drafts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)draft_free),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return plan;
}

void plan_free(struct plan *plan)
{
    json_object_put(plan->overrides);
    g_hash_table_unref(plan->drafts);
    g_hash_table_unref(plan->names);
    g_ptr_array_unref(plan->accounts);
    g_ptr_array_unref(plan->webhooks);
    g_ptr_array_unref(plan->mistakes);
    g_free(plan);
}

void plan_add_mistake(struct plan *plan, struct origin origin, const char *column,
                      const char *format, ...)
{
    GString *text = g_string_new(origin.name);
    if (column)
        g_string_append_printf(text, ", %s %.100s", plan->part, column);
    g_string_append(text, ": ");
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(text, format, args);
    va_end(args);
    origin.name = g_string_free(text, FALSE);
    g_ptr_array_add(plan->mistakes, g_memdup2(&origin, sizeof origin));
}

static int compare_origins(const void *left, const void *right)
{
    size_t a = (*(struct origin *const *)left)->order;
    size_t b = (*(struct origin *const *)right)->order;
    return (a > b) - (a < b);
}

GStrv plan_mistakes(struct plan *plan)
{
    g_ptr_array_sort(plan->mistakes, compare_origins);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    for (guint i = 0; i < plan->mistakes->len; i++) {
        const struct origin *mistake = plan->mistakes->pdata[i];
        if (g_hash_table_add(seen, mistake->name))
            g_strv_builder_add(texts, mistake->name);
    }
    return g_strv_builder_end(texts);
}

/* What would have the API refuse a whole batch is found here, where the row is known. */
static void write_item(struct plan *plan, struct plan_item *item, json_object *members,
                       json_object *if_new)
{
    g_autoptr(json_object) whole = json_object_new_object();
    json_set_text(whole, "accountId", item->account);
    json_object_object_add(whole, item->name ? "webhook" : "account", json_object_get(members));
    if (if_new)
        json_object_object_add(whole, "ifNew", json_object_get(if_new));

    g_autoptr(GError) error = NULL;
    const char *text = json_text(whole);
    g_autofree char *request = g_strdup_printf("{\"items\":[%s]%*s}", text, ENVELOPE_BYTES, "");
    g_autoptr(json_object) parsed = input_parse(span_of_text(request), &error);
    if (parsed)
        item->text = g_strdup(text);
    else
        plan_add_mistake(plan, item->origin, NULL, "cannot be sent: %s", error->message);
}

/* An accented letter has two spellings, which look alike. */
static bool look_alike(json_object *a, json_object *b)
{
    g_autofree char *of_a = g_utf8_normalize(json_text(a), -1, G_NORMALIZE_NFC);
    g_autofree char *of_b = g_utf8_normalize(json_text(b), -1, G_NORMALIZE_NFC);
    return json_object_equal(a, b) || g_strcmp0(of_a, of_b) == 0;
}

/* An account's columns may be repeated on each of its rows, or be given on one. */
static void add_account(struct plan *plan, struct origin origin, const char *id, json_object *row)
{
    struct draft *draft = g_hash_table_lookup(plan->drafts, id);
    if (!draft) {
        draft = g_new(struct draft, 1);
        *draft = (struct draft){item_new(origin, id), json_object_new_object()};
        g_ptr_array_add(plan->accounts, draft->item);
        g_hash_table_insert(plan->drafts, draft->item->account, draft);
    }
    for (const struct heading *heading = headings_all(); heading->name; heading++) {
        json_object *value = input_member(row, heading->name);
        if (!heading->field || !heading->is_of_account || !value)
            continue;
        json_object *earlier = input_member(draft->settings, heading->field->name);
        if (!earlier)
            json_object_object_add(draft->settings, heading->field->name, json_object_get(value));
        else if (!look_alike(earlier, value))
            plan_add_mistake(plan, origin, heading->name,
                             "differs from an earlier row of the same account");
    }
}

/* NULL if the row says nothing of a webhook. */
static json_object *webhook_in(const struct plan *plan, json_object *row)
{
    g_autoptr(json_object) webhook = json_object_new_object();
    bool is_empty = true;
    for (const struct heading *heading = headings_all(); heading->name; heading++) {
        json_object *source =
            plan->overrides && input_has(plan->overrides, heading->name) ? plan->overrides : row;
        if (heading->is_of_account || !input_has(source, heading->name))
            continue;
        is_empty &= !input_member(row, heading->name);
        json_object_object_add(webhook, heading->name,
                               json_object_get(input_member(source, heading->name)));
    }
    return is_empty ? NULL : g_steal_pointer(&webhook);
}

static char *name_of(json_object *webhook)
{
    if (input_member(webhook, "uid"))
        return g_strdup(json_get_text(webhook, "uid"));
    const char *given = json_get_text(webhook, "url");
    g_autofree char *bare = g_strstrip(g_strdup(given ? given : ""));
    g_autoptr(url_t) url = url_parse(bare, NULL);
    return g_strdup(url ? url->masked : "");
}

static void check_is_first(struct plan *plan, struct plan_item *item)
{
    g_autofree char *key = g_strjoin("\n", item->account, item->name, NULL);
    const struct plan_item *first = g_hash_table_lookup(plan->names, key);
    if (!first)
        g_hash_table_insert(plan->names, g_steal_pointer(&key), item);
    else if (!item->lacks_uid)
        plan_add_mistake(plan, item->origin, "uid", "repeats %s", first->origin.name);
    else if (*item->name)
        plan_add_mistake(plan, item->origin, "url", "repeats %s: give each a uid",
                         first->origin.name);
}

void plan_add_row(struct plan *plan, struct origin origin, json_object *row, json_object *if_new)
{
    const char *account = json_get_text(row, "account");
    if (!account) {
        plan_add_mistake(plan, origin, "account", "is required");
        return;
    }
    add_account(plan, origin, account, row);
    g_autoptr(json_object) webhook = webhook_in(plan, row);
    if (!webhook)
        return;
    struct plan_item *item = item_new(origin, account);
    item->name = name_of(webhook);
    item->lacks_uid = !input_member(webhook, "uid");
    check_is_first(plan, item);
    write_item(plan, item, webhook, if_new);
    g_ptr_array_add(plan->webhooks, item);
}

void plan_finish(struct plan *plan)
{
    for (guint i = 0; i < plan->accounts->len; i++) {
        struct plan_item *item = plan->accounts->pdata[i];
        const struct draft *draft = g_hash_table_lookup(plan->drafts, item->account);
        write_item(plan, item, draft->settings, NULL);
    }
    g_hash_table_remove_all(plan->drafts);
    g_hash_table_remove_all(plan->names);
}

void plan_item_bind(struct plan_item *item, const char *id)
{
    g_autoptr(json_object) whole = input_parse(span_of_text(item->text), NULL);
    json_set_text(input_member(whole, "webhook"), "uid", id);
    g_free(item->text);
    item->text = g_strdup(json_text(whole));
    item->is_bound = true;
}
