/* The groups of members that webhook_form_apply() reads. Headers come last: they are checked
 * against the other two. */
#pragma once

#include "api/rules/webhook.h"

/* webhook_signing.c */
MUST_CHECK bool webhook_apply_signing(struct webhook_form *webhook, json_object *changes,
                                      GError **error);

/* webhook_request.c */
MUST_CHECK bool webhook_apply_url(struct webhook_form *webhook, json_object *changes,
                                  GError **error);
MUST_CHECK bool webhook_apply_headers(struct webhook_form *webhook, json_object *changes,
                                      GError **error);

/* Reads a string into the webhook's own storage. Null clears it. */
MUST_CHECK bool webhook_apply_text(struct webhook_form *webhook, json_object *changes,
                                   const char *name, long max_characters, const char **value,
                                   GError **error);
