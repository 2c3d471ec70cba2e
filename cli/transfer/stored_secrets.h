/* The secrets of an export. No route of the API gives a stored secret away, so they are read from
 * PostgreSQL, by someone who also has the key. */
#pragma once

#include "common/base/json.h"
#include "common/crypto/vault.h"
#include "common/db/db.h"

/* Puts each secret in place of its mask in a webhook that the API has shown. */
MUST_CHECK bool stored_secrets_reveal(struct db *db, const struct vault *vault, json_object *shown,
                                      GError **error);
