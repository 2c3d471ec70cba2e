/* The handlers in router.c's table. Each is in the file that its first word names. */
#pragma once

#include "api/call.h"
#include "common/fields/webhook.h"

typedef bool route_handler(struct call *call, GError **error);

route_handler accounts_create, accounts_list, accounts_read, accounts_put, accounts_change;
route_handler keys_create, keys_list, keys_revoke;
route_handler links_create, links_revoke;
route_handler tokens_create, tokens_list, tokens_revoke;
route_handler audit_list;
route_handler erasure_of_account, erasure_of_events;
route_handler import_batch;
route_handler session_read;
route_handler spec_read;
route_handler console_read, console_read_brand, console_redirect;
route_handler events_create;
route_handler webhooks_create, webhooks_list, webhooks_read, webhooks_put, webhooks_change,
    webhooks_delete, webhooks_rotate;
route_handler deliveries_list, deliveries_read, deliveries_trace;
route_handler sending_test, sending_resend, sending_recover;
route_handler log_list, log_feed;
route_handler replay_events;
route_handler retry_now;
route_handler preview_event, preview_for_new_webhook;
route_handler event_types_list, event_types_read, event_types_put, event_types_delete;
route_handler stats_read;
route_handler backlogs_list;

/* Makes a key and puts it in the answer as `apiKey`. Returns its row, which starts with its id. */
PGresult *keys_issue(struct call *call, const char *account, const char *description,
                     GError **error);

/* Adds a webhook's members to `out`, as this caller may see them. */
void webhooks_show(const struct call *call, const struct webhook *webhook, json_object *out);

/* Adds `health` and `backlog` to each webhook in a list. */
MUST_CHECK bool health_add(struct call *call, json_object *webhooks, GError **error);

/* Gives NULL if the catalogue has no example of this type. The caller frees it. */
MUST_CHECK bool event_types_find_example(struct call *call, const char *name, json_object **example,
                                         GError **error);
