/* `inbox list`: events or follow-ups, and how each stands. */
#include "cli/inbox/choice.h"
#include "cli/output/print.h"
#include "cli/output/table.h"

#include <stdlib.h>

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

static json_object *list(struct inbox_choice *choice, bool with_processed, int64_t limit,
                         GError **error)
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
    g_auto(inbox_choice_t) choice = inbox_choice_new(invocation);
    db_accept_standby(choice.db);
    int64_t limit = 0;
    if (!inbox_choice_read_range(invocation, &choice, &error) ||
        !option_limit(invocation, &limit, &error))
        return usage_fail(error);
    bool with_processed = choice.ids.count || invocation_option(invocation, "processed");
    g_autoptr(json_object) items =
        inbox_choice_check(&choice, &error) ? list(&choice, with_processed, limit, &error) : NULL;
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
