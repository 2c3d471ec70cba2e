#include "inbox/config/parts.h"

#include "common/rules/retry.h"
#include "common/rules/url.h"

#include <math.h>

struct signature_options read_signature(struct node object, const char *schemes)
{
    struct signature_options options = {
        .signed_content = node_text(node_member(object, "signedContent"), NULL),
        .signature_format = node_text(node_member(object, "signatureFormat"), NULL),
        .signature_header = node_text(node_member(object, "signatureHeader"), NULL),
        .timestamp_header = node_text(node_member(object, "timestampHeader"), NULL),
    };
    struct node scheme = node_member(object, "signature");
    if (!signature_scheme_parse(node_text(scheme, "standard"), &options.scheme))
        node_fail(scheme, "must be %s", schemes);
    g_autoptr(GError) error = NULL;
    if (!signature_options_check(&options, &error))
        node_fail_with(object, &error);
    return options;
}

const char *read_header_name(struct node node)
{
    const char *name = node_text(node, NULL);
    if (name && g_ascii_strcasecmp(name, SIGNATURE_ID_HEADER) == 0)
        return SIGNATURE_ID_HEADER;
    g_autoptr(GError) error = NULL;
    if (name && !header_name_check(name, &error))
        node_fail_with(node, &error);
    return name;
}

struct retries read_retries(struct node node, const struct retries *fallback)
{
    if (!node.value)
        return *fallback;
    struct retries retries = {.count = node_length(node)};
    if (retries.count > RETRY_MAX_WAITS)
        node_fail(node, "may hold %d waits at most", RETRY_MAX_WAITS);
    retries.waits = node_new(node, int64_t, retries.count);
    for (size_t i = 0; i < retries.count; i++)
        retries.waits[i] = node_duration(node_item(node, i), 0);
    return retries;
}

static const char *read_url(struct node node)
{
    const char *text = node_text(node_required(node), "");
    g_autoptr(GError) error = NULL;
    g_autoptr(url_t) url = url_parse(text, &error);
    node_fail_with(node, &error);
    return url ? node_keep(node, g_strdup(url->text)) : "";
}

static const char *header_line(struct node value, const char *name, const char *prefix)
{
    const char *text = node_text(node_required(value), "");
    for (const char *at = text; *at; at++) {
        if (g_ascii_iscntrl(*at))
            node_fail(value, "holds a control character");
    }
    return node_keep(value, g_strconcat(name, ": ", prefix, text, NULL));
}

static const char **read_headers(struct node node)
{
    const char **lines = node_keys(node);
    for (const char **line = lines; *line; line++) {
        struct node value = node_member(node, *line);
        g_autoptr(GError) error = NULL;
        if (!header_name_check(*line, &error))
            node_fail_with(value, &error);
        *line = header_line(value, *line, "");
    }
    return lines;
}

static int64_t read_timeout(struct node object, int64_t seconds)
{
    return node_integer(node_member(object, "timeoutSeconds"), 1, 60, seconds) * SECOND_MS;
}

static const char *read_function(struct node node)
{
    const char *name = node_text(node, "");
    if (!g_regex_match_simple("^(?:([A-Za-z_][\\w$]*|\"[^\"]+\")\\.)?(?1)\\z", name, 0, 0))
        node_fail(node, "must be a function's name without arguments, such as app.on_event");
    return name;
}

struct handler *read_handler(struct node node)
{
    if (!node.value)
        return NULL;
    struct handler *handler = node_new(node, struct handler, 1);
    struct node function = node_member(node, "function");
    handler->timeout = read_timeout(node, 15);
    if (function.value && node_member(node, "url").value)
        node_fail(node, "has both url and function; keep one");
    if (function.value) {
        node_allow(node, "function", "timeoutSeconds");
        handler->function = read_function(function);
        return handler;
    }
    node_allow(node, "url", "function", "secret", SIGNATURE_KEYS, "headers", "timeoutSeconds");
    handler->url = read_url(node_member(node, "url"));
    handler->headers = read_headers(node_member(node, "headers"));
    handler->signature = read_signature(node, "standard, ed25519 or hmac");

    struct node secret = node_member(node, "secret");
    handler->secret =
        node_text(node_member(node, "signature").value ? node_required(secret) : secret, NULL);
    g_autoptr(GError) error = NULL;
    if (handler->secret &&
        !signature_secret_check(handler->signature.scheme, handler->secret, &error))
        node_fail_with(secret, &error);
    return handler;
}

static struct remote_api read_remote(struct node node, const struct source *source,
                                     const char *name, double rate)
{
    struct node address = node_member(node, "url");
    const char *url = read_url(address);
    if (strchr(url, '?'))
        node_fail(address, "must have no query, since paths are appended to it");
    rate = node_number(node_member(node, "ratePerSecond"), 0.001, 1000, rate);
    return (struct remote_api){
        .source = source->name,
        .name = name,
        .url = node_keep(node, g_strndup(url, strlen(url) - g_str_has_suffix(url, "/"))),
        .spacing = (int64_t)ceil(SECOND_MS / rate),
        .timeout = read_timeout(node, 30),
    };
}

struct remote_api *read_provider(struct node node, const struct source *source)
{
    if (!node.value)
        return NULL;
    node_allow(node, "url", "headers", "ratePerSecond", "timeoutSeconds");
    struct remote_api *provider = node_new(node, struct remote_api, 1);
    *provider = read_remote(node, source, "provider", 2);
    provider->headers = read_headers(node_member(node, "headers"));
    return provider;
}

struct hookfleet_lookup *read_hookfleet_lookup(struct node node, const struct source *source)
{
    if (!node.value)
        return NULL;
    node_allow(node, "url", "apiKey", "webhookId", "every", "ratePerSecond", "timeoutSeconds");
    struct hookfleet_lookup *lookup = node_new(node, struct hookfleet_lookup, 1);
    lookup->api = read_remote(node, source, "hookfleet", 20);
    lookup->api.headers = node_new(node, const char *, 2);
    lookup->api.headers[0] = header_line(node_member(node, "apiKey"), "Authorization", "Bearer ");
    lookup->webhook_id = node_text(node_required(node_member(node, "webhookId")), "");
    lookup->every = node_duration(node_member(node, "every"), 10 * MINUTE_MS);
    if (source->type_header)
        node_fail(node, "cannot go with typeHeader, since hookfleet keeps no headers");
    if (source->subject_header)
        node_fail(node, "cannot go with subjectHeader, since hookfleet keeps no headers");
    if (source->items_pointer)
        node_fail(node, "cannot go with itemsPointer, since hookfleet knows no item's id");
    return lookup;
}

const char *read_path(struct node node, const struct source *source)
{
    const char *path = node_text(node, NULL);
    if (!path)
        return NULL;
    if (!g_regex_match_simple("^/[!\"$-~]*\\z", path, 0, 0) || !strstr(path, SUBJECT_PLACEHOLDER))
        node_fail(node, "must be a path under provider.url that holds {id}, such as /orders/{id}");
    if (!source->provider)
        node_fail(node, "needs the source to have a provider");
    return path;
}
