/* Values on their way into statements and out of results. */
#include "common/db/db.h"

#include "common/base/clock.h"

#include <inttypes.h>

struct db_param db_null(void)
{
    return (struct db_param){0};
}

struct db_param db_text(const char *text)
{
    return (struct db_param){.data = text};
}

struct db_param db_binary(struct span bytes)
{
    return (struct db_param){.data = bytes.data, .size = bytes.size, .binary = true};
}

struct db_param db_int(int64_t number)
{
    struct db_param param = {0};
    g_snprintf(param.text, sizeof param.text, "%" PRId64, number);
    return param;
}

struct db_param db_double(double number)
{
    struct db_param param = {0};
    g_ascii_dtostr(param.text, sizeof param.text, number);
    return param;
}

struct db_param db_bool(bool flag)
{
    return db_text(flag ? "t" : "f");
}

struct db_param db_uuid(const struct uuid *id)
{
    struct db_param param = {0};
    if (id)
        g_strlcpy(param.text, uuid_format(id).text, sizeof param.text);
    return param;
}

struct db_param db_time(int64_t instant)
{
    struct db_param param = {0};
    if (instant)
        g_strlcpy(param.text, time_format(instant).text, sizeof param.text);
    return param;
}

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
