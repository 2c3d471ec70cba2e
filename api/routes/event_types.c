/* The catalogue of event types. It only describes them: nothing that routes an event reads it. */
#include "api/routes/routes.h"

#include "api/page.h"
#include "api/query.h"
#include "common/json/document.h"

#define DESCRIPTION_CHARACTERS 10000
#define COLUMNS \
    "name, description, schema, example, hookfleet.unix_ms(created_at)," \
    " hookfleet.unix_ms(updated_at)"

static void show(json_object *item, const PGresult *rows, int row)
{
    json_set_text(item, "name", db_get_text(rows, row, 0));
    json_set_text(item, "description", db_get_text(rows, row, 1));
    json_object_object_add(item, "schema", json_document_of(db_get_text(rows, row, 2)));
    json_object_object_add(item, "example", json_document_of(db_get_text(rows, row, 3)));
    json_set_time(item, "createdAt", db_get_int(rows, row, 4));
    json_set_time(item, "updatedAt", db_get_int(rows, row, 5));
}

static struct db_param json_param(json_object *value)
{
    return db_text(value ? json_text(value) : NULL);
}

bool event_types_put(struct call *call, GError **error)
{
    const char *name = call->ids[0];
    const char *description = NULL;
    json_object *schema = input_member(call->body, "schema");
    if (!name_check("name", span_of_text(name), error))
        return refusal_blame(error, "name");
    if (!input_allow(call->body, (const char *[]){"description", "schema", "example", NULL},
                     error) ||
        !input_text(call->body, "description", DESCRIPTION_CHARACTERS, &description, error))
        return false;
    if (schema && !json_object_is_type(schema, json_type_object))
        return refuse_field(error, "schema", "must be an object, such as a JSON Schema");
    g_autoptr(PGresult) row =
        db_query(call->db, error,
                 "INSERT INTO hookfleet.event_types (name, description, schema, example)"
                 " VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO UPDATE"
                 " SET description = $2, schema = $3, example = $4, updated_at = now()"
                 " RETURNING " COLUMNS ", created_at = updated_at",
                 db_text(name), db_text(description), json_param(schema),
                 json_param(input_member(call->body, "example")));
    if (!row)
        return false;
    if (db_get_bool(row, 0, 6))
        call->status = 201;
    show(call->answer, row, 0);
    return true;
}

/* Runs a statement that takes the path's name, and must yield a row. */
static PGresult *query_one(struct call *call, const char *sql, GError **error)
{
    bool is_name = name_check("name", span_of_text(call->ids[0]), NULL);
    g_autoptr(PGresult) row =
        db_query(call->db, error, sql, db_text(is_name ? call->ids[0] : NULL));
    if (!row || PQntuples(row) > 0)
        return g_steal_pointer(&row);
    refusal_report(error, 404, "the catalogue has no such event type");
    return NULL;
}

bool event_types_read(struct call *call, GError **error)
{
    g_autoptr(PGresult) row =
        query_one(call, "SELECT " COLUMNS " FROM hookfleet.event_types WHERE name = $1", error);
    if (row)
        show(call->answer, row, 0);
    return row != NULL;
}

bool event_types_delete(struct call *call, GError **error)
{
    g_autoptr(PGresult) row =
        query_one(call, "DELETE FROM hookfleet.event_types WHERE name = $1 RETURNING name", error);
    return row != NULL;
}

bool event_types_list(struct call *call, GError **error)
{
    int limit = 0;
    struct query_text after;
    if (!page_read_limit(call, &limit, error) || !query_text(call, "cursor", &after, error))
        return false;
    g_autoptr(PGresult) rows =
        db_query(call->db, error,
                 "SELECT " COLUMNS " FROM hookfleet.event_types WHERE name > $1"
                 " ORDER BY name LIMIT $2",
                 db_text(after.text), db_int(limit + 1));
    if (!rows)
        return false;
    size_t most = call_reserve_page(call);
    int count = 0;
    for (size_t bytes = 0; count < MIN(PQntuples(rows), limit) && (!count || bytes < most);
         count++) {
        for (int column = 0; column < PQnfields(rows); column++)
            bytes += (size_t)PQgetlength(rows, count, column);
    }
    return page_answer_rows(call, rows, MAX(count, 1), show) != NULL;
}

bool event_types_find_example(struct call *call, const char *name, json_object **example,
                              GError **error)
{
    g_autoptr(PGresult) row =
        db_query(call->db, error, "SELECT example FROM hookfleet.event_types WHERE name = $1",
                 db_text(name));
    *example = row && PQntuples(row) ? json_document_of(db_get_text(row, 0, 0)) : NULL;
    return row != NULL;
}
