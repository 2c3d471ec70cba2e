/* Makes an event of one of a source's records (docs/bridge.md). The role, `bridge check` and `dead
 * replay` all do it here, so they agree. No I/O. */
#pragma once

#include "bridge/config/config.h"
#include "bridge/rules/schemas.h"
#include "common/base/text.h"

#include <librdkafka/rdkafka.h>

/* With the largest body, an event still fits in a record. */
#define MAPPING_MAX_KEY ((size_t)64 * 1024)

/* All of it is borrowed. */
struct source_record {
    const char *cluster; /* its id */
    const char *topic;
    int partition;
    int64_t offset;
    int64_t time; /* 0 if it has none */
    struct span key;
    struct span value;
    const rd_kafka_headers_t *headers;
    size_t header_count; /* how many of them are the record's own */
};

struct source_record source_record_of(const rd_kafka_message_t *message, const char *cluster);

/* Whether the record needs a schema from the source's registry, and which. */
bool source_record_needs_schema(const struct bridge_source *source,
                                const struct source_record *record, uint32_t *id);

enum mapping_outcome {
    MAPPED,
    MAPPING_FILTERED,
    MAPPING_TOMBSTONE,
    MAPPING_FAILED,
    MAPPING_OUTCOMES,
};

extern const char *const mapping_outcome_names[MAPPING_OUTCOMES];

/* Starts zeroed, and borrows from the record. */
typedef struct mapped_event {
    char id[NAME_MAX_BYTES + 1];
    char account[NAME_MAX_BYTES + 1];
    char type[NAME_MAX_BYTES + 1];
    const char *content_type;
    struct span body;

    /* Private. */
    struct event_parts parts;
    char *decoded;
} mapped_event_t;

void mapped_event_clear(struct mapped_event *event);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mapped_event_t, mapped_event_clear)

/* `schema` is the one that the record needs, if any. Only MAPPING_FAILED comes with an error, which
 * names the source. */
enum mapping_outcome mapping_apply(const struct bridge_source *source,
                                   const struct source_record *record,
                                   const struct record_schema *schema, struct mapped_event *event,
                                   GError **error);

/* The headers of the event's record, whose key is the original's and whose value is `body`. The
 * caller frees them. */
rd_kafka_headers_t *mapped_event_headers(const struct mapped_event *event);
