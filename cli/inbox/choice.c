#include "cli/inbox/choice.h"

static const struct inbox_queue events = {
    "event",
    "inbox.webhook_events",
    "SELECT *, event_id AS id, event_type AS type FROM inbox.webhook_events",
    "source, event_id",
};

static const struct inbox_queue follow_ups = {
    "follow-up",
    "inbox.follow_ups",
    "SELECT *, subject_id AS id, name AS type, queued_at AS received_at, 0 AS arrival,"
    " 'follow-up' AS origin FROM inbox.follow_ups",
    "source, subject_id, name",
};

void inbox_choice_clear(struct inbox_choice *choice)
{
    db_array_clear(&choice->ids);
    db_free(choice->db);
}
struct inbox_choice inbox_choice_new(const struct invocation *invocation)
{
    struct inbox_choice choice = {
        .queue = invocation_option(invocation, "follow-ups") ? &follow_ups : &events,
        .db = db_new(invocation->settings->database_url, 0),
        .source = invocation_option(invocation, "source"),
        .dead = invocation_option(invocation, "dead") != NULL,
    };
    db_array_init(&choice.ids, DB_TEXT);
    for (int i = 0; i < invocation->operand_count; i++)
        db_array_add(&choice.ids, span_of_text(invocation->operands[i]));
    return choice;
}

bool inbox_choice_read_range(const struct invocation *invocation, struct inbox_choice *choice,
                             GError **error)
{
    if (!option_time(invocation, "since", &choice->since, error) ||
        !option_time(invocation, "until", &choice->until, error))
        return false;
    return !choice->until || choice->since < choice->until ||
           error_set(error, ERROR_INVALID, "--since must be earlier than --until");
}

bool inbox_check_schema(struct db *db, GError **error)
{
    g_autoptr(PGresult) found = db_query(db, error, "SELECT to_regclass('inbox.migrations')");
    return found && (db_get_text(found, 0, 0) ||
                     error_set(error, ERROR_INVALID,
                               "this database has no inbox: `hookfleet inbox` makes its tables"));
}

static bool check_ids(struct inbox_choice *choice, GError **error)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT given, count(DISTINCT source) FROM unnest($2::text[]) AS given"
                        " LEFT JOIN (%s) AS r ON id = given AND ($1::text IS NULL OR source = $1)"
                        " GROUP BY given HAVING count(DISTINCT source) <> 1 ORDER BY given LIMIT 1",
                        choice->queue->rows);
    g_autoptr(PGresult) odd =
        db_query(choice->db, error, sql, db_text(choice->source), db_array_param(&choice->ids));
    if (!odd || PQntuples(odd) == 0)
        return odd != NULL;
    if (db_get_int(odd, 0, 1) > 1)
        return error_set(error, ERROR_INVALID, "several sources have %s: give --source",
                         db_get_text(odd, 0, 0));
    return error_set(error, ERROR_INVALID, "there is no %s %s", choice->queue->noun,
                     db_get_text(odd, 0, 0));
}

bool inbox_choice_check(struct inbox_choice *choice, GError **error)
{
    return inbox_check_schema(choice->db, error) &&
           (choice->ids.count == 0 || check_ids(choice, error));
}
