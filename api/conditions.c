#include "api/conditions.h"

#include "api/rules/etag.h"

void conditions_add_etag(struct call *call, const struct field_table *table, const void *object)
{
    g_autofree char *etag = etag_of(table, object);
    http_add_header(call->request, "ETag", etag);
}

bool conditions_check(const struct call *call, const struct field_table *table, const void *object,
                      GError **error)
{
    g_autofree char *etag = object ? etag_of(table, object) : NULL;
    return etag_check(etag, http_request_header(call->request, "If-Match"),
                      http_request_header(call->request, "If-None-Match"), error);
}

bool conditions_take_turn(struct call *call, const char *account, const char *uid, GError **error)
{
    g_autofree char *name = g_strjoin("\n", "put", account, uid, NULL);
    return db_execute(call->db, error, "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))",
                      db_text(name));
}
