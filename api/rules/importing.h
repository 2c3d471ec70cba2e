/* How one row of an import makes or changes an account or a webhook. It differs from a PATCH in
 * that every mistake is found, and that the same row changes nothing a second time. No I/O. */
#pragma once

#include "api/rules/account.h"
#include "api/rules/webhook.h"

struct import_rules {
    const char *defaults; /* as in defaults.h */
    bool overwrites_secrets;
};

/* Each returns a copy of `old` with `row` applied, or NULL after adding one problem document or
 * more to the array `problems`. For something new, `old` is blank. */
struct account_settings *import_account(const struct account_settings *old, json_object *row,
                                        json_object *problems);

/* A null is an empty cell: it stands for what a new webhook would get, and leaves alone a value
 * that nobody chose. `secret` applies only to a new webhook, unless the rules say otherwise. */
struct webhook *import_webhook(const struct webhook *old, json_object *row,
                               const struct import_rules *rules, json_object *problems);

/* The names of the fields that differ for a reader, as an array that the caller frees. */
json_object *import_account_changes(const struct account_settings *old,
                                    const struct account_settings *account);
json_object *import_webhook_changes(const struct webhook *old, const struct webhook *webhook);
