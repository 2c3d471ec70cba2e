/* POST /in/{source}. The server's thread verifies a request and queues it. One writer stores all
 * that queued up during its last commit in one statement, and then answers each. So concurrent
 * requests share a durable commit, and a lone one waits for nobody. */
#pragma once

#include "inbox/live_source.h"

struct acceptor;

/* `sources` has one for each source, and must outlive the acceptor. Until acceptor_open(),
 * authentic webhooks are answered 503. */
struct acceptor *acceptor_start(const struct inbox_config *config, struct live_source *sources,
                                const struct settings *settings, GError **error);

/* Says that the schema is ready. */
void acceptor_open(struct acceptor *acceptor);

/* Answers what is in hand, and frees. */
void acceptor_stop(struct acceptor *acceptor);
