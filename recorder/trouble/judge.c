#include "recorder/trouble/judge.h"

#include "common/base/json.h"
#include "common/base/log.h"
#include "common/rules/retry.h"
#include "recorder/trouble/notices.h"
#include "recorder/trouble/verdict.h"

/* History waits for the rows that are held. */
#define BATCH_ROWS 100

static const char due_sql[] =
    "SELECT s.webhook_id, succeeded_at, failing_since, failed_at, failures, gone_at, exhausted_at,"
    " exhausted_since, exhausted, http_status, error, error_detail, told_failing_since,"
    " told_exhausted_at, enabled, hookfleet.unix_ms(judged_from), disable_after, disable_on_gone,"
    " (SELECT hookfleet.unix_ms(min(as_of)) FROM hookfleet.history_progress),"
    " w.id IS NOT NULL, version, account_id, uid, hookfleet.mask_url(url)"
    " FROM hookfleet.streaks s"
    " LEFT JOIN hookfleet.webhooks w ON w.id = s.webhook_id AND deleted_at IS NULL"
    " WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE OF s SKIP LOCKED";

/* One webhook before the judge. Its texts belong to the query's result. */
struct hearing {
    struct db *db;
    const struct settings *settings;
    struct evidence evidence;
    struct verdict verdict;
    bool restarts_streak;

    bool exists;
    int64_t version;
    const char *account;
    const char *uid;
    const char *url;
};

static void read_streak(struct streak *streak, const PGresult *rows, int row, int *column)
{
    int64_t *numbers[] = {&streak->succeeded_at,    &streak->failing_since, &streak->failed_at,
                          &streak->failures,        &streak->gone_at,       &streak->exhausted_at,
                          &streak->exhausted_since, &streak->exhausted};
    streak->webhook = db_get_uuid(rows, row, (*column)++);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = db_get_int(rows, row, (*column)++);
    streak->http_status = (int)db_get_int(rows, row, (*column)++);
    streak->error = db_get_text(rows, row, (*column)++);
    streak->error_detail = db_get_text(rows, row, (*column)++);
}

/* "off" is no duration. */
static int64_t disable_after_of(const char *own, const struct settings *settings)
{
    int64_t duration = 0;
    if (!own)
        return settings->disable_after;
    return duration_parse(own, &duration, NULL) ? duration : 0;
}

static void read_row(struct hearing *hearing, const PGresult *rows, int row)
{
    struct evidence *evidence = &hearing->evidence;
    int column = 0;
    read_streak(&evidence->streak, rows, row, &column);
    evidence->told_failing_since = db_get_int(rows, row, column++);
    evidence->told_exhausted_at = db_get_int(rows, row, column++);
    evidence->enabled = db_get_bool(rows, row, column++);
    evidence->judged_from = db_get_int(rows, row, column++);
    evidence->disable_after = disable_after_of(db_get_text(rows, row, column++), hearing->settings);
    evidence->disable_on_gone = db_get_bool(rows, row, column++);
    evidence->history_as_of = db_get_int(rows, row, column++);
    evidence->first_wait = hearing->settings->retry_delays->waits[0];
    evidence->now = clock_now();
    hearing->exists = db_get_bool(rows, row, column++);
    hearing->version = db_get_int(rows, row, column++);
    hearing->account = db_get_text(rows, row, column++);
    hearing->uid = db_get_text(rows, row, column++);
    hearing->url = db_get_text(rows, row, column);
}

static json_object *last_error_of(const struct streak *streak)
{
    json_object *last = json_object_new_object();
    json_set_time(last, "at", streak->failed_at);
    json_object_object_add(last, "httpStatus",
                           streak->http_status ? json_object_new_int(streak->http_status) : NULL);
    json_set_text(last, "error", streak->error);
    json_set_text(last, "errorDetail", streak->error_detail);
    return last;
}

/* Takes `extra`, which is one more member of the data if `name` is not NULL. */
static bool tell(const struct hearing *hearing, const char *kind, int64_t since, const char *name,
                 json_object *extra, GError **error)
{
    const struct streak *streak = &hearing->evidence.streak;
    g_autoptr(json_object) data = json_object_new_object();
    json_set_text(data, "accountId", hearing->account);
    json_set_text(data, "webhookId", uuid_format(&streak->webhook).text);
    json_set_text(data, "uid", hearing->uid);
    json_set_text(data, "url", hearing->url);
    json_set_time(data, "since", since);
    json_object_object_add(data, "lastError", last_error_of(streak));
    if (name)
        json_object_object_add(data, name, extra);
    const char *listener = hearing->settings->notice_account;
    struct notice notice = {kind, streak->webhook, hearing->account, data};
    return !listener || !hearing->exists || notices_add(hearing->db, listener, &notice, error);
}

/* A fleet that has lost its name servers or its way out sees every endpoint fall silent. */
static const char cut_off_sql[] =
    "SELECT count(DISTINCT account_id) >= 3 AND NOT bool_or(status = 'DELIVERED') FROM ("
    " SELECT webhook_id, status, attempt_count FROM hookfleet.deliveries"
    " WHERE id >= hookfleet.id_floor($1) ORDER BY id DESC LIMIT 10000) newest"
    " JOIN hookfleet.webhooks w ON w.id = webhook_id WHERE attempt_count > 0";

