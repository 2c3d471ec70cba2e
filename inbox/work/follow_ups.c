/* Works on one follow-up, in one transaction that holds its row: fetch, call the handler, and keep
 * what was fetched. Waiting for the provider's rate limit, or an unavailable handler, spends no
 * attempt. */
#include "common/base/clock.h"
#include "common/db/array.h"
#include "common/process/process.h"
#include "inbox/work/handler.h"
#include "inbox/work/outcome.h"
#include "inbox/work/remote_api.h"

#define MAX_CONTENT ((size_t)32 * 1024 * 1024)

/* A longer wait for the provider is spent in the queue, so that other jobs can pass. */
#define LONGEST_WAIT_MS (2 * SECOND_MS)

#define THIS_JOB " WHERE source = $1 AND subject_id = $2 AND name = $3"
#define THIS_JOB_PARAMS(input) \
    db_text((input)->source), db_text((input)->subject), db_text((input)->follow_up)

enum column {
    SUBJECT,
    NAME,
    FAILURES,
    QUEUED_AT,
    STATE,
    AGE
};

/* A job that this replica's configuration lacks is left to one that has it. */
static PGresult *claim(struct worker *worker, struct live_source *live, GError **error)
{
    const struct source *source = live->source;
    struct db_array names;
    db_array_init(&names, DB_TEXT);
    for (size_t i = 0; i < source->follow_up_count; i++) {
        if (outage_admits(&live->follow_up_outages[i], worker->pool))
            db_array_add(&names, span_of_text(source->follow_ups[i].name));
    }
    PGresult *row = db_query(
        worker->db, error,
        "SELECT subject_id, name, failures, floor(extract(epoch FROM queued_at) * 1000),"
        " (SELECT state FROM inbox.subjects s WHERE s.source = $1 AND s.subject_id = f.subject_id),"
        " floor(extract(epoch FROM now() - coalesce(revived_at, queued_at)) * 1000)"
        " FROM inbox.follow_ups f WHERE source = $1 AND name = ANY($2::text[])"
        " AND processed_at IS NULL AND dead_at IS NULL AND due_at <= now()"
        " ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED",
        db_text(source->name), db_array_param(&names));
    db_array_clear(&names);
    return row;
}

static const struct follow_up *job_named(const struct source *source, const char *name)
{
    const struct follow_up *job = source->follow_ups;
    while (strcmp(job->name, name) != 0)
        job++;
    return job;
}

static bool limit_transaction(struct db *db, const struct source *source,
                              const struct follow_up *job, GError **error)
{
    int64_t fetching = job->path ? LONGEST_WAIT_MS + remote_longest_call(source->provider) : 0;
    return db_execute(db, error, "SELECT inbox.limit_transaction($1, $2)",
                      db_int(handler_statement_limit(job->handler)),
                      db_int(handler_idle_limit(job->handler, fetching)));
}

static bool put_off(struct worker *worker, const struct handler_input *input, int64_t wait,
                    GError **error)
{
    if (!db_execute(worker->db, error,
                    "UPDATE inbox.follow_ups"
                    " SET due_at = clock_timestamp() + $4 * interval '1 ms'" THIS_JOB,
                    THIS_JOB_PARAMS(input), db_int(wait)) ||
        !db_commit(worker->db, error))
        return false;
    worker_pool_wake(worker->pool, wait + 1);
    return true;
}

static bool finish(struct db *db, const struct handler_input *input, bool keeps_content,
                   const struct outcome *outcome, GError **error)
{
    if (outcome->failure)
        return db_execute(db, error,
                          "UPDATE inbox.follow_ups SET failures = failures + $6, last_error = $4,"
                          " due_at = clock_timestamp() + coalesce($5::bigint, 0) * interval '1 ms',"
                          " dead_at = CASE WHEN $5 IS NULL THEN clock_timestamp() END" THIS_JOB,
                          THIS_JOB_PARAMS(input), db_text(outcome->failure),
                          outcome_wait_param(outcome), db_int(!outcome->is_put_off));
    return db_execute(db, error,
                      "UPDATE inbox.follow_ups SET processed_at = clock_timestamp(),"
                      " last_error = NULL, content_type = $4, content = $5" THIS_JOB,
                      THIS_JOB_PARAMS(input), db_text(keeps_content ? input->content_type : NULL),
                      keeps_content ? db_binary(input->body) : db_null());
}

/* Points the input at what it fetched. The result is as remote_get()'s. */
static struct http_reply *fetch(struct worker *worker, const struct source *source,
                                const char *template, struct handler_input *input, int64_t *later,
                                GError **error)
{
    g_autofree char *path = remote_path(template, input->subject, error);
    struct remote_call call = {source->provider, path, MAX_CONTENT, LONGEST_WAIT_MS, 0};
    struct http_reply *reply = path ? remote_get(worker, &call, error) : NULL;
    *later = call.put_off;
    if (!reply)
        return NULL;
    const char *type = http_reply_header(reply, "content-type");
    input->content_type =
        name_check("", span_of_text(type), NULL) ? type : "application/octet-stream";
    input->body = span_of(reply->body->str, reply->body->len);
    return reply;
}

static bool run(struct live_source *live, struct worker *worker, const PGresult *row,
                GError **error)
{
    const struct source *source = live->source;
    const struct follow_up *job = job_named(source, db_get_text(row, 0, NAME));
    g_autofree char *id = g_strconcat(job->name, ":", db_get_text(row, 0, SUBJECT), NULL);
    struct handler_input input = {
        .source = source->name,
        .id = id,
        .subject = db_get_text(row, 0, SUBJECT),
        .origin = "follow-up",
        .state = db_get_text(row, 0, STATE),
        .follow_up = job->name,
        .attempt = db_get_int(row, 0, FAILURES) + 1,
        .received_at = db_get_int(row, 0, QUEUED_AT),
        .content_type = "application/json",
        .body = span_of_text("{}"),
    };
    if (!limit_transaction(worker->db, source, job, error))
        return false;

    g_autoptr(GError) failure = NULL;
    int64_t later = 0;
    g_autoptr(http_reply_t) reply =
        job->path ? fetch(worker, source, job->path, &input, &later, &failure) : NULL;
    /* A fetch and a handler together could outlast the time that there is to stop in. */
    if (later || (reply && job->handler && process_stopping()))
        return put_off(worker, &input, later, error);
    bool done = !failure;
    int64_t excuse = 0;
    if (done && job->handler) {
        done = handler_call(job->handler, worker, &input, &failure);
        excuse = outage_note_call(&live->follow_up_outages[job - source->follow_ups], id,
                                  db_get_int(row, 0, AGE), failure);
    }

    g_auto(outcome_t) outcome = outcome_of(failure, &job->retries, input.attempt, excuse);
    if (!finish(worker->db, &input, done && reply, &outcome, error) ||
        !db_commit(worker->db, error))
        return false;
    outcome_report(&outcome, live, TASK_FOLLOW_UPS, id);
    return true;
}

bool follow_ups_step(void *context, struct worker *worker, GError **error)
{
    struct live_source *live = context;
    if (!db_begin(worker->db, error))
        return false;
    g_autoptr(PGresult) row = claim(worker, live, error);
    bool found = row && PQntuples(row) > 0;
    if (found)
        worker_pool_wake(worker->pool, 0); /* there may be more */
    if (found && run(live, worker, row, error))
        return true;
    db_rollback(worker->db);
    return false;
}
