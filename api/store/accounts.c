#include "api/store/accounts.h"

#include "api/store/audit.h"
#include "api/store/processes.h"
#include "common/base/text.h"
#include "common/db/columns.h"

#define ACCOUNTS "hookfleet.accounts"

/* The caller frees it. */
static char *select_sql(const char *condition)
{
    g_autofree char *columns = columns_list(&account_fields, ALL_COLUMNS);
    return g_strdup_printf("SELECT version, %s FROM " ACCOUNTS " WHERE %s", columns, condition);
}

struct account_settings *account_read_row(const PGresult *rows, int row)
{
    struct account_settings *account = account_settings_new();
    columns_read(&account_fields, ALL_COLUMNS, rows, row, 1, account);
    return account;
}

bool account_find(struct call *call, const char *id, enum locking locking,
                  struct account_settings **account, GError **error)
{
    if (!name_check("id", span_of_text(id), NULL))
        return true;
    g_autofree char *sql = select_sql(locking == LOCKED ? "id = $1 FOR NO KEY UPDATE" : "id = $1");
    g_autoptr(PGresult) row = db_query(call->db, error, sql, db_text(id));
    if (PQntuples(row) > 0)
        *account = account_read_row(row, 0);
    return row != NULL;
}

PGresult *account_select_page(struct call *call, int64_t before, int limit, const char *search,
                              GError **error)
{
    /* Under the id's own collation, lower() would know only ASCII. */
    g_autofree char *sql =
        select_sql("version < $1 AND (strpos(lower(id COLLATE \"default\"), lower($3)) > 0"
                   " OR strpos(lower(name), lower($3)) > 0) ORDER BY version DESC LIMIT $2");
    return db_query(call->db, error, sql, db_int(before), db_int(limit), db_text(search));
}

bool account_save(struct call *call, const struct account_settings *old,
                  struct account_settings *account, GError **error)
{
    if (old && old->erasing)
        return refuse(error, 409, "the account is being erased");
    g_autoptr(account_settings_t) blank = account_settings_new();
    if (!processes_can_honour(call, &account_fields, old ? old : blank, account, error))
        return false;
    g_autoptr(json_object) changes =
        differences_of_fields(&account_fields, old ? old : blank, account);
    if (old && json_object_object_length(changes) == 0)
        return true;
    if (old ? columns_update(call->db, ACCOUNTS, &account_fields, old, account, NULL, error)
            : columns_insert(call->db, ACCOUNTS, &account_fields, account, error))
        return audit_add(call,
                         &(struct audit_entry){old ? "account.update" : "account.create",
                                               account->id, .changes = changes},
                         error);
    if (!error_is(*error, ERROR_CONFLICT))
        return false;
    g_clear_error(error);
    return refuse(error, 409, "an account with this id exists already");
}
