/* The types that are one text. */
#include "common/fields/types.h"

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/base/uuid.h"
#include "common/fields/values.h"

static char *check_text(const struct field *field, json_object *given, GError **error)
{
    const char *text = NULL;
    long most = field->most > 0 ? (long)field->most : G_MAXLONG;
    return value_text(given, most, &text, error) ? g_strdup(text) : NULL;
}

static json_object *show_text(const char *stored)
{
    return json_string_of(span_of_text(stored));
}

static void load_text(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    char **text = member;
    g_free(*text);
    *text = g_strdup(stored);
}

static char *store_text(const struct field *field G_GNUC_UNUSED, const void *member)
{
    return g_strdup(*(char *const *)member);
}

const struct field_type type_text = {
    .form = FORM_TEXT,
    .size = sizeof(char *),
    .check = check_text,
    .show = show_text,
    .load = load_text,
    .store = store_text,
};

static char *check_name(const struct field *field, json_object *given, GError **error)
{
    g_autofree char *name = check_text(field, given, error);
    if (!name || !name_check(field->name, span_of_text(name), error))
        return NULL;
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
        return g_steal_pointer(&name);
    error_report(error, ERROR_INVALID, "cannot be . or .., which clients take out of a path");
    return NULL;
}

const struct field_type type_name = {
    .form = FORM_TEXT,
    .size = sizeof(char *),
    .check = check_name,
    .show = show_text,
    .load = load_text,
    .store = store_text,
};

static char *check_duration(const struct field *field G_GNUC_UNUSED, json_object *given,
                            GError **error)
{
    const char *text = NULL;
    int64_t duration = 0;
    if (value_text(given, G_MAXLONG, &text, NULL) &&
        (strcmp(text, "off") == 0 || duration_parse(text, &duration, NULL)))
        return g_strdup(text);
    error_report(error, ERROR_INVALID,
                 "must be \"off\", or a duration such as \"90m\" or \"3d\", of ten years at most");
    return NULL;
}

const struct field_type type_duration = {
    .form = FORM_TEXT,
    .size = sizeof(char *),
    .check = check_duration,
    .show = show_text,
    .load = load_text,
    .store = store_text,
};

static void load_id(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    if (!stored || !uuid_parse(stored, member))
        *(struct uuid *)member = (struct uuid){{0}};
}

static char *store_id(const struct field *field G_GNUC_UNUSED, const void *member)
{
    return g_strdup(uuid_format(member).text);
}

const struct field_type type_id = {
    .form = FORM_TEXT,
    .size = sizeof(struct uuid),
    .show = show_text,
    .load = load_id,
    .store = store_id,
};

static void load_sealed(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    GBytes **sealed = member;
    g_bytes_unref(*sealed);
    gsize size = 0;
    guchar *bytes = stored ? g_base64_decode(stored, &size) : NULL;
    *sealed = bytes ? g_bytes_new_take(g_realloc(bytes, size), size) : NULL;
}

static char *store_sealed(const struct field *field G_GNUC_UNUSED, const void *member)
{
    struct span bytes = span_of_bytes(*(GBytes *const *)member);
    return bytes.data ? g_base64_encode((const guchar *)bytes.data, bytes.size) : NULL;
}

const struct field_type type_sealed = {
    .size = sizeof(GBytes *),
    .load = load_sealed,
    .store = store_sealed,
    .select_sql = "encode(@, 'base64')",
    .write_sql = "decode(@, 'base64')",
};

/* The number of choices, if it is none of them. */
static unsigned find_choice(const struct field *field, const char *name)
{
    unsigned index = 0;
    while (field->choices[index].name && g_strcmp0(field->choices[index].name, name) != 0)
        index++;
    return index;
}

static char *check_choice(const struct field *field, json_object *given, GError **error)
{
    g_autofree char *name = check_text(field, given, error);
    if (!name || field->choices[find_choice(field, name)].name)
        return g_steal_pointer(&name);
    g_autoptr(GString) all = g_string_new(field->choices->name);
    for (const struct field_choice *choice = field->choices + 1; choice->name; choice++)
        g_string_append_printf(all, "%s%s", choice[1].name ? ", " : " or ", choice->name);
    error_report(error, ERROR_INVALID, "must be %s", all->str);
    return NULL;
}

/* Only the database can bring an unknown name, so the quarks stay few. */
static void load_choice(const struct field *field, const char *stored, void *member)
{
    unsigned index = stored ? find_choice(field, stored) : 0;
    *(unsigned *)member = (stored && !field->fallback) + index +
                          (field->choices[index].name ? 0 : g_quark_from_string(stored));
}

static char *store_choice(const struct field *field, const void *member)
{
    unsigned value = *(const unsigned *)member;
    if (!field->fallback && value-- == 0)
        return NULL;
    unsigned count = find_choice(field, NULL);
    return g_strdup(value < count ? field->choices[value].name : g_quark_to_string(value - count));
}

const struct field_type type_choice = {
    .form = FORM_TEXT,
    .size = sizeof(unsigned),
    .check = check_choice,
    .show = show_text,
    .load = load_choice,
    .store = store_choice,
};
