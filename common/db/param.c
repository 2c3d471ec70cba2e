#include "common/db/param.h"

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
