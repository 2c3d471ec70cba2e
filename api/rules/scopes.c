#include "api/rules/scopes.h"

#include "common/fields/values.h"

/* In the order of their bits. */
static const char *const scope_names[] = {"events:write", "accounts:read", "accounts:write",
                                          "links:write"};

static unsigned scope_named(struct span name)
{
    for (unsigned bit = 0; name.data && bit < G_N_ELEMENTS(scope_names); bit++) {
        if (span_equal(name, span_of_text(scope_names[bit])))
            return 1U << bit;
    }
    return 0;
}

bool scopes_read(json_object *request, unsigned *scopes, GError **error)
{
    json_object *given = input_member(request, "scopes");
    size_t count =
        json_object_is_type(given, json_type_array) ? json_object_array_length(given) : 0;
    bool is_sound = count > 0;
    *scopes = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned scope = scope_named(value_span(json_object_array_get_idx(given, i)));
        is_sound &= scope != 0;
        *scopes |= scope;
    }
    g_autofree char *known = scopes_format(EVERY_SCOPE);
    return is_sound || refuse_field(error, "scopes", "must list one or more of %s", known);
}

char *scopes_format(unsigned scopes)
{
    GString *names = g_string_new(NULL);
    for (unsigned bit = 0; bit < G_N_ELEMENTS(scope_names); bit++) {
        if (scopes >> bit & 1)
            g_string_append_printf(names, "%s%s", names->len ? "," : "", scope_names[bit]);
    }
    return g_string_free(names, FALSE);
}

unsigned scopes_parse(const char *names)
{
    g_auto(GStrv) each = g_strsplit(names, ",", -1);
    unsigned scopes = 0;
    for (char **name = each; *name; name++)
        scopes |= scope_named(span_of_text(*name));
    return scopes;
}

void scopes_show(unsigned scopes, json_object *out)
{
    json_object *list = json_object_new_array();
    for (unsigned bit = 0; bit < G_N_ELEMENTS(scope_names); bit++) {
        if (scopes >> bit & 1)
            json_object_array_add(list, json_object_new_string(scope_names[bit]));
    }
    json_object_object_add(out, "scopes", list);
}

bool scopes_check(unsigned held, unsigned needed, GError **error)
{
    unsigned lacked = needed & ~held;
    if (lacked & ADMIN_ONLY)
        return refuse(error, 403, "only the admin token can do this");
    if (!lacked)
        return true;
    g_autofree char *names = scopes_format(lacked);
    return refuse(error, 403, "this token lacks the scope %s", names);
}
