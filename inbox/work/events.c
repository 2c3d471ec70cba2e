/* Works on one event, in one transaction: claim it, step the state machine, call the handler, and
 * write down what followed. If the handler fails, only the failure is written. If the process or
 * the connection does, nothing is, and the event is free for the next worker.
 * 002_queue.sql and 004_lines.sql, in inbox/migrations, have the other half. */
#include "common/base/log.h"
#include "common/db/array.h"
#include "common/process/process.h"
#include "inbox/rules/arrival.h"
#include "inbox/rules/state.h"
#include "inbox/work/handler.h"
#include "inbox/work/outcome.h"

/* A claim that steps over this many events, which wait behind others, has them parked. */
#define MOST_IN_THE_WAY 32

enum column {
    ID,
    TYPE,
    SUBJECT,
    ORIGIN,
    FAILURES,
    RECEIVED_AT,
    RAW,
    STATE,
    HEADERS,
    AGE
};

static bool has_state(const struct source *source, const struct handler_input *input)
{
    return source->state_count && input->subject;
}

static bool is_lookup(const struct handler_input *input)
{
    return strcmp(input->origin, ORIGIN_LOOKUP) == 0;
}

/* Tells the input where the event leaves its subject. */
static bool step_state(const struct source *source, const char *current,
                       struct handler_input *input, struct transition *transition, GError **error)
{
    if (has_state(source, input) &&
        !state_step(source, current, is_lookup(input), input->type, transition, error))
        return false;
    if (!input->subject && state_for(source, false, input->type))
        log_warn_sparingly("%s: event %s leads to a state, but has no subject at %s", source->name,
                           input->id, source_subject_place(source));
    input->state = transition->state ? transition->state->name : NULL;
    input->advanced = transition->advanced;
    return true;
}

/* A subject is noted even if it enters no state, so that reconciliation asks about it. */
static bool move_subject(struct db *db, const struct handler_input *input,
                         const struct state *entered, GError **error)
{
    struct db_array jobs;
    db_array_init(&jobs, DB_TEXT);
    for (size_t i = 0; entered && entered->follow_ups[i]; i++)
        db_array_add(&jobs, span_of_text(entered->follow_ups[i]));
    bool moved = db_execute(db, error, "SELECT inbox.move_subject($1, $2, $3, $4, $5)",
                            db_text(input->source), db_text(input->subject),
                            db_text(entered ? entered->name : NULL),
                            db_bool(entered && entered->final), db_array_param(&jobs));
    db_array_clear(&jobs);
    return moved;
}

static bool finish(struct db *db, const struct handler_input *input, const struct outcome *outcome,
                   GError **error)
{
    const char *sql = outcome->is_put_off ? "SELECT inbox.put_off_event($1, $2, $3, $4)"
                                          : "SELECT inbox.finish_event($1, $2, $3, $4)";
    return db_execute(db, error, sql, db_text(input->source), db_text(input->id),
                      db_text(outcome->failure), outcome_wait_param(outcome));
}

/* A first state that no event leads to is one that no webhook could have brought. */
static void count_reconciled(struct live_source *live, const struct handler_input *input,
                             const struct state *entered)
{
    if (strcmp(input->origin, ORIGIN_HOOKFLEET) == 0)
        metric_add(live->hookfleet_lookup.applied, 1);
    else if (is_lookup(input) && entered && (entered != live->source->states || *entered->events))
        metric_add(live->subject_lookup.applied, 1);
}

static bool process(struct live_source *live, struct worker *worker, const PGresult *row,
                    GError **error)
{
    const struct source *source = live->source;
    const char *current = db_get_text(row, 0, STATE);
    g_autoptr(GBytes) raw = db_get_bytes(row, 0, RAW);
    struct handler_input input = {
        .source = source->name,
        .id = db_get_text(row, 0, ID),
        .type = db_get_text(row, 0, TYPE),
        .subject = db_get_text(row, 0, SUBJECT),
        .origin = db_get_text(row, 0, ORIGIN),
        .attempt = db_get_int(row, 0, FAILURES) + 1,
        .received_at = db_get_int(row, 0, RECEIVED_AT),
        .content_type = "application/json",
        .headers = db_get_text(row, 0, HEADERS),
        .body = span_of_bytes(raw),
    };
    struct transition transition = {0};
    g_autoptr(GError) failure = NULL;
    bool handled = false;
    int64_t excuse = 0;
    if (step_state(source, current, &input, &transition, &failure)) {
        handled = handler_call(source->handler, worker, &input, &failure);
        excuse = outage_note_call(&live->outage, input.id, db_get_int(row, 0, AGE), failure);
    }
    const struct state *entered = handled && transition.advanced ? transition.state : NULL;
    g_auto(outcome_t) outcome = outcome_of(failure, &source->retries, input.attempt, excuse);

    bool writes_subject = has_state(source, &input) && (entered || !current);
    if ((writes_subject && !move_subject(worker->db, &input, entered, error)) ||
        !finish(worker->db, &input, &outcome, error) || !db_commit(worker->db, error))
        return false;

    outcome_report(&outcome, live, TASK_EVENTS, input.id);
    if (handled)
        count_reconciled(live, &input, entered);
    if (entered && *entered->follow_ups)
        worker_pool_wake(live->pools[TASK_FOLLOW_UPS], 0);
    return true;
}

/* Begins a transaction. A row with no id says that too many events were in the way. */
static PGresult *claim(struct db *db, const struct source *source, struct db_param most_in_the_way,
                       GError **error)
{
    if (!db_begin(db, error))
        return NULL;
    return db_query(db, error, "SELECT * FROM inbox.take_event($1, $2, $3, $4)",
                    db_text(source->name), db_int(handler_statement_limit(source->handler)),
                    db_int(handler_idle_limit(source->handler, 0)), most_in_the_way);
}

/* Parking commits by itself, since rows that were written before a handler ran would hold up the
 * store. If nothing can be parked, as when another worker is at it, the claim steps over them. */
static PGresult *claim_past_lines(struct db *db, const struct source *source, GError **error)
{
    while (!process_stopping()) {
        g_autoptr(PGresult) row = claim(db, source, db_int(MOST_IN_THE_WAY), error);
        if (!row || PQntuples(row) == 0 || db_get_text(row, 0, ID))
            return g_steal_pointer(&row);
        db_rollback(db);
        g_autoptr(PGresult) parked = db_query(db, error, "SELECT inbox.park_lines($1, $2)",
                                              db_text(source->name), db_int(MOST_IN_THE_WAY));
        if (!parked || db_get_int(parked, 0, 0) == 0)
            return parked ? claim(db, source, db_null(), error) : NULL;
    }
    return NULL;
}

bool events_step(void *context, struct worker *worker, GError **error)
{
    struct live_source *live = context;
    if (!outage_admits(&live->outage, worker->pool))
        return false;
    live_source_give_way(live);
    g_autoptr(PGresult) row = claim_past_lines(worker->db, live->source, error);
    bool found = row && PQntuples(row) > 0;
    if (found)
        worker_pool_wake(worker->pool, 0); /* there may be more */
    if (found && process(live, worker, row, error))
        return true;
    db_rollback(worker->db);
    return false;
}
