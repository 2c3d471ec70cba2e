#include "dispatcher/endpoint.h"

#include "common/db/secrets.h"

/* Masking anything shorter would blot out ordinary words and numbers. */
#define SHORTEST_CREDENTIAL 4

static void add_credential(struct endpoint *endpoint, const char *text)
{
    if (strlen(text) < SHORTEST_CREDENTIAL)
        return;
    if (!endpoint->credentials)
        endpoint->credentials = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(endpoint->credentials, g_strdup(text));
    endpoint->longest_credential = MAX(endpoint->longest_credential, strlen(text));
}

/* The whole, and what follows the separator: the token after "Bearer ", or the password. */
static void add_credential_and_tail(struct endpoint *endpoint, const char *text, char separator)
{
    add_credential(endpoint, text);
    const char *tail = strchr(text, separator);
    if (tail)
        add_credential(endpoint, tail + 1);
}

static void add_header(struct endpoint *endpoint, const char *name, const char *value)
{
    /* To libcurl, "name:" removes a header and "name;" sends it empty. */
    g_autofree char *line = g_strconcat(name, *value ? ": " : ";", value, NULL);
    endpoint->headers = curl_slist_append(endpoint->headers, line);
    if (g_ascii_strcasecmp(name, "User-Agent") != 0)
        add_credential_and_tail(endpoint, value, ' ');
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
    const char *login = endpoint->url->credentials;
    if (login) {
        g_autofree char *as_sent = g_base64_encode((const guchar *)login, strlen(login));
        add_credential(endpoint, as_sent);
        add_credential_and_tail(endpoint, login, ':');
    }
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
    g_clear_pointer(&endpoint->credentials, g_ptr_array_unref);
    curl_slist_free_all(endpoint->headers);
}

void endpoint_unref(struct endpoint *endpoint)
{
    g_rc_box_release_full(endpoint, endpoint_clear);
}

void endpoint_mask(const struct endpoint *endpoint, GString *text)
{
    if (!endpoint->credentials)
        return;
    /* One credential may lie within another, so all are looked for in the original. */
    g_autofree char *original = g_memdup2(text->str, text->len + 1);
    const char *end = original + text->len;
    for (guint i = 0; i < endpoint->credentials->len; i++) {
        const char *credential = endpoint->credentials->pdata[i];
        size_t size = strlen(credential);
        for (const char *at = original; (at = memmem(at, (size_t)(end - at), credential, size));
             at++)
            memset(text->str + (at - original), '*', size);
    }
}
