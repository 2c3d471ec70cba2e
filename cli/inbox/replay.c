/* `inbox replay`: makes dead or processed rows pending again. */
#include "cli/inbox/choice.h"
#include "cli/output/print.h"

#include <stdlib.h>

/* Pending rows are left alone, since a worker may hold them. */
static PGresult *replay(struct inbox_choice *choice, GError **error)
{
    const struct inbox_queue *queue = choice->queue;
    g_autofree char *sql = g_strdup_printf(
        "WITH chosen AS (SELECT %s FROM (%s) AS r WHERE " CHOSEN "), replayed AS ("
        " UPDATE %s SET processed_at = NULL, dead_at = NULL, failures = 0, due_at = now(),"
        " revived_at = now()"
        " WHERE (%s) IN (TABLE chosen) AND coalesce(processed_at, dead_at) IS NOT NULL RETURNING 1)"
        "SELECT (SELECT count(*) FROM replayed), (SELECT count(*) FROM chosen)",
        queue->key, queue->rows, queue->table, queue->key);
    return db_query(choice->db, error, sql, CHOSEN_PARAMS(choice));
}

static int run_replay(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    g_auto(inbox_choice_t) choice = inbox_choice_new(invocation);
    if (!inbox_choice_read_range(invocation, &choice, &error))
        return usage_fail(error);
    if (!choice.ids.count && !choice.dead && !choice.since && !choice.until) {
        command_fail("say what to replay: IDs, --dead, --since or --until");
        return EXIT_USAGE;
    }
    g_autoptr(PGresult) counts =
        inbox_choice_check(&choice, &error) ? replay(&choice, &error) : NULL;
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
