#include "api/rules/destination.h"

#include "common/fields/values.h"
#include "common/rules/url.h"

#define MAX_HEADER_BYTES 8192 /* all together */

static bool has_masked_key(const char *url)
{
    g_auto(GStrv) keys = url_keys(url);
    return g_strv_contains((const char *const *)keys, MASK) || strstr(url, "/" MASK);
}

static bool keeps_stored_header(const struct webhook *webhook, json_object *changes)
{
    json_object_iter header;
    json_object_object_foreachC(webhook->details->headers, header)
    {
        if (!input_has(changes, "headers") ||
            span_equal(value_span(header.val), span_of_text(MASK)))
            return true;
    }
    return false;
}

static bool moves_to_another_server(const struct webhook *old, const struct url *url)
{
    g_autoptr(url_t) before = old->url ? url_parse(old->url, NULL) : NULL;
    return old->url && !(before && url_same_origin(before, url));
}

/* Whoever may change the URL must not get to read a stored credential by sending it to themselves.
 * Every secret field that a request carries needs such a check, as in credentials.c. */
static bool check_nothing_follows(const struct webhook *webhook, json_object *changes,
                                  GError **error)
{
    return !keeps_stored_header(webhook, changes) ||
           refuse_field(error, "headers",
                        "the url has another scheme, host or port, so give each header's value "
                        "again in place of " MASK ", or remove it");
}

bool destination_settle_url(struct webhook *webhook, const struct webhook *old,
                            json_object *changes, GError **error)
{
    if (g_strcmp0(g_strstrip(webhook->url), old->url) == 0)
        return true;
    g_autoptr(url_t) url = url_parse(webhook->url, error);
    if (!url)
        return refusal_blame(error, "url");
    if (g_strcmp0(url->credentials, MASK ":") == 0)
        return refuse_field(error, "url", "has changed, so give its credentials in place of " MASK);
    if (has_masked_key(webhook->url))
        return refuse_field(error, "url", "is masked: give its key in place of " MASK);
    if (moves_to_another_server(old, url) && !check_nothing_follows(webhook, changes, error))
        return false;

    g_autofree char *whole = g_steal_pointer(&webhook->url);
    webhook->url = g_strdup(url->masked);
    g_free(webhook->details->url_with_credentials);
    webhook->details->url_with_credentials = url->credentials ? g_steal_pointer(&whole) : NULL;
    return true;
}

static bool is_header_value(struct span value)
{
    if (value.size == 0 || value.data[0] == ' ' || value.data[value.size - 1] == ' ')
        return false;
    for (size_t i = 0; i < value.size; i++) {
        if (!g_ascii_isprint(value.data[i]))
            return false;
    }
    return true;
}

static json_object *header_find(json_object *headers, const char *name)
{
    json_object_iter header;
    json_object_object_foreachC(headers, header)
    {
        if (g_ascii_strcasecmp(header.key, name) == 0)
            return header.val;
    }
    return NULL;
}

/* A name that is refused is not quoted, since it may be a whole header with its secret. */
static bool header_add(json_object *headers, const char *name, json_object *value, json_object *old,
                       GError **error)
{
    if (!header_name_check(name, error)) {
        g_prefix_error(error, "a name ");
        return refusal_blame(error, "headers");
    }
    if (header_find(headers, name))
        return refuse_field(error, "headers", "%s is given twice", name);
    if (!is_header_value(value_span(value)))
        return refuse_field(error, "headers",
                            "%s must be a string of printable ASCII, with no space at either end",
                            name);
    if (strcmp(json_object_get_string(value), MASK) == 0 && !(value = header_find(old, name)))
        return refuse_field(error, "headers", "%s has no stored value for " MASK " to keep", name);
    json_object_object_add(headers, name, json_object_get(value));
    return true;
}

static bool read_headers(struct webhook *webhook, json_object *old, GError **error)
{
    g_autoptr(json_object) given = webhook->details->headers;
    webhook->details->headers = json_object_new_object();
    json_object_iter header;
    json_object_object_foreachC(given, header)
    {
        if (!header_add(webhook->details->headers, header.key, header.val, old, error))
            return false;
    }
    return true;
}

/* Stored headers are checked again, since the URL or the signature may have changed around them. */
static bool check_headers(const struct webhook *webhook, GError **error)
{
    size_t bytes = 0;
    json_object_iter header;
    json_object_object_foreachC(webhook->details->headers, header)
    {
        if (signature_sets_header(&webhook->signature, header.key))
            return refuse_field(error, "headers", "%s would replace a header of the signature",
                                header.key);
        bytes += strlen(header.key) + value_span(header.val).size;
    }
    return bytes <= MAX_HEADER_BYTES ||
           refuse_field(error, "headers", "must add up to %d bytes at most", MAX_HEADER_BYTES);
}

bool destination_settle_headers(struct webhook *webhook, const struct webhook *old,
                                json_object *changes, GError **error)
{
    if (input_has(changes, "headers") && !read_headers(webhook, old->details->headers, error))
        return false;
    bool sets_authorization = header_find(webhook->details->headers, "Authorization") ||
                              signature_sets_header(&webhook->signature, "Authorization");
    if (webhook->details->auth && (sets_authorization || webhook->details->url_with_credentials))
        return refuse_field(error, "auth",
                            "needs the Authorization header, which is set otherwise");
    if (webhook->details->url_with_credentials && sets_authorization)
        return refuse_field(error, "url",
                            "has credentials, but the Authorization header is set otherwise");
    return check_headers(webhook, error);
}
