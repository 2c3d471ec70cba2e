#include "common/db/secrets.h"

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
