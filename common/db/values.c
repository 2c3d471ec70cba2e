#include "common/db/values.h"

const char *db_get_text(const PGresult *result, int row, int column)
{
    return PQgetisnull(result, row, column) ? NULL : PQgetvalue(result, row, column);
}

int64_t db_get_int(const PGresult *result, int row, int column)
{
    return g_ascii_strtoll(PQgetvalue(result, row, column), NULL, 10);
}

double db_get_double(const PGresult *result, int row, int column)
{
    return g_ascii_strtod(PQgetvalue(result, row, column), NULL);
}

bool db_get_bool(const PGresult *result, int row, int column)
{
    return *PQgetvalue(result, row, column) == 't';
}

struct uuid db_get_uuid(const PGresult *result, int row, int column)
{
    struct uuid id = {{0}};
    uuid_parse(PQgetvalue(result, row, column), &id);
    return id;
}

GBytes *db_get_bytes(const PGresult *result, int row, int column)
{
    if (PQgetisnull(result, row, column))
        return NULL;
    size_t size = 0;
    unsigned char *bytes =
        PQunescapeBytea((const unsigned char *)PQgetvalue(result, row, column), &size);
    if (!bytes)
        g_error("out of memory");
    return g_bytes_new_with_free_func(bytes, size, PQfreemem, bytes);
}

struct span db_get_binary(const PGresult *result, int row, int column)
{
    return span_of(db_get_text(result, row, column), (size_t)PQgetlength(result, row, column));
}

int64_t db_get_binary_int(const PGresult *result, int row, int column)
{
    int64_t number = 0;
    if (PQgetlength(result, row, column) == sizeof number)
        memcpy(&number, PQgetvalue(result, row, column), sizeof number);
    return GINT64_FROM_BE(number);
}
