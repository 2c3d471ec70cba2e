#include "cli/transfer/headings.h"

#include "common/fields/account.h"
#include "common/fields/table.h"
#include "common/fields/webhook.h"

static void *make_headings(void *unused G_GNUC_UNUSED)
{
    GArray *all = g_array_new(TRUE, TRUE, sizeof(struct heading));
    g_array_append_vals(all, &(struct heading){g_strdup("account"), NULL, true}, 1);
    FOR_EACH_FIELD (field, &webhook_fields) {
        if (field_is_settable(field))
            g_array_append_vals(all, &(struct heading){g_strdup(field->name), field, false}, 1);
    }
    FOR_EACH_FIELD (field, &account_fields) {
        if (!field_is_settable(field))
            continue;
        char *name = g_strdup_printf("account%c%s", g_ascii_toupper(*field->name), field->name + 1);
        g_array_append_vals(all, &(struct heading){name, field, true}, 1);
    }
    return g_array_free(all, FALSE);
}

const struct heading *headings_all(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, make_headings, NULL);
}

static bool is_spelling_of(const char *given, const char *name)
{
    for (; *given; given = g_utf8_next_char(given)) {
        if (*given == '-' || *given == '_' || g_unichar_isspace(g_utf8_get_char(given)))
            continue;
        if (g_ascii_tolower(*given) != g_ascii_tolower(*name))
            return false;
        name++;
    }
    return !*name;
}

const struct heading *heading_named(const char *name)
{
    for (const struct heading *heading = headings_all(); heading->name; heading++) {
        if (is_spelling_of(name, heading->name))
            return heading;
    }
    return is_spelling_of(name, "accountId") ? headings_all() : NULL;
}

bool heading_is_ignored(const char *name, const char *ignored)
{
    g_autofree char *all =
        g_strconcat("note,notes,remark,remarks,comment,comments,", ignored, NULL);
    g_autofree char *bare = g_strstrip(g_strdup(name));
    g_auto(GStrv) names = g_strsplit(all, ",", -1);
    for (char **each = names; *each; each++) {
        if (*g_strstrip(*each) && g_ascii_strcasecmp(bare, *each) == 0)
            return true;
    }
    return false;
}

const char *heading_of_field(const char *field, bool is_of_account)
{
    for (const struct heading *heading = headings_all(); heading->name; heading++) {
        if (heading->field && heading->is_of_account == is_of_account &&
            strcmp(heading->field->name, field) == 0)
            return heading->name;
    }
    return strcmp(field, "accountId") == 0 ? "account" : field;
}
