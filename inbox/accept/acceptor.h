/* /in/{source}. The server's thread verifies a request and hands it to the writer. A large or
 * compressed body is read on a thread apart, so that it holds up no other. */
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
