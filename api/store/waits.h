/* Says what deliveries and webhooks wait for. Each function completes what an answer already holds:
 * one object or an array of them, which it knows by their `id`. */
#pragma once

#include "api/call.h"

/* Adds `waitingFor` and `waitingDetail`, and drops a `nextAttemptAt` that no longer holds. */
MUST_CHECK bool waits_add_to_deliveries(struct db *db, json_object *deliveries, GError **error);

/* Adds `backlog`. */
MUST_CHECK bool waits_add_to_webhooks(struct db *db, json_object *webhooks, GError **error);

/* Gives each failed or skipped delivery `resolvedBy`: another of its event that has arrived or,
 * failing that, is pending. */
MUST_CHECK bool waits_add_resolutions(struct db *db, json_object *deliveries, GError **error);
