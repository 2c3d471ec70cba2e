/* `rekey`: encrypts again, with the newest key, whatever an older one sealed. Each row is its own
 * transaction, so it runs beside the fleet and can be stopped at any point. */
#include "cli/options.h"
#include "cli/output/progress.h"
#include "common/base/clock.h"
#include "common/crypto/vault.h"
#include "common/db/schema.h"
#include "common/fields/types.h"
#include "common/fields/webhook.h"

#include <inttypes.h>
#include <stdlib.h>

#define PAGE "500"

enum {
    KEY_COLUMN,
    OWNER_COLUMN,
    SEALED_COLUMN
};

struct sealed_column {
    const char *what;
    const char *lowest_key;
    const char *page_sql;   /* the rows after key $1: their key, owner and sealed value */
    const char *update_sql; /* sets row $1 to $3 if it still holds $2 */
    bool can_be_lost;       /* a value that no key opens does no harm */
};

/* The vault seals this, and the webhook's fields of type_sealed. */
static const struct sealed_column stored_answers = {
    "stored answer",
    "{\"\",\"\"}",
    "SELECT ARRAY[scope, key], convert_to(concat_ws(E'\\n', 'answer', scope, key), 'UTF8'), answer"
    " FROM hookfleet.idempotent_answers WHERE answer IS NOT NULL"
    " AND (scope, key) > (($1::text[])[1], ($1::text[])[2]) ORDER BY scope, key LIMIT " PAGE,
    "UPDATE hookfleet.idempotent_answers SET answer = $3"
    " WHERE scope = ($1::text[])[1] AND key = ($1::text[])[2] AND answer = $2",
    true,
};

struct tally {
    int64_t current;
    int64_t outdated;
    int64_t unreadable;
};

struct rekeying {
    struct db *db;
    const struct vault *vault;
    bool writes;
    struct progress progress;
    struct tally tally; /* of what the pass in hand has found */
};

static bool rekey_row(struct rekeying *work, const struct sealed_column *column,
                      const PGresult *page, int row, GError **error)
{
    const char *key = db_get_text(page, row, KEY_COLUMN);
    g_autoptr(GBytes) owner = db_get_bytes(page, row, OWNER_COLUMN);
    g_autoptr(GBytes) sealed = db_get_bytes(page, row, SEALED_COLUMN);
    g_autoptr(GError) problem = NULL;
    g_autoptr(GBytes) plain =
        vault_open(work->vault, span_of_bytes(owner), span_of_bytes(sealed), &problem);
    if (!plain) {
        work->tally.unreadable += !column->can_be_lost;
        if (!column->can_be_lost && !work->writes) {
            progress_clear(&work->progress);
            command_fail("%s %s: %s", column->what, key, problem->message);
        }
        return true;
    }
    if (vault_is_current(work->vault, span_of_bytes(sealed))) {
        work->tally.current++;
        return true;
    }
    work->tally.outdated++;
    if (!work->writes)
        return true;
    g_autoptr(GBytes) fresh = vault_seal(work->vault, span_of_bytes(owner), span_of_bytes(plain));
    return db_execute(work->db, error, column->update_sql, db_text(key),
                      db_binary(span_of_bytes(sealed)), db_binary(span_of_bytes(fresh)));
}

static bool rekey_column(struct rekeying *work, const struct sealed_column *column, GError **error)
{
    g_autofree char *after = g_strdup(column->lowest_key);
    for (;;) {
        g_autoptr(PGresult) page = db_query(work->db, error, column->page_sql, db_text(after));
        if (!page || PQntuples(page) == 0)
            return page != NULL;
        for (int row = 0; row < PQntuples(page); row++) {
            if (!rekey_row(work, column, page, row, error))
                return false;
            progress_show(&work->progress, work->tally.current + work->tally.outdated);
        }
        g_free(after);
        after = g_strdup(db_get_text(page, PQntuples(page) - 1, KEY_COLUMN));
    }
}

static bool rekey_webhooks(struct rekeying *work, const char *name, GError **error)
{
    g_autofree char *page_sql =
        g_strdup_printf("SELECT id, uuid_send(id), %s FROM hookfleet.webhooks"
                        " WHERE id > $1 AND %s <> '' ORDER BY id LIMIT " PAGE,
                        name, name);
    g_autofree char *update_sql = g_strdup_printf(
        "UPDATE hookfleet.webhooks SET %s = $3 WHERE id = $1 AND %s = $2", name, name);
    struct sealed_column column = {"webhook", "00000000-0000-0000-0000-000000000000", page_sql,
                                   update_sql, false};
    return rekey_column(work, &column, error);
}

static bool make_pass(struct rekeying *work, bool writes, GError **error)
{
    work->writes = writes;
    work->tally = (struct tally){0};
    work->progress.what = writes ? "secrets gone through" : "secrets checked";
    bool done = true;
    FOR_EACH_FIELD (field, &webhook_fields) {
        if (done && field->type == &type_sealed)
            done = rekey_webhooks(work, field->column, error);
    }
    done = done && rekey_column(work, &stored_answers, error);
    progress_clear(&work->progress);
    return done;
}

static int report(const struct invocation *invocation, int64_t rekeyed, const struct tally *left)
{
    bool finished = left->outdated == 0 && left->unreadable == 0;
    if (invocation_option(invocation, "json"))
        printf("{\"rekeyed\":%" PRId64 ",\"current\":%" PRId64 ",\"outdated\":%" PRId64
               ",\"unreadable\":%" PRId64 "}\n",
               rekeyed, left->current, left->outdated, left->unreadable);
    else
        printf("Encrypted again: %" PRId64 ". Now under the newest key: %" PRId64
               "; under an older one: %" PRId64 "; unreadable: %" PRId64 ".\n%s\n",
               rekeyed, left->current, left->outdated, left->unreadable,
               finished ? "The older keys can be removed."
               : left->unreadable
                   ? "Add the missing key to the end of the list, and run rekey again."
                   : "Keep the older keys. Run rekey once every process has the "
                     "newest key first.");
    return finished ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_rekey(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(db_t) db = db_new(invocation->settings->database_url, MINUTE_MS);
    struct rekeying work = {.db = db, .vault = invocation->settings->vault};
    if (!schema_check(db, &fleet_schema, &error) ||
        (!invocation_option(invocation, "check") && !make_pass(&work, true, &error)))
        return command_fail("PostgreSQL: %s", error->message);
    int64_t rekeyed = work.tally.outdated;
    /* The verdict comes from reading again, since the API may have written meanwhile. */
    if (!make_pass(&work, false, &error))
        return command_fail("PostgreSQL: %s", error->message);
    return report(invocation, rekeyed, &work.tally);
}

const struct command rekey_command = {
    .name = "rekey",
    .summary =
        "Encrypts every stored secret again with the first key in SECRET_KEY.\n"
        "Every running process must have that key first. It is safe beside a running fleet,\n"
        "and exits with 0 once the older keys can be removed.",
    .example = "HOOKFLEET_SECRET_KEY=\"$NEW,$OLD\" hookfleet rekey",
    .settings = USES(DATABASE_URL) | USES(SECRET_KEY),
    .options = (const struct command_option[]){{"check", NULL, "only count"}, JSON_OPTION, {0}},
    .run = run_rekey,
};
