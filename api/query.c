#include "api/query.h"

bool query_text(const struct call *call, const char *name, struct query_text *value, GError **error)
{
    struct span given = http_request_query(call->request, name);
    *value = (struct query_text){{0}};
    if (!given.data)
        return true;
    if (!name_check(name, given, error))
        return refusal_blame(error, name);
    memcpy(value->text, given.data, given.size);
    return true;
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
    struct query_text given;
    if (!query_text(call, "include", &given, error))
        return false;
    *value = strcmp(given.text, extra) == 0;
    return *value || !*given.text || refuse_field(error, "include", "can only be %s", extra);
}
