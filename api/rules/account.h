/* How a request makes or changes an account. No I/O. */
#pragma once

#include "api/rules/input.h"
#include "common/fields/account.h"

/* An account with every default, if it can have this id. */
struct account_settings *account_blank(struct span id, GError **error);

/* A copy of `old` with a request's members applied. `also` is as in members_apply(). */
struct account_settings *account_change(const struct account_settings *old, json_object *changes,
                                        const char *also, GError **error);
