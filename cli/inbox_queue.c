/* `inbox list`, `inbox replay` and `inbox register`, which work on the inbox's tables. */
#include "cli/options.h"
#include "cli/table.h"
#include "common/base/text.h"
#include "common/db/array.h"

#include <stdlib.h>

/* clang-format off */
#define CHOICE_OPTIONS \
    {"source", "NAME", "only those of this source"}, \
    {"dead", NULL, "only the dead ones"}, \
    {"since", "TIME", "only those received from then: RFC 3339, or a duration ago such as 2h"}, \
    {"until", "TIME", "only those received before then"}, \
    {"follow-ups", NULL, "follow-ups in place of events; an ID is then a subject's"}
/* clang-format on */

/* Both queues in one shape. `key` finds a row of `table` from one of `rows`. */
struct queue {
    const char *noun;
    const char *table;
    const char *rows;
    const char *key;
};

static const struct queue events = {
    "event",
    "inbox.webhook_events",
    "SELECT *, event_id AS id, event_type AS type FROM inbox.webhook_events",
    "source, event_id",
};

static const struct queue follow_ups = {
    "follow-up",
    "inbox.follow_ups",
    "SELECT *, subject_id AS id, name AS type, queued_at AS received_at, 0 AS arrival,"
    " 'follow-up' AS origin FROM inbox.follow_ups",
    "source, subject_id, name",
};

typedef struct choice {
    const struct queue *queue;
    struct db *db;
    const char *source;
    struct db_array ids;
    bool dead;
    int64_t since;
    int64_t until;
} choice_t;

#define CHOSEN \
    "($1::text IS NULL OR source = $1) AND (cardinality($2::text[]) = 0 OR id = ANY($2))" \
    " AND (NOT $3::boolean OR dead_at IS NOT NULL)" \
    " AND ($4::timestamptz IS NULL OR received_at >= $4)" \
    " AND ($5::timestamptz IS NULL OR received_at < $5)"
#define CHOSEN_PARAMS(choice) \
    db_text((choice)->source), db_array_param(&(choice)->ids), db_bool((choice)->dead), \
        db_time((choice)->since), db_time((choice)->until)

