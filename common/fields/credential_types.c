#include "common/fields/credential_types.h"

#include "common/fields/values.h"
#include "common/json/document.h"
#include "common/rules/url.h"

struct member {
    const char *name;
    long most; /* characters; 0 if answers show it, and a request that repeats it changes nothing */
    bool is_required;
    bool is_secret;
};

static const struct member auth_members[] = {
    {"type", 100, true, false},
    {"tokenUrl", URL_MAX_BYTES, true, false},
    {"clientId", 1000, true, false},
    {"clientSecret", 4000, true, true},
    {"scope", 2000, false, false},
    {"audience", 2000, false, false},
    {0},
};

static const struct member tls_members[] = {
    {"certificate", 16384, false, false},
    {"key", 16384, false, true},
    {"ca", 32768, false, false},
    {"subject", 0, false, false},
    {"expiresAt", 0, false, false},
    {"caExpiresAt", 0, false, false},
    {0},
};

static bool check_names(const struct member *members, json_object *given, GError **error)
{
    json_object_iter each;
    json_object_object_foreachC(given, each)
    {
        g_autoptr(GString) known = g_string_new(NULL);
        const struct member *member = members;
        for (; member->name && strcmp(member->name, each.key) != 0; member++) {
            if (member->most)
                g_string_append_printf(known, "%s%s", known->len ? ", " : "", member->name);
        }
        if (!member->name)
            return error_set(error, ERROR_INVALID, "has an unknown member; it takes %s",
                             known->str);
    }
    return true;
}

/* A form leaves what it does not need empty. */
static bool copy_member(const struct member *member, json_object *given, json_object *copy,
                        GError **error)
{
    json_object *value = json_object_object_get(given, member->name);
    const char *text = "";
    if (value && member->most && !value_text(value, member->most, &text, error)) {
        g_prefix_error(error, "%s ", member->name);
        return false;
    }
    if (*text)
        json_set_text(copy, member->name, text);
    return *text || !member->is_required ||
           error_set(error, ERROR_INVALID, "%s is required", member->name);
}

static char *check_members(const struct member *members, json_object *given, GError **error)
{
    g_autoptr(json_object) copy = json_object_new_object();
    bool is_sound = json_object_is_type(given, json_type_object)
                        ? check_names(members, given, error)
                        : error_set(error, ERROR_INVALID, "must be an object");
    for (const struct member *member = members; is_sound && member->name; member++)
        is_sound = copy_member(member, given, copy, error);
    return is_sound ? g_strdup(json_text(copy)) : NULL;
}

/* A member that a later release stored may be a secret, and is not shown. */
static json_object *show_members(const struct member *members, const char *stored)
{
    g_autoptr(json_object) whole = json_document_of(stored);
    json_object *shown = json_object_new_object();
    for (const struct member *member = members; member->name; member++) {
        const char *text = json_get_text(whole, member->name);
        json_set_text(shown, member->name, text && member->is_secret ? MASK : text);
    }
    return shown;
}

static void load_object(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    json_object **value = member;
    json_object_put(*value);
    *value = json_document_of(stored);
}

static char *store_object(const struct field *field G_GNUC_UNUSED, const void *member)
{
    json_object *value = *(json_object *const *)member;
    return value ? g_strdup(json_text(value)) : NULL;
}

static char *check_auth(const struct field *field G_GNUC_UNUSED, json_object *given, GError **error)
{
    return check_members(auth_members, given, error);
}

static json_object *show_auth(const char *stored)
{
    return show_members(auth_members, stored);
}

const struct field_type type_auth = {
    .form = FORM_OBJECT,
    .size = sizeof(json_object *),
    .check = check_auth,
    .show = show_auth,
    .load = load_object,
    .store = store_object,
};

static char *check_tls(const struct field *field G_GNUC_UNUSED, json_object *given, GError **error)
{
    return check_members(tls_members, given, error);
}

static json_object *show_tls(const char *stored)
{
    return show_members(tls_members, stored);
}

const struct field_type type_tls = {
    .form = FORM_OBJECT,
    .size = sizeof(json_object *),
    .check = check_tls,
    .show = show_tls,
    .load = load_object,
    .store = store_object,
};
