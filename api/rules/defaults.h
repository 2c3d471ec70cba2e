/* WEBHOOK_DEFAULTS: the fields that a new webhook gets when it does not name them. `defaults` is
 * the file's text, or NULL without one: json-c's objects cannot be shared among threads. No I/O. */
#pragma once

#include "api/rules/input.h"

/* Whether they make a webhook that can be delivered to. */
MUST_CHECK bool defaults_check(const char *defaults, GError **error);

/* The request's members over the defaults, which have passed that check. The caller frees it. */
json_object *defaults_fill_in(const char *defaults, json_object *request);
