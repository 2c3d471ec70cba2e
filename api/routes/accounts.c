/* /v1/accounts: the operator's customers. */
#include "api/routes/routes.h"

#include "api/auth.h"
#include "api/page.h"
#include "api/query.h"
#include "api/rules/members.h"
#include "api/store/processes.h"
#include "common/db/columns.h"
#include "common/fields/account.h"
#include "common/fields/values.h"

#define ACCOUNTS "hookfleet.accounts"

/* Its rows start with the list's cursor. The caller frees it. */
static char *select_sql(const char *condition)
{
    g_autofree char *columns = columns_list(&account_fields, ALL_COLUMNS);
    return g_strdup_printf("SELECT version, %s FROM " ACCOUNTS " WHERE %s", columns, condition);
}

static struct account_settings *read_row(const PGresult *rows, int row)
{
    struct account_settings *account = account_settings_new();
    columns_read(&account_fields, ALL_COLUMNS, rows, row, 1, account);
    return account;
}

static void show_row(json_object *item, const PGresult *rows, int row)
{
    g_autoptr(account_settings_t) account = read_row(rows, row);
    fields_show(&account_fields, account, item);
}

static struct account_settings *load(struct call *call, GError **error)
{
    if (!auth_check_account(call, call->ids[0], error))
        return NULL;
    g_autofree char *sql = select_sql("id = $1");
    g_autoptr(PGresult) row = db_query(call->db, error, sql, db_text(call->ids[0]));
    return row ? read_row(row, 0) : NULL;
}

static bool read_id(const struct call *call, const char **id, GError **error)
{
    /* As in an event, a number serves by its text. */
    json_object *given = input_member(call->body, "id");
    struct span text = json_object_is_type(given, json_type_int)
                           ? span_of_text(json_object_get_string(given))
                           : value_span(given);
    if (!text.data)
        return refuse_field(error, "id", "is required, as a string");
    if (!name_check("id", text, error))
        return refusal_blame(error, "id");
    if (text.data[0] == ' ' || text.data[text.size - 1] == ' ')
        return refuse_field(error, "id", "starts or ends with a space, which no header can carry");
    *id = text.data;
    return true;
}

bool accounts_create(struct call *call, GError **error)
{
    const char *id = NULL;
    g_autoptr(account_settings_t) account = account_settings_new();
    g_autoptr(account_settings_t) blank = account_settings_new();
    if (!members_apply(&account_fields, account, call->body, "id", error) ||
        !processes_can_honour(call, &account_fields, blank, account, error) ||
        !read_id(call, &id, error))
        return false;
    account->id = g_strdup(id);
    if (!columns_insert(call->db, ACCOUNTS, &account_fields, account, error)) {
        if (error_is(*error, ERROR_CONFLICT)) {
            g_clear_error(error);
            refusal_report(error, 409, "an account with this id exists already");
        }
        return false;
    }
    fields_show(&account_fields, account, call->answer);
    g_autoptr(PGresult) key = keys_issue(call, id, NULL, error);
    if (key)
        json_set_text(call->answer, "apiKeyId", db_get_text(key, 0, 0));
    return key != NULL;
}

bool accounts_list(struct call *call, GError **error)
{
    int limit = 0;
    struct query_text cursor;
    gint64 before = G_MAXINT64;
    if (!page_read_limit(call, &limit, error) || !query_text(call, "cursor", &cursor, error))
        return false;
    if (*cursor.text && !g_ascii_string_to_signed(cursor.text, 10, 0, G_MAXINT64, &before, NULL))
        return refuse_field(error, "cursor", "must be the nextCursor of an earlier page");
    g_autofree char *sql = select_sql("version < $1 ORDER BY version DESC LIMIT $2");
    g_autoptr(PGresult) rows = db_query(call->db, error, sql, db_int(before), db_int(limit + 1));
    return rows && page_answer_rows(call, rows, limit, show_row);
}

bool accounts_read(struct call *call, GError **error)
{
    g_autoptr(account_settings_t) account = load(call, error);
    if (account)
        fields_show(&account_fields, account, call->answer);
    return account != NULL;
}

bool accounts_change(struct call *call, GError **error)
{
    g_autoptr(account_settings_t) old = load(call, error);
    if (!old)
        return false;
    g_autoptr(account_settings_t) account = account_settings_new();
    fields_copy(&account_fields, old, account);
    if (!members_apply(&account_fields, account, call->body, NULL, error) ||
        !processes_can_honour(call, &account_fields, old, account, error) ||
        !columns_update(call->db, ACCOUNTS, &account_fields, old, account, NULL, error))
        return false;
    fields_show(&account_fields, account, call->answer);
    return true;
}
