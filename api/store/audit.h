/* Writes the audit trail. An entry is in its call's transaction, so it commits with the change. */
#pragma once

#include "api/call.h"
#include "api/rules/differences.h"

#define ACTOR_MAX_CHARACTERS 255

/* It borrows everything, and needs only the action. */
struct audit_entry {
    const char *action;
    const char *account;
    const struct uuid *webhook;
    const char *subject;  /* the id of whatever else it concerns */
    json_object *changes; /* from rules/differences.h */
};

MUST_CHECK bool audit_add(struct call *call, const struct audit_entry *entry, GError **error);