static bool spare_if_cut_off(struct hearing *hearing, GError **error)
{
    const struct streak *streak = &hearing->evidence.streak;
    if (hearing->verdict.disabling != DISABLE_FAILING || streak->http_status)
        return true;
    g_autoptr(PGresult) is_cut_off =
        db_query(hearing->db, error, cut_off_sql, db_time(streak->failing_since));
    if (is_cut_off && db_get_bool(is_cut_off, 0, 0)) {
        log_warn_sparingly("no delivery to any account gets through, so no webhook is disabled");
        hearing->verdict.disabling = DISABLE_NOT;
        hearing->restarts_streak = true;
    }
    return is_cut_off != NULL;
}

/* A webhook that is being changed meanwhile is judged again. */
static bool disable(struct hearing *hearing, GError **error)
{
    struct streak *streak = &hearing->evidence.streak;
    bool is_gone = hearing->verdict.disabling == DISABLE_GONE;
    const char *reason = is_gone ? "gone" : "failing";
    g_autoptr(PGresult) changed = db_query(
        hearing->db, error,
        "WITH changed AS (UPDATE hookfleet.webhooks SET enabled = false, disabled_reason = $3,"
        " updated_at = now() WHERE id = (SELECT id FROM hookfleet.webhooks"
        "  WHERE id = $1 AND version = $2 FOR UPDATE SKIP LOCKED) RETURNING id, account_id)"
        " INSERT INTO hookfleet.audit (actor, actor_kind, action, account_id, webhook_id, changes)"
        " SELECT 'hookfleet', 'fleet', 'webhook.disable', account_id, id, json_build_object("
        "  'enabled', json_build_object('from', true, 'to', false),"
        "  'disabledReason', json_build_object('from', NULL, 'to', $3::text)) FROM changed RETURNING id",
        db_uuid(&streak->webhook), db_int(hearing->version), db_text(reason));
    if (!changed || PQntuples(changed) == 0) {
        hearing->verdict.again_in = SECOND_MS;
        return changed != NULL;
    }
    log_info("disabled webhook %s of account %s as %s", uuid_format(&streak->webhook).text,
             hearing->account, reason);
    hearing->verdict.disabling = DISABLE_NOT;
    return tell(hearing, "disabled", is_gone ? streak->gone_at : streak->failing_since, "reason",
                json_object_new_string(reason), error);
}

static bool note_verdict(const struct hearing *hearing, GError **error)
{
    const struct evidence *evidence = &hearing->evidence;
    const struct verdict *verdict = &hearing->verdict;
    int64_t told = verdict->has_recovered ? 0 : evidence->told_failing_since;
    if (verdict->is_failing && hearing->settings->notice_account)
        told = evidence->streak.failing_since;
    return db_execute(
        hearing->db, error,
        "UPDATE hookfleet.streaks SET told_failing_since = $2,"
        " told_exhausted_at = CASE WHEN $3 THEN $4 ELSE told_exhausted_at END,"
        " exhausted = CASE WHEN $3 THEN 0 ELSE exhausted END,"
        " exhausted_since = CASE WHEN $3 THEN 0 ELSE exhausted_since END,"
        " gone_at = CASE WHEN $5 THEN gone_at ELSE 0 END,"
        " failing_since = CASE WHEN $6 THEN failed_at ELSE failing_since END,"
        " due_at = now() + nullif($7::int8, 0) * interval '1 ms' WHERE webhook_id = $1",
        db_uuid(&evidence->streak.webhook), db_int(told), db_bool(verdict->tells_exhausted),
        db_int(evidence->now), db_bool(verdict->disabling == DISABLE_GONE),
        db_bool(hearing->restarts_streak), db_int(verdict->again_in));
}

static bool hear(struct hearing *hearing, GError **error)
{
    const struct evidence *evidence = &hearing->evidence;
    const struct streak *streak = &evidence->streak;
    const struct verdict *verdict = &hearing->verdict;
    hearing->verdict = verdict_of(evidence);
    return (!verdict->has_recovered ||
            tell(hearing, "recovered", evidence->told_failing_since, NULL, NULL, error)) &&
           (!verdict->is_failing ||
            tell(hearing, "failing", streak->failing_since, NULL, NULL, error)) &&
           (!verdict->tells_exhausted ||
            tell(hearing, "exhausted", streak->exhausted_since, "count",
                 json_object_new_int64(streak->exhausted), error)) &&
           spare_if_cut_off(hearing, error) &&
           (verdict->disabling == DISABLE_NOT || disable(hearing, error)) &&
           note_verdict(hearing, error);
}

static bool hear_batch(struct db *db, const struct settings *settings, GError **error)
{
    g_autoptr(PGresult) rows = db_query(db, error, due_sql, db_int(BATCH_ROWS));
    for (int row = 0; rows && row < PQntuples(rows); row++) {
        struct hearing hearing = {.db = db, .settings = settings};
        read_row(&hearing, rows, row);
        if (!hear(&hearing, error))
            return false;
    }
    return rows != NULL;
}

bool judge_due(struct db *db, const struct settings *settings, GError **error)
{
    if (db_begin(db, error) && hear_batch(db, settings, error))
        return db_commit(db, error);
    db_rollback(db);
    return false;
}