static void choice_clear(struct choice *choice)
{
    db_array_clear(&choice->ids);
    db_free(choice->db);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(choice_t, choice_clear)

static struct choice choice_new(const struct invocation *invocation)
{
    struct choice choice = {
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

static bool read_range(const struct invocation *invocation, struct choice *choice, GError **error)
{
    if (!option_time(invocation, "since", &choice->since, error) ||
        !option_time(invocation, "until", &choice->until, error))
        return false;
    return !choice->until || choice->since < choice->until ||
           error_set(error, ERROR_INVALID, "--since must be earlier than --until");
}

static bool check_schema(struct db *db, GError **error)
{
    g_autoptr(PGresult) found = db_query(db, error, "SELECT to_regclass('inbox.migrations')");
    return found && (db_get_text(found, 0, 0) ||
                     error_set(error, ERROR_INVALID,
                               "this database has no inbox: `hookfleet inbox` makes its tables"));
}

/* Every id must name something, in one source. */
static bool check_ids(struct choice *choice, GError **error)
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

static bool choice_check(struct choice *choice, GError **error)
{
    return check_schema(choice->db, error) && (choice->ids.count == 0 || check_ids(choice, error));
}

static json_object *describe(const PGresult *rows, int row)
{
    static const char *const texts[] = {"source", "id",     "type",     "subjectId",
                                        "origin", "status", "lastError"};
    json_object *item = json_object_new_object();
    int column = 0;
    for (; column < (int)G_N_ELEMENTS(texts); column++)
        json_set_text(item, texts[column], db_get_text(rows, row, column));
    json_set_int(item, "failures", db_get_int(rows, row, column++));
    json_set_time(item, "receivedAt", db_get_int(rows, row, column));
    return item;
}

static json_object *list(struct choice *choice, bool with_processed, int64_t limit, GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT source, id, type, subject_id, origin, CASE WHEN dead_at IS NOT NULL THEN 'dead'"
        "  WHEN processed_at IS NULL THEN 'pending' ELSE 'processed' END,"
        " last_error, failures, floor(extract(epoch FROM received_at) * 1000)"
        " FROM (%s) AS r WHERE " CHOSEN " AND ($6 OR processed_at IS NULL)"
        " ORDER BY received_at DESC, arrival DESC LIMIT $7",
        choice->queue->rows);
    g_autoptr(PGresult) rows = db_query(choice->db, error, sql, CHOSEN_PARAMS(choice),
                                        db_bool(with_processed), db_int(limit));
    json_object *items = rows ? json_object_new_array() : NULL;
    for (int row = 0; rows && row < PQntuples(rows); row++)
        json_object_array_add(items, describe(rows, row));
    return items;
}

static int run_list(const struct invocation *invocation)
{
    static const struct column columns[] = {
        {"SOURCE", "source"},
        {"ID", "id"},
        {"TYPE", "type"},
        {"SUBJECT", "subjectId"},
        {"RECEIVED", "receivedAt"},
        {"STATUS", "status"},
        {"FAILURES", "failures"},
        {"ERROR", "lastError"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_auto(choice_t) choice = choice_new(invocation);
    int64_t limit = 0;
    if (!read_range(invocation, &choice, &error) || !option_limit(invocation, &limit, &error))
        return usage_fail(error);
    bool with_processed = choice.ids.count || invocation_option(invocation, "processed");
    g_autoptr(json_object) items =
        choice_check(&choice, &error) ? list(&choice, with_processed, limit, &error) : NULL;
    if (!items)
        return command_fail("%s", error->message);

    g_autoptr(json_object) page = json_object_new_object();
    json_object_object_add(page, "data", json_object_get(items));
    if (invocation_option(invocation, "json"))
        print_json(page);
    else
        print_rows(items, columns, "None.");
    if ((int64_t)json_object_array_length(items) == limit)
        fputs("There may be more; see --limit and --all.\n", stderr);
    return EXIT_SUCCESS;
}

const struct command inbox_list_command = {
    .name = "inbox list",
    .operands = "[ID...]",
    .max_operands = G_MAXINT,
    .summary = "Lists the inbox's pending and dead events, newest first, and why they failed.",
    .example = "hookfleet inbox list --dead",
    .settings = USES(DATABASE_URL),
    .options =
        (const struct command_option[]){
            CHOICE_OPTIONS,
            {"processed", NULL, "also those that have been processed"},
            LIMIT_OPTIONS,
            JSON_OPTION,
            {0},
        },
    .run = run_list,
};

/* Pending rows are left alone, since a worker may hold them. */
static PGresult *replay(struct choice *choice, GError **error)
{
    const struct queue *queue = choice->queue;
    g_autofree char *sql = g_strdup_printf(
        "WITH chosen AS (SELECT %s FROM (%s) AS r WHERE " CHOSEN "), replayed AS ("
        " UPDATE %s SET processed_at = NULL, dead_at = NULL, failures = 0, due_at = now()"
        " WHERE (%s) IN (TABLE chosen) AND coalesce(processed_at, dead_at) IS NOT NULL RETURNING 1)"
        "SELECT (SELECT count(*) FROM replayed), (SELECT count(*) FROM chosen)",
        queue->key, queue->rows, queue->table, queue->key);
    return db_query(choice->db, error, sql, CHOSEN_PARAMS(choice));
}

static int run_replay(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    g_auto(choice_t) choice = choice_new(invocation);
    if (!read_range(invocation, &choice, &error))
        return usage_fail(error);
    if (!choice.ids.count && !choice.dead && !choice.since && !choice.until) {
        command_fail("say what to replay: IDs, --dead, --since or --until");
        return EXIT_USAGE;
    }
    g_autoptr(PGresult) counts = choice_check(&choice, &error) ? replay(&choice, &error) : NULL;
    if (!counts)
        return command_fail("%s", error->message);

    int64_t replayed = db_get_int(counts, 0, 0);
    int64_t pending = db_get_int(counts, 0, 1) - replayed;
    print_line("Queued %" G_GINT64_FORMAT " %s%s again.", replayed, choice.queue->noun,
               replayed == 1 ? "" : "s");
    if (pending)
        print_line("Already pending: %" G_GINT64_FORMAT ".", pending);
    return EXIT_SUCCESS;
}

const struct command inbox_replay_command = {
    .name = "inbox replay",
    .operands = "[ID...]",
    .max_operands = G_MAXINT,
    .summary = "Has the inbox run events again, by id, time range or dead state.\n"
               "Without --dead, a processed event that matches reaches its handler once more.",
    .example = "hookfleet inbox replay --dead --source shop",
    .settings = USES(DATABASE_URL),
    .options = (const struct command_option[]){CHOICE_OPTIONS, {0}},
    .run = run_replay,
};

static int run_register(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    for (int i = 0; i < invocation->operand_count; i++) {
        if (!name_check(i ? "a subject" : "the source", span_of_text(invocation->operands[i]),
                        &error))
            return usage_fail(error);
    }
    g_auto(choice_t) choice = choice_new(invocation);
    if (!check_schema(choice.db, &error) ||
        !db_execute(choice.db, &error,
                    "SELECT inbox.register_subject(($1::text[])[1], unnest($1[2:]))",
                    db_array_param(&choice.ids)))
        return command_fail("%s", error->message);
    int count = invocation->operand_count - 1;
    print_line("Registered %d subject%s.", count, count == 1 ? "" : "s");
    return EXIT_SUCCESS;
}

const struct command inbox_register_command = {
    .name = "inbox register",
    .operands = "SOURCE SUBJECT...",
    .min_operands = 2,
    .max_operands = G_MAXINT,
    .summary = "Makes subjects known to the inbox ahead of any event.\n"
               "Reconciliation then finds them even if all their events are lost.",
    .example = "hookfleet inbox register signdocs tx_1042",
    .settings = USES(DATABASE_URL),
    .run = run_register,
};
