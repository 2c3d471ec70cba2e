#include "common/db/secrets.h"

#include "common/json/document.h"

GBytes *webhook_secrets_seal(const struct vault *vault, const struct uuid *webhook,
                             const webhook_secrets *secrets)
{
    size_t size = hookfleet__v1__webhook_secrets__get_packed_size(secrets);
    g_autofree uint8_t *plain = g_malloc(size + 1);
    hookfleet__v1__webhook_secrets__pack(secrets, plain);
    GBytes *sealed = vault_seal(vault, span_of(webhook, sizeof *webhook), span_of(plain, size));
    explicit_bzero(plain, size);
    return sealed;
}

webhook_secrets *webhook_secrets_open(const struct vault *vault, const struct uuid *webhook,
                                      GBytes *sealed, GError **error)
{
    g_autoptr(GBytes) plain =
        vault_open(vault, span_of(webhook, sizeof *webhook), span_of_bytes(sealed), error);
    if (!plain)
        return NULL;
    webhook_secrets *secrets = hookfleet__v1__webhook_secrets__unpack(
        NULL, g_bytes_get_size(plain), g_bytes_get_data(plain, NULL));
    if (!secrets)
        error_report(error, ERROR_INTERNAL, "the webhook's secrets are damaged");
    return secrets;
}

void webhook_secrets_free(webhook_secrets *secrets)
{
    hookfleet__v1__webhook_secrets__free_unpacked(secrets, NULL);
}

bool webhook_credentials_open(const struct webhook *webhook, const struct vault *vault,
                              json_object **credentials, GError **error)
{
    struct span sealed = span_of_bytes(webhook->credentials);
    *credentials = NULL;
    if (sealed.size == 0)
        return true;
    g_autoptr(GBytes) plain =
        vault_open(vault, span_of(&webhook->id, sizeof webhook->id), sealed, error);
    struct json_fault fault;
    return plain && (json_document_read(span_of_bytes(plain), credentials, &fault) ||
                     error_set(error, ERROR_INTERNAL, "the webhook's credentials are damaged"));
}

static void set_or_remove(json_object *object, const char *name, json_object *value)
{
    if (value)
        json_object_object_add(object, name, json_object_get(value));
    else
        json_object_object_del(object, name);
}

static void seal_credentials(struct webhook *webhook, const struct vault *vault)
{
    g_autoptr(json_object) all = NULL;
    if (!webhook_credentials_open(webhook, vault, &all, NULL) || !all)
        all = json_object_new_object();
    set_or_remove(all, "auth", webhook->details->auth);
    set_or_remove(all, "tls", webhook->details->tls);
    g_clear_pointer(&webhook->credentials, g_bytes_unref);
    if (json_object_object_length(all) > 0)
        webhook->credentials = vault_seal(vault, span_of(&webhook->id, sizeof webhook->id),
                                          span_of_text(json_text(all)));
}

static char *text_or_null(const char *text)
{
    return *text ? g_strdup(text) : NULL;
}

bool webhook_unseal(struct webhook *webhook, const struct vault *vault, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(webhook_secrets) secrets =
        webhook_secrets_open(vault, &webhook->id, webhook->secrets, &cause);
    g_autoptr(json_object) credentials = NULL;
    if (!secrets || !webhook_credentials_open(webhook, vault, &credentials, &cause))
        return error_set(error, ERROR_INTERNAL, "webhook %s: %s", uuid_format(&webhook->id).text,
                         cause->message);
    struct webhook_details *details = webhook->details;
    details->auth = json_object_get(json_object_object_get(credentials, "auth"));
    details->tls = json_object_get(json_object_object_get(credentials, "tls"));
    details->secret = g_strdup(secrets->secret);
    details->previous_secret = text_or_null(secrets->previous_secret);
    details->url_with_credentials = text_or_null(secrets->url);
    for (size_t i = 0; i < secrets->n_headers; i++)
        json_set_text(details->headers, secrets->headers[i]->name, secrets->headers[i]->value);
    return true;
}

static GPtrArray *headers_of(const struct webhook *webhook)
{
    GPtrArray *headers = g_ptr_array_new_with_free_func(g_free);
    json_object_iter each;
    json_object_object_foreachC(webhook->details->headers, each)
    {
        Hookfleet__V1__WebhookSecrets__Header header = HOOKFLEET__V1__WEBHOOK_SECRETS__HEADER__INIT;
        header.name = each.key;
        header.value = (char *)json_object_get_string(each.val);
        g_ptr_array_add(headers, g_memdup2(&header, sizeof header));
    }
    return headers;
}

void webhook_seal(struct webhook *webhook, const struct vault *vault)
{
    g_autoptr(GBytes) before = g_steal_pointer(&webhook->secrets);
    g_autoptr(webhook_secrets) stored =
        before ? webhook_secrets_open(vault, &webhook->id, before, NULL) : NULL;
    g_autoptr(GPtrArray) headers = headers_of(webhook);

    webhook_secrets secrets = HOOKFLEET__V1__WEBHOOK_SECRETS__INIT;
    if (stored)
        secrets = *stored; /* for its unknown fields */
    secrets.secret = webhook->details->secret;
    secrets.previous_secret = webhook->details->previous_secret;
    secrets.url = webhook->details->url_with_credentials;
    secrets.n_headers = headers->len;
    secrets.headers = (Hookfleet__V1__WebhookSecrets__Header **)headers->pdata;
    webhook->secrets = webhook_secrets_seal(vault, &webhook->id, &secrets);
    seal_credentials(webhook, vault);
}
