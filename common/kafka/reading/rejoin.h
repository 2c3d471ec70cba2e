/* Whether a consumer is between two generations of its group. A commit made then waits behind the
 * join and arrives with the old generation. It can only fail, and librdkafka before 2.10 answers
 * that failure by dropping every partition. */
#pragma once

#include <librdkafka/rdkafka.h>
#include <stdbool.h>

struct rejoin;

/* Watches the client that is made from `conf`. g_free() it once that client is destroyed. */
struct rejoin *rejoin_watch(rd_kafka_conf_t *conf);

/* For a caller that is about to cause one. */
void rejoin_expect(struct rejoin *rejoin);

bool rejoin_is_under_way(const struct rejoin *rejoin);
