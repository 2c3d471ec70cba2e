/* The rows of the inbox's tables that a command is asked for. */
#pragma once

#include "cli/options.h"
#include "common/db/array.h"

/* clang-format off */
#define CHOICE_OPTIONS \
    {"source", "NAME", "only those of this source"}, \
    {"dead", NULL, "only the dead ones"}, \
    {"since", "TIME", "only those received from then: RFC 3339, or a duration ago such as 2h"}, \
    {"until", "TIME", "only those received before then"}, \
    {"follow-ups", NULL, "follow-ups in place of events; an ID is then a subject's"}
/* clang-format on */

/* Both queues in one shape. `key` finds a row of `table` from one of `rows`. */
struct inbox_queue {
    const char *noun;
    const char *table;
    const char *rows;
    const char *key;
};

typedef struct inbox_choice {
    const struct inbox_queue *queue;
    struct db *db;
    const char *source;
    struct db_array ids;
    bool dead;
    int64_t since;
    int64_t until;
} inbox_choice_t;

/* A condition on the queue's `rows`, and its five parameters. */
#define CHOSEN \
    "($1::text IS NULL OR source = $1) AND (cardinality($2::text[]) = 0 OR id = ANY($2))" \
    " AND (NOT $3::boolean OR dead_at IS NOT NULL)" \
    " AND ($4::timestamptz IS NULL OR received_at >= $4)" \
    " AND ($5::timestamptz IS NULL OR received_at < $5)"
#define CHOSEN_PARAMS(choice) \
    db_text((choice)->source), db_array_param(&(choice)->ids), db_bool((choice)->dead), \
        db_time((choice)->since), db_time((choice)->until)

/* Takes the operands as ids. It makes no connection yet. */
struct inbox_choice inbox_choice_new(const struct invocation *invocation);
void inbox_choice_clear(struct inbox_choice *choice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(inbox_choice_t, inbox_choice_clear)

MUST_CHECK bool inbox_choice_read_range(const struct invocation *invocation,
                                        struct inbox_choice *choice, GError **error);

/* Fails unless the database has the inbox's tables. */
MUST_CHECK bool inbox_check_schema(struct db *db, GError **error);

/* The same, and every id must name something, in one source. */
MUST_CHECK bool inbox_choice_check(struct inbox_choice *choice, GError **error);
