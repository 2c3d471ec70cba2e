#include "api/query.h"

#include "common/rules/webhook_id.h"

bool query_check(const struct call *call, GError **error)
{
    const char *taken = call->route->parameters;
    g_autoptr(GArray) query = http_request_query(call->request);
    g_auto(GStrv) known = query->len ? g_strsplit(taken ? taken : "", " ", -1) : NULL;
    for (guint i = 0; i < query->len; i++) {
        g_autofree char *name = text_printable(g_array_index(query, struct http_field, i).name);
        if (g_strv_contains((const char *const *)known, name))
            continue;
        g_autofree char *list = g_strjoinv(", ", known);
        return refuse_field(error, name, "is not a parameter of this route, which takes %s",
                            taken ? list : "none");
    }
    return true;
}

/* The parameter's values, as spans. The caller frees the array. */
static GArray *values_of(const struct call *call, const char *name)
{
    g_autoptr(GArray) query = http_request_query(call->request);
    GArray *values = g_array_new(FALSE, FALSE, sizeof(struct span));
    for (guint i = 0; i < query->len; i++) {
        const struct http_field *field = &g_array_index(query, struct http_field, i);
        if (span_equal(field->name, span_of_text(name)))
            g_array_append_val(values, field->value);
    }
    return values;
}

/* Leaves `value` alone if the parameter is absent. */
static bool read_only_value(const struct call *call, const char *name, struct span *value,
                            GError **error)
{
    g_autoptr(GArray) values = values_of(call, name);
    for (guint i = 0; i < values->len; i++) {
        *value = g_array_index(values, struct span, i);
        if (!span_equal(*value, g_array_index(values, struct span, 0)))
            return refuse_field(error, name, "is given twice, and takes only one value");
    }
    return true;
}

bool query_text_of(const char *name, struct span given, struct query_text *value, GError **error)
{
    *value = (struct query_text){{0}};
    if (!given.data)
        return true;
    if (!name_check(name, given, error))
        return refusal_blame(error, name);
    memcpy(value->text, given.data, given.size);
    return true;
}

bool query_text(const struct call *call, const char *name, struct query_text *value, GError **error)
{
    struct span given = {0};
    return read_only_value(call, name, &given, error) && query_text_of(name, given, value, error);
}

bool query_list(const struct call *call, const char *name, GStrv *items, GError **error)
{
    g_autoptr(GArray) values = values_of(call, name);
    g_autoptr(GString) whole = g_string_new(NULL);
    for (guint i = 0; i < values->len; i++) {
        struct query_text part;
        if (!query_text_of(name, g_array_index(values, struct span, i), &part, error))
            return false;
        g_string_append_printf(whole, "%s%s", i ? "," : "", part.text);
    }
    *items = g_strsplit(whole->str, ",", -1);
    return true;
}

bool query_event_id(const struct call *call, struct query_event_id *id, GError **error)
{
    struct span given = {0};
    return read_only_value(call, "eventId", &given, error) && query_event_id_of(given, id, error);
}

bool query_event_id_of(struct span given, struct query_event_id *id, GError **error)
{
    bool is_text = given.data && strlen(given.data) == given.size;
    g_autofree char *decoded = is_text ? webhook_id_decode(given.data) : NULL;
    struct span meant = decoded ? span_of_text(decoded) : given;
    /* The header can be longer than any id. */
    return query_text_of("eventId", meant, &id->decoded, error) &&
           query_text_of("eventId", given.size > NAME_MAX_BYTES ? meant : given, &id->given, error);
}

bool query_int(const struct call *call, const char *name, int least, int most, int *value,
               GError **error)
{
    struct query_text given;
    if (!query_text(call, name, &given, error))
        return false;
    gint64 number = *value;
    if (*given.text && !g_ascii_string_to_signed(given.text, 10, least, most, &number, NULL))
        return refuse_field(error, name, "must be a whole number from %d to %d", least, most);
    *value = (int)number;
    return true;
}

bool query_bool(const struct call *call, const char *name, bool *value, GError **error)
{
    struct query_text given;
    if (!query_text(call, name, &given, error))
        return false;
    if (!*given.text)
        return true;
    *value = strcmp(given.text, "true") == 0;
    return *value || strcmp(given.text, "false") == 0 ||
           refuse_field(error, name, "must be true or false");
}

bool query_time(const struct call *call, const char *name, int64_t *value, GError **error)
{
    struct query_text given;
    if (!query_text(call, name, &given, error))
        return false;
    /* The + of an offset that was not escaped arrives as a space. */
    char *space = strrchr(given.text, ' ');
    if (space && strlen(space) == strlen("+00:00"))
        *space = '+';
    return !*given.text || time_parse(given.text, value, error) || refusal_blame(error, name);
}

bool query_includes(const struct call *call, const char *extra, bool *value, GError **error)
{
    return query_includes_some(call, (const char *[]){extra, NULL}, value, error);
}

bool query_includes_some(const struct call *call, const char *const *extras, bool *values,
                         GError **error)
{
    g_auto(GStrv) items = NULL;
    if (!query_list(call, "include", &items, error))
        return false;
    for (char **item = items; *item; item++) {
        if (g_strv_contains(extras, *item))
            continue;
        g_autofree char *list = g_strjoinv(" or ", (char **)extras);
        return refuse_field(error, "include", "can only be %s", list);
    }
    for (size_t i = 0; extras[i]; i++)
        values[i] = g_strv_contains((const char *const *)items, extras[i]);
    return true;
}
