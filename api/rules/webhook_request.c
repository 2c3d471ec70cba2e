/* The members that shape a delivery's request: its URL and its custom headers. */
#include "api/rules/webhook_parts.h"

#define MAX_HEADERS 20
#define MAX_HEADER_BYTES 8192 /* all together */

static bool has_masked_key(const char *url)
{
    g_auto(GStrv) keys = url_keys(url);
    return g_strv_contains((const char *const *)keys, MASK) || strstr(url, "/" MASK);
}

static bool keeps_stored_header(const struct webhook_form *webhook, json_object *changes)
{
    if (!input_has(changes, "headers"))
        return json_object_object_length(webhook->headers) > 0;
    json_object *given = input_member(changes, "headers");
    if (!json_object_is_type(given, json_type_object))
        return false;
    json_object_iter header;
    json_object_object_foreachC(given, header)
    {
        if (span_equal(input_span(header.val), span_of_text(MASK)))
            return true;
    }
    return false;
}

/* Whoever may change the URL must not get to read a stored header by sending it to themselves. */
static bool check_origin(const struct webhook_form *webhook, const struct url *url,
                         json_object *changes, GError **error)
{
    g_autoptr(url_t) old = webhook->url ? url_parse(webhook->url, NULL) : NULL;
    if (!webhook->url || (old && url_same_origin(old, url)) ||
        !keeps_stored_header(webhook, changes))
        return true;
    return refuse_field(error, "headers",
                        "the url has another scheme, host or port, so give each header's value "
                        "again in place of " MASK ", or remove it");
}

bool webhook_apply_url(struct webhook_form *webhook, json_object *changes, GError **error)
{
    const char *given = input_has(changes, "url") ? NULL : webhook->url;
    if (!input_text(changes, "url", URL_MAX_BYTES, &given, error))
        return false;
    if (!given)
        return refuse_field(error, "url", "is required");
    g_autofree char *text = g_strstrip(g_strdup(given));
    if (g_strcmp0(text, webhook->url) == 0)
        return true;

    g_autoptr(url_t) url = url_parse(text, error);
    if (!url)
        return refusal_blame(error, "url");
    if (g_strcmp0(url->credentials, MASK ":") == 0)
        return refuse_field(error, "url", "has changed, so give its credentials in place of " MASK);
    if (has_masked_key(text))
        return refuse_field(error, "url", "is masked: give its key in place of " MASK);
    if (!check_origin(webhook, url, changes, error))
        return false;
    webhook->url = webhook_form_keep(webhook, url->masked);
    webhook->url_with_credentials = url->credentials ? webhook_form_keep(webhook, text) : NULL;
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
    if (!is_header_value(input_span(value)))
        return refuse_field(error, "headers",
                            "%s must be a string of printable ASCII, with no space at either end",
                            name);
    if (strcmp(json_object_get_string(value), MASK) == 0 && !(value = header_find(old, name)))
        return refuse_field(error, "headers", "%s has no stored value for " MASK " to keep", name);
    json_object_object_add(headers, name, json_object_get(value));
    return true;
}

static bool replace_headers(struct webhook_form *webhook, json_object *given, GError **error)
{
    g_autoptr(json_object) old = webhook->headers;
    webhook->headers = json_object_new_object();
    if (!given)
        return true;
    if (!json_object_is_type(given, json_type_object) ||
        json_object_object_length(given) > MAX_HEADERS)
        return refuse_field(error, "headers", "must be an object of %d names and values at most",
                            MAX_HEADERS);
    json_object_iter header;
    json_object_object_foreachC(given, header)
    {
        if (!header_add(webhook->headers, header.key, header.val, old, error))
            return false;
    }
    return true;
}

/* Stored headers are checked again, since the URL or the signature may have changed around them. */
static bool check_headers(const struct webhook_form *webhook, GError **error)
{
    size_t bytes = 0;
    json_object_iter header;
    json_object_object_foreachC(webhook->headers, header)
    {
        if (signature_sets_header(&webhook->signature, header.key))
            return refuse_field(error, "headers", "%s would replace a header of the signature",
                                header.key);
        bytes += strlen(header.key) + input_span(header.val).size;
    }
    return bytes <= MAX_HEADER_BYTES ||
           refuse_field(error, "headers", "must add up to %d bytes at most", MAX_HEADER_BYTES);
}

bool webhook_apply_headers(struct webhook_form *webhook, json_object *changes, GError **error)
{
    if (input_has(changes, "headers") &&
        !replace_headers(webhook, input_member(changes, "headers"), error))
        return false;
    if (webhook->url_with_credentials &&
        (header_find(webhook->headers, "Authorization") ||
         signature_sets_header(&webhook->signature, "Authorization")))
        return refuse_field(error, "url",
                            "has credentials, but the Authorization header is set otherwise");
    return check_headers(webhook, error);
}
