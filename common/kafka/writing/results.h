/* Writes to the results topic, many results to a record: Kafka's cost is mostly by the record.
 * For the loop's thread only. */
#pragma once

#include "common/kafka/writing/writer.h"
#include "proto/records.pb-c.h"

struct results;

struct results *results_new(uv_loop_t *loop, struct writer *writer,
                            const struct settings *settings);
void results_free(struct results *results);

/* Each copies its message, and calls `written` once Kafka has it. */
void results_add(struct results *results, Hookfleet__V1__Result *result, struct callback written);
void results_add_body(struct results *results, Hookfleet__V1__Body *body, struct callback written);

/* Sends what has been added, without waiting for more. */
void results_flush(struct results *results);

/* Puts both in one record. `body` may be NULL. */
void results_add_with_body(struct results *results, Hookfleet__V1__Result *result,
                           Hookfleet__V1__Body *body, struct callback written);
