/* Reads the dead topic up to where it ended at the start, and remembers, in the commits of a
 * consumer group and their copies, which records have been replayed. */
#pragma once

#include "cli/servers/blocking_writer.h"

typedef struct dead_reader dead_reader_t;

/* All of it belongs to the reader, and lasts for one visit. */
struct dead_record {
    char id[48]; /* PARTITION:OFFSET */
    int32_t partition;
    int64_t offset;
    int64_t died_at;
    struct span key;
    struct span value;
    const rd_kafka_headers_t *headers;
    size_t own_headers; /* this many came with the original; the dead topic's follow */
    struct span reason;
    struct span origin_topic;
    struct span origin_partition;
    struct span origin_offset;
    struct span origin_timestamp;
    struct span origin_cluster;
    struct span bridge_source;
    bool cut;
    bool replayed; /* the visitor sets it to have that remembered */
};

typedef bool (*dead_visitor)(void *context, struct dead_record *record, GError **error);

/* Without `from_start`, it may pass over records that have been replayed. */
struct dead_reader *dead_reader_open(const struct settings *settings, bool from_start, int64_t wait,
                                     GError **error);
void dead_reader_free(struct dead_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dead_reader_t, dead_reader_free)

/* Call it once. Each partition's records come in order. */
MUST_CHECK bool dead_reader_scan(struct dead_reader *reader, dead_visitor visit, void *context,
                                 GError **error);

/* Call it after a whole scan, once Kafka has acknowledged what was replayed. */
MUST_CHECK bool dead_reader_remember(struct dead_reader *reader, struct blocking_writer *writer,
                                     GError **error);

/* The name and value of one of the record's own headers. */
const char *dead_record_header(const struct dead_record *record, size_t index, struct span *value);
