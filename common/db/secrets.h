/* The encrypted columns of a webhook. `secrets` has its keys, its headers and its URL's
 * credentials. `credentials` has its `auth` and its `tls`, as one JSON object. */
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

/* Gives NULL if it has none. The caller frees the object. */
MUST_CHECK bool webhook_credentials_open(const struct webhook *webhook, const struct vault *vault,
                                         json_object **credentials, GError **error);

/* Fills in the webhook's details from both columns. */
MUST_CHECK bool webhook_unseal(struct webhook *webhook, const struct vault *vault, GError **error);

/* The reverse, with the newest key. Secrets that a later release added stay as they are. */
void webhook_seal(struct webhook *webhook, const struct vault *vault);
