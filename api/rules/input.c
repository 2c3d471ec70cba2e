#include "api/rules/input.h"

#include "common/fields/values.h"
#include "common/json/document.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static enum json_step pass_over(void *context G_GNUC_UNUSED,
                                const struct json_token *token G_GNUC_UNUSED)
{
    return JSON_SKIP;
}

static bool check_syntax(struct span text, GError **error)
{
    struct json_fault fault;
    if (json_scan(text, INPUT_MAX_DEPTH, pass_over, NULL, &fault))
        return true;
    if (fault.kind == JSON_TOO_DEEP)
        return refuse(error, 400, "the body is nested more than %d deep", INPUT_MAX_DEPTH);
    g_autoptr(GError) syntax = NULL;
    json_fault_report(&fault, &syntax);
    return refuse(error, 400, "%s", syntax->message);
}

static bool check_body(struct span body, GError **error)
{
    if (body.size > INPUT_MAX_BYTES)
        return refuse(error, 413, "the body is %zu bytes long; the limit is %zu", body.size,
                      INPUT_MAX_BYTES);
    return check_syntax(body, error);
}

json_object *input_parse(struct span body, GError **error)
{
    const size_t mark = strlen(BYTE_ORDER_MARK);
    if (body.size >= mark && memcmp(body.data, BYTE_ORDER_MARK, mark) == 0)
        body = span_of(body.data + mark, body.size - mark);
    if (body.size == 0)
        return json_object_new_object();
    g_autoptr(json_object) value = NULL;
    if (!check_body(body, error) || !json_document_parse(body, "the body", &value, error))
        return NULL;
    if (json_object_is_type(value, json_type_object))
        return g_steal_pointer(&value);
    refusal_report(error, 400, "the body must be a JSON object");
    return NULL;
}

bool input_allow(json_object *object, const char *const *names, GError **error)
{
    json_object_iter member;
    json_object_object_foreachC(object, member)
    {
        if (g_strv_contains(names, member.key))
            continue;
        g_autofree char *known = g_strjoinv(", ", (char **)names);
        return refuse_field(error, member.key, "is not a field here; this takes %s",
                            *known ? known : "none");
    }
    return true;
}

json_object *input_member(json_object *object, const char *name)
{
    return json_object_object_get(object, name);
}

bool input_text(json_object *object, const char *name, long max_characters, const char **value,
                GError **error)
{
    json_object *given = input_member(object, name);
    return !given || value_text(given, max_characters, value, error) || refusal_blame(error, name);
}

bool input_bool(json_object *object, const char *name, bool *value, GError **error)
{
    json_object *given = input_member(object, name);
    return !given || value_flag(given, value, error) || refusal_blame(error, name);
}

bool input_int(json_object *object, const char *name, int least, int most, int *value,
               GError **error)
{
    json_object *given = input_member(object, name);
    return !given || value_integer(given, least, most, value, error) || refusal_blame(error, name);
}

bool input_time(json_object *object, const char *name, int64_t *value, GError **error)
{
    json_object *given = input_member(object, name);
    return !given || value_time(given, value, error) || refusal_blame(error, name);
}

bool input_has(json_object *object, const char *name)
{
    return json_object_object_get_ex(object, name, NULL);
}
