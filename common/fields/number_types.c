/* Flags, numbers and times. */
#include "common/fields/types.h"

#include "common/base/clock.h"
#include "common/fields/values.h"

#include <inttypes.h>

#define END_OF_YEAR_9999 INT64_C(253402300799999)

static bool flag_of(const char *stored)
{
    return stored && *stored == 't';
}

static char *store_flag(const struct field *field G_GNUC_UNUSED, const void *member)
{
    return g_strdup(*(const bool *)member ? "true" : "false");
}

static char *check_flag(const struct field *field, json_object *given, GError **error)
{
    bool flag = false;
    return value_flag(given, &flag, error) ? store_flag(field, &flag) : NULL;
}

static json_object *show_flag(const char *stored)
{
    return json_object_new_boolean(flag_of(stored));
}

static void load_flag(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    *(bool *)member = flag_of(stored);
}

const struct field_type type_flag = {
    .form = FORM_FLAG,
    .size = sizeof(bool),
    .check = check_flag,
    .show = show_flag,
    .load = load_flag,
    .store = store_flag,
};

static int64_t whole_of(const char *stored)
{
    return stored ? g_ascii_strtoll(stored, NULL, 10) : 0;
}

static char *text_of_whole(int64_t whole)
{
    return g_strdup_printf("%" PRId64, whole);
}

static char *check_integer(const struct field *field, json_object *given, GError **error)
{
    int integer = 0;
    bool fits = value_integer(given, (int)field->least, (int)field->most, &integer, error);
    return fits ? text_of_whole(integer) : NULL;
}

static json_object *show_integer(const char *stored)
{
    return json_object_new_int64(whole_of(stored));
}

static void load_integer(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    *(int *)member = (int)whole_of(stored);
}

static char *store_integer(const struct field *field, const void *member)
{
    int integer = *(const int *)member;
    return integer || field->fallback ? text_of_whole(integer) : NULL;
}

const struct field_type type_integer = {
    .form = FORM_INTEGER,
    .size = sizeof(int),
    .check = check_integer,
    .show = show_integer,
    .load = load_integer,
    .store = store_integer,
};

static char *store_number(const struct field *field, const void *member)
{
    double number = *(const double *)member;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return number != 0 || field->fallback ? g_strdup(g_ascii_dtostr(text, sizeof text, number))
                                          : NULL;
}

static char *check_number(const struct field *field, json_object *given, GError **error)
{
    double number = 0;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    bool fits = value_number(given, field->least, field->most, &number, error);
    return fits ? g_strdup(g_ascii_dtostr(text, sizeof text, number)) : NULL;
}

/* json-c would write 0.1 as 0.10000000000000001. */
static json_object *show_number(const char *stored)
{
    double number = g_ascii_strtod(stored, NULL);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return json_object_new_double_s(number, g_ascii_formatd(text, sizeof text, "%.15g", number));
}

static void load_number(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    *(double *)member = stored ? g_ascii_strtod(stored, NULL) : 0;
}

const struct field_type type_number = {
    .form = FORM_NUMBER,
    .size = sizeof(double),
    .check = check_number,
    .show = show_number,
    .load = load_number,
    .store = store_number,
};

static void load_seconds(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    *(int64_t *)member = whole_of(stored) * SECOND_MS;
}

static char *store_seconds(const struct field *field, const void *member)
{
    return store_integer(field, &(int){(int)(*(const int64_t *)member / SECOND_MS)});
}

const struct field_type type_seconds = {
    .form = FORM_INTEGER,
    .size = sizeof(int64_t),
    .check = check_integer,
    .show = show_integer,
    .load = load_seconds,
    .store = store_seconds,
};

static void load_counter(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    *(int64_t *)member = whole_of(stored);
}

static char *store_counter(const struct field *field G_GNUC_UNUSED, const void *member)
{
    int64_t count = *(const int64_t *)member;
    return count ? text_of_whole(count) : NULL;
}

const struct field_type type_counter = {
    .form = FORM_INTEGER,
    .size = sizeof(int64_t),
    .show = show_integer,
    .load = load_counter,
    .store = store_counter,
};

static char *check_time(const struct field *field G_GNUC_UNUSED, json_object *given, GError **error)
{
    int64_t instant = 0;
    if (!value_time(given, &instant, error))
        return NULL;
    if (instant >= 0 && instant <= END_OF_YEAR_9999)
        return text_of_whole(instant);
    error_report(error, ERROR_INVALID, "must be in the years 1970 to 9999");
    return NULL;
}

static json_object *show_time(const char *stored)
{
    return json_object_new_string(time_format(whole_of(stored)).text);
}

/* Seconds and milliseconds go apart, since a double cannot hold a late time's microseconds. */
const struct field_type type_time = {
    .form = FORM_TIME,
    .size = sizeof(int64_t),
    .check = check_time,
    .show = show_time,
    .load = load_counter,
    .store = store_counter,
    .select_sql = "hookfleet.unix_ms(@)",
    .write_sql = "to_timestamp(@::bigint / 1000) + @::bigint % 1000 * interval '1 ms'",
};
