/* SASL/OAUTHBEARER with a token that something else keeps fresh in a file. Each client reads the
 * file every few seconds, on a thread of librdkafka's, and keeps its last token while it cannot. */
#pragma once

#include <librdkafka/rdkafka.h>

/* Call the first on a client's configuration, and the second on every client once it is made.
 * The file's path is the property sasl.oauthbearer.config. */
void token_file_configure(rd_kafka_conf_t *conf);
void token_file_start(rd_kafka_t *client);
