#include "cli/transfer/stored_secrets.h"

#include "common/db/columns.h"
#include "common/db/secrets.h"
#include "common/fields/table.h"
#include "common/json/document.h"

static void reveal(const struct webhook *webhook, json_object *shown)
{
    FOR_EACH_FIELD (field, &webhook_fields) {
        if (!field->name || !(field->traits & FIELD_SECRET))
            continue;
        g_autofree char *stored = field_get(field, webhook);
        if (field->type->form == FORM_TEXT)
            json_set_text(shown, field->name, stored);
        else
            json_object_object_add(shown, field->name, json_document_of(stored));
    }
    if (webhook->details->url_with_credentials)
        json_set_text(shown, "url", webhook->details->url_with_credentials);
}

bool stored_secrets_reveal(struct db *db, const struct vault *vault, json_object *shown,
                           GError **error)
{
    const char *id = json_get_text(shown, "id");
    g_autofree char *columns = columns_list(&webhook_fields, ALL_COLUMNS);
    g_autofree char *sql = g_strdup_printf(
        "SELECT %s FROM hookfleet.webhooks WHERE id = $1 AND deleted_at IS NULL", columns);
    g_autoptr(PGresult) row = db_query(db, error, sql, db_text(id));
    if (!row)
        return false;
    if (PQntuples(row) == 0)
        return error_set(error, ERROR_CONFLICT,
                         "webhook %s is not in the database: it has just been deleted, or the API "
                         "has another DATABASE_URL",
                         id);
    g_autoptr(webhook_t) webhook = webhook_new_default();
    columns_read(&webhook_fields, ALL_COLUMNS, row, 0, 0, webhook);
    if (!webhook_unseal(webhook, vault, error))
        return false;
    reveal(webhook, shown);
    return true;
}
