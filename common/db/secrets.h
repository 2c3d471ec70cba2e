/* The `secrets` column of a webhook: its keys, headers and credentials, encrypted together. */
#pragma once

#include "common/base/uuid.h"
#include "common/crypto/vault.h"
#include "proto/records.pb-c.h"

typedef Hookfleet__V1__WebhookSecrets webhook_secrets;

/* The caller frees each result. */
GBytes *webhook_secrets_seal(const struct vault *vault, const struct uuid *webhook,
                             const webhook_secrets *secrets);
webhook_secrets *webhook_secrets_open(const struct vault *vault, const struct uuid *webhook,
                                      GBytes *sealed, GError **error);

void webhook_secrets_free(webhook_secrets *secrets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(webhook_secrets, webhook_secrets_free)
