/* The `secrets` column of a webhook: its keys, headers and credentials, encrypted together. */
#pragma once

#include "common/crypto/vault.h"
#include "common/fields/webhook.h"
#include "proto/records.pb-c.h"

typedef Hookfleet__V1__WebhookSecrets webhook_secrets;

/* The caller frees each result. */
GBytes *webhook_secrets_seal(const struct vault *vault, const struct uuid *webhook,
                             const webhook_secrets *secrets);
webhook_secrets *webhook_secrets_open(const struct vault *vault, const struct uuid *webhook,
                                      GBytes *sealed, GError **error);

void webhook_secrets_free(webhook_secrets *secrets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(webhook_secrets, webhook_secrets_free)

/* Fills in the webhook's details from its `secrets`. */
MUST_CHECK bool webhook_unseal(struct webhook *webhook, const struct vault *vault, GError **error);

/* The reverse, with the newest key. Secrets that a later release added stay as they are. */
void webhook_seal(struct webhook *webhook, const struct vault *vault);
