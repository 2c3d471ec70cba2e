#include "dispatcher/http/endpoint.h"

#include "common/db/secrets.h"

static void add_header(struct endpoint *endpoint, const char *name, const char *value)
{
    /* To libcurl, "name:" removes a header and "name;" sends it empty. */
    g_autofree char *line = g_strconcat(name, *value ? ": " : ";", value, NULL);
    endpoint->headers = curl_slist_append(endpoint->headers, line);
    mask_add_header(endpoint->mask, name, value);
}

static bool prepare(struct endpoint *endpoint, const webhook_secrets *secrets, GError **error)
{
    const struct webhook *webhook = endpoint->webhook;
    endpoint->url = url_parse(*secrets->url ? secrets->url : webhook->url, error);
    if (!endpoint->url) {
        g_prefix_error(error, "its url ");
        return false;
    }
    const char *previous = *secrets->previous_secret ? secrets->previous_secret : NULL;
    endpoint->signer = signer_new(&webhook->signature, secrets->secret, previous,
                                  webhook->rotation_ends_at, error);

    endpoint->headers = curl_slist_append(NULL, "Expect:");
    for (size_t i = 0; i < secrets->n_headers; i++)
        add_header(endpoint, secrets->headers[i]->name, secrets->headers[i]->value);
    mask_add_url(endpoint->mask, endpoint->url);
    mask_add(endpoint->mask, secrets->secret);
    mask_add(endpoint->mask, secrets->previous_secret);
    return endpoint->signer != NULL;
}

struct endpoint *endpoint_new(struct webhook *webhook, const struct vault *vault, GError **error)
{
    g_autoptr(webhook_secrets) secrets =
        webhook_secrets_open(vault, &webhook->id, webhook->secrets, error);
    if (!secrets)
        return NULL;
    struct endpoint *endpoint = g_rc_box_new0(struct endpoint);
    endpoint->webhook = webhook_ref(webhook);
    endpoint->mask = mask_new();
    if (prepare(endpoint, secrets, error))
        return endpoint;
    endpoint_unref(endpoint);
    return NULL;
}

struct endpoint *endpoint_ref(struct endpoint *endpoint)
{
    return g_rc_box_acquire(endpoint);
}

static void endpoint_clear(void *box)
{
    struct endpoint *endpoint = box;
    webhook_unref(endpoint->webhook);
    g_clear_pointer(&endpoint->url, url_free);
    g_clear_pointer(&endpoint->signer, signer_free);
    mask_free(endpoint->mask);
    curl_slist_free_all(endpoint->headers);
}

void endpoint_unref(struct endpoint *endpoint)
{
    g_rc_box_release_full(endpoint, endpoint_clear);
}
