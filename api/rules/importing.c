#include "api/rules/importing.h"

#include "api/rules/defaults.h"
#include "common/fields/table.h"

/* Notes the refusal, and takes the member at fault out of the row so that the next fault shows.
 * Returns whether that was possible. */
static bool note_and_mend(const GError *error, json_object *row, json_object *problems)
{
    json_object *problem = refusal_document(error);
    json_object_array_add(problems, problem);
    const char *field = json_get_text(problem, "field");
    if (!field || !input_has(row, field))
        return false;
    json_object_object_del(row, field);
    return true;
}

struct account_settings *import_account(const struct account_settings *old, json_object *row,
                                        json_object *problems)
{
    for (;;) {
        g_autoptr(GError) error = NULL;
        g_autoptr(account_settings_t) account = account_change(old, row, NULL, &error);
        if (account)
            return json_object_array_length(problems) ? NULL : g_steal_pointer(&account);
        if (!note_and_mend(error, row, problems))
            return NULL;
    }
}

static bool was_never_chosen(const struct field *field, const struct webhook *webhook)
{
    g_autofree char *stored = field_get(field, webhook);
    return g_strcmp0(stored, field->fallback) == 0 ||
           (field->type->form == FORM_TEXT && g_strcmp0(stored, "") == 0);
}

/* The row without its nulls, and without what this import does not set. */
static json_object *named_in(json_object *row, bool keeps_secret)
{
    json_object *named = json_object_new_object();
    json_object_iter member;
    json_object_object_foreachC(row, member)
    {
        bool is_unknown = !field_named(&webhook_fields, member.key);
        if ((member.val || is_unknown) && !(keeps_secret && strcmp(member.key, "secret") == 0))
            json_object_object_add(named, member.key, json_object_get(member.val));
    }
    return named;
}

static json_object *changes_for(const struct webhook *old, json_object *row,
                                const struct import_rules *rules)
{
    g_autoptr(json_object) named = named_in(row, old->version && !rules->overwrites_secrets);
    g_autoptr(json_object) filled = defaults_fill_in(rules->defaults, named);
    if (!old->version)
        return g_steal_pointer(&filled);
    json_object_object_del(named, "uid"); /* it found the webhook, and may be its id */
    FOR_EACH_FIELD (field, &webhook_fields) {
        if (field_is_settable(field) && strcmp(field->name, "uid") != 0 &&
            !(field->traits & FIELD_WRITE_ONLY) && input_has(row, field->name) &&
            !input_member(row, field->name) && !was_never_chosen(field, old))
            json_object_object_add(named, field->name,
                                   json_object_get(input_member(filled, field->name)));
    }
    return g_steal_pointer(&named);
}

/* A secret that hookfleet made in place of the row's would fail at the receiver. */
static bool check_secret(const struct webhook *old, const struct webhook *webhook, json_object *row,
                         json_object *changes, GError **error)
{
    return !input_member(row, "secret") || input_member(changes, "secret") ||
           g_strcmp0(old->details->secret, webhook->details->secret) == 0 ||
           refuse_field(error, "signature",
                        "cannot use the stored secret, so secrets must be overwritten");
}

struct webhook *import_webhook(const struct webhook *old, json_object *row,
                               const struct import_rules *rules, json_object *problems)
{
    g_autoptr(json_object) changes = changes_for(old, row, rules);
    bool has_stand_in = false;
    for (;;) {
        g_autoptr(GError) error = NULL;
        g_autoptr(webhook_t) webhook = webhook_change(old, changes, &error);
        if (webhook && json_object_array_length(problems))
            return NULL;
        if (webhook && check_secret(old, webhook, row, changes, &error))
            return g_steal_pointer(&webhook);
        bool is_mended = note_and_mend(error, changes, problems);
        if (!old->url && !has_stand_in && !input_has(changes, "url")) {
            json_set_text(changes, "url", WEBHOOK_STAND_IN_URL);
            is_mended = has_stand_in = true;
        }
        if (!is_mended)
            return NULL;
    }
}

static json_object *changes_between(const struct field_table *table, const void *old,
                                    const void *object, json_object *before, json_object *after)
{
    json_object *names = json_object_new_array();
    FOR_EACH_FIELD (field, table) {
        if (!field_is_settable(field))
            continue;
        /* json-c would compare a rule's numbers as doubles. */
        bool is_by_text = field->traits & FIELD_SECRET || field->type == &type_filter ||
                          field->type == &type_template;
        if ((is_by_text && field_differs(field, old, object)) ||
            !json_object_equal(input_member(before, field->name), input_member(after, field->name)))
            json_object_array_add(names, json_object_new_string(field->name));
    }
    return names;
}

json_object *import_account_changes(const struct account_settings *old,
                                    const struct account_settings *account)
{
    g_autoptr(json_object) before = json_object_new_object();
    g_autoptr(json_object) after = json_object_new_object();
    fields_show(&account_fields, old, before);
    fields_show(&account_fields, account, after);
    return changes_between(&account_fields, old, account, before, after);
}

/* As shown, an option that is left to its default equals one that spells the default out. */
static json_object *as_compared(const struct webhook *webhook)
{
    json_object *shown = json_object_new_object();
    webhook_show(webhook, 0, shown);
    if (webhook->details->url_with_credentials)
        json_set_text(shown, "url", webhook->details->url_with_credentials);
    return shown;
}

json_object *import_webhook_changes(const struct webhook *old, const struct webhook *webhook)
{
    g_autoptr(json_object) before = as_compared(old);
    g_autoptr(json_object) after = as_compared(webhook);
    return changes_between(&webhook_fields, old, webhook, before, after);
}
