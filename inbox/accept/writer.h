/* One thread stores the events of all visits that queued up during its last commit, in one
 * statement, and then answers each. So concurrent requests share a durable commit, and a lone one
 * waits for nobody. */
#pragma once

#include "inbox/accept/visit.h"

struct writer;

/* Until writer_open() says that the schema is ready, visits are answered 503. */
struct writer *writer_start(const char *database_url);
void writer_open(struct writer *writer);

/* Takes a visit that has events, and sees that it is answered. Safe from any thread. */
void writer_add(struct writer *writer, struct visit *visit);

/* Call once every visit has been answered. Frees. */
void writer_stop(struct writer *writer);
