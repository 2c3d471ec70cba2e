/* Writes many small messages as one record, since Kafka's cost is mostly by the record. Protobuf
 * messages written one after another read as one, so each must be of the topic's own type, with its
 * content in repeated fields. For the loop's thread only. */
#pragma once

#include "common/kafka/writing/writer.h"

struct batcher;

/* Takes `topic`. */
struct batcher *batcher_new(uv_loop_t *loop, struct writer *writer, char *topic);
void batcher_free(struct batcher *batcher);

/* Copies the message, and calls `written` once Kafka has it. */
void batcher_add(struct batcher *batcher, const ProtobufCMessage *piece, struct callback written);

/* Sends what has been added after `delay` at the latest. */
void batcher_flush_within(struct batcher *batcher, int64_t delay);
