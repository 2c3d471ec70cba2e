/* A crew is a few threads that repeat one step. While steps find work the crew keeps going; when
 * none does, a single worker looks again after an interval, or when the crew is woken. */
#pragma once

#include "common/db/db.h"
#include "common/http/client.h"
#include "common/process/settings.h"

struct crew;

/* What one thread works with. Connections open on first use. */
struct worker {
    struct crew *crew;
    struct db *db;
    struct db *side_db;          /* for what must commit while `db` is in a transaction */
    struct http_client *inside;  /* to handlers */
    struct http_client *outside; /* to remote APIs, through any proxy */
};

/* Returns whether it did some work. An error is logged, and the step is tried again later. */
typedef bool (*crew_step)(void *context, struct worker *worker, GError **error);

struct crew_plan {
    const char *source; /* these two are for the log */
    const char *task;
    unsigned size;
    int64_t interval;
    int64_t longest_statement;
    crew_step step;
    void *context;
};

/* A crew can be woken from its making, but works only once it is started. */
struct crew *crew_new(const struct crew_plan *plan, const struct settings *settings);
void crew_start(struct crew *crew);

/* Has one worker take a step after `delay`. Of several delayed wakes only the earliest is kept,
 * and the interval serves the rest. Safe from any thread. */
void crew_wake(struct crew *crew, int64_t delay);

/* Call once the process is stopping. Waits for the steps in hand; the crew can still be woken. */
void crew_stop(struct crew *crew);
void crew_free(struct crew *crew);
