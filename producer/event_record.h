/* Reads a record of the events topic, the same way for both of the producer's consumers. No I/O. */
#pragma once

#include "common/base/uuid.h"
#include "common/kafka/reading/record.h"
#include "common/rules/event.h"
#include "common/selectors/selector.h"

/* As event_parse(). */
MUST_CHECK bool event_record_parse(const struct record *record, const char *default_account,
                                   struct event *event, GError **error);

/* The same record and webhook always give the same id; without a webhook, it is the body's. */
struct uuid event_record_derive_id(int partition, int64_t offset, int64_t appended_at,
                                   const struct uuid *webhook);

/* Gives the event an id if it has none, and returns its body's. */
struct uuid event_record_identify(const struct record *record, struct event *event);

/* For selectors. It borrows both, and its body has no pointers yet. */
struct event_parts event_record_parts(const struct record *record, const struct event *event);
