/* The types that are lists and objects. */
#include "common/fields/types.h"

#include "common/base/text.h"
#include "common/fields/values.h"
#include "common/json/document.h"
#include "common/rules/retry.h"
#include "common/rules/url.h"

#include <inttypes.h>
#include <math.h>

#define METADATA_MAX_BYTES 4096

/* A list is stored as lines, since no item holds a line break. */
#define SELECT_LINES "array_to_string(@, E'\\n')"
#define WRITE_LINES "string_to_array(@, E'\\n')"

static void add_line(GString *lines, const char *line)
{
    g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", line);
}

/* g_strsplit() takes quadratic time under ASan, whose strstr() measures all that is left. */
static GStrv split_lines(const char *stored)
{
    return g_strsplit_set(stored, "\n", -1);
}

static json_object *show_lines(const char *stored, json_object *(*show_line)(const char *))
{
    json_object *list = json_object_new_array();
    g_auto(GStrv) lines = split_lines(stored);
    for (char **line = lines; *line; line++)
        json_object_array_add(list, show_line(*line));
    return list;
}

static bool read_patterns(const struct field *field, json_object *given, GString *lines,
                          GError **error)
{
    size_t count =
        json_object_is_type(given, json_type_array) ? json_object_array_length(given) : 0;
    if (count == 0 || count > (size_t)field->most)
        return error_set(error, ERROR_INVALID,
                         "must list 1 to %.0f names or globs, or be null for every event",
                         field->most);
    for (size_t i = 0; i < count; i++) {
        struct span name = value_span(json_object_array_get_idx(given, i));
        if (!name.data)
            return error_set(error, ERROR_INVALID, "must hold only strings");
        if (!name_check("a name", name, error))
            return false;
        add_line(lines, name.data);
    }
    return true;
}

static char *check_patterns(const struct field *field, json_object *given, GError **error)
{
    GString *lines = g_string_new(NULL);
    return g_string_free(lines, !read_patterns(field, given, lines, error));
}

static json_object *show_patterns(const char *stored)
{
    return show_lines(stored, json_object_new_string);
}

static void load_lines(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    GStrv *lines = member;
    g_strfreev(*lines);
    *lines = stored ? split_lines(stored) : NULL;
}

static char *store_lines(const struct field *field G_GNUC_UNUSED, const void *member)
{
    GStrv lines = *(const GStrv *)member;
    return lines ? g_strjoinv("\n", lines) : NULL;
}

const struct field_type type_patterns = {
    .form = FORM_LIST,
    .size = sizeof(GStrv),
    .check = check_patterns,
    .show = show_patterns,
    .load = load_lines,
    .store = store_lines,
    .select_sql = SELECT_LINES,
    .write_sql = WRITE_LINES,
};

static bool read_wait(json_object *given, int64_t *wait, GError **error)
{
    if (value_is_number(given)) {
        double milliseconds = json_object_get_double(given) * SECOND_MS;
        *wait = llround(CLAMP(milliseconds, 0, RETRY_MAX_TOTAL_MS + 1));
        return *wait > 0 || error_set(error, ERROR_INVALID, "must each be 1 ms or longer");
    }
    struct span text = value_span(given);
    return (text.data && strlen(text.data) == text.size && duration_parse(text.data, wait, NULL)) ||
           error_set(error, ERROR_INVALID,
                     "must each be seconds, or a duration such as \"500ms\", \"10m\" or \"6h\"");
}

static void add_wait(GString *lines, int64_t wait)
{
    g_autofree char *line = g_strdup_printf("%" PRId64, wait);
    add_line(lines, line);
}

static bool read_waits(const struct field *field, json_object *given, GString *lines,
                       GError **error)
{
    if (!json_object_is_type(given, json_type_array) ||
        json_object_array_length(given) > (size_t)field->most)
        return error_set(error, ERROR_INVALID, "must be a list of %.0f waits at most", field->most);
    int64_t total = 0;
    for (size_t i = 0; i < json_object_array_length(given); i++) {
        int64_t wait = 0;
        if (!read_wait(json_object_array_get_idx(given, i), &wait, error))
            return false;
        add_wait(lines, wait);
        total += wait;
    }
    return total <= RETRY_MAX_TOTAL_MS ||
           error_set(error, ERROR_INVALID, "must add up to 7 days at most");
}

static char *check_waits(const struct field *field, json_object *given, GError **error)
{
    GString *lines = g_string_new(NULL);
    return g_string_free(lines, !read_waits(field, given, lines, error));
}

static json_object *show_wait(const char *stored)
{
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {{"h", HOUR_MS}, {"m", MINUTE_MS}, {"s", SECOND_MS}, {"ms", 1}};
    int64_t wait = g_ascii_strtoll(stored, NULL, 10);
    size_t unit = 0;
    while (wait % units[unit].length != 0)
        unit++;
    g_autofree char *text =
        g_strdup_printf("%" PRId64 "%s", wait / units[unit].length, units[unit].name);
    return json_object_new_string(text);
}

static json_object *show_waits(const char *stored)
{
    return show_lines(stored, show_wait);
}

static void load_waits(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    struct retry_rules *rules = member;
    g_auto(GStrv) lines = g_strsplit(stored ? stored : "", "\n", -1);
    rules->has_own_waits = stored != NULL;
    rules->wait_count = g_strv_length(lines);
    rules->waits = g_renew(int64_t, rules->waits, rules->wait_count);
    for (size_t i = 0; i < rules->wait_count; i++)
        rules->waits[i] = g_ascii_strtoll(lines[i], NULL, 10);
}

static char *store_waits(const struct field *field G_GNUC_UNUSED, const void *member)
{
    const struct retry_rules *rules = member;
    GString *lines = g_string_new(NULL);
    for (size_t i = 0; i < rules->wait_count; i++)
        add_wait(lines, rules->waits[i]);
    return g_string_free(lines, !rules->has_own_waits);
}

const struct field_type type_waits = {
    .form = FORM_LIST,
    .size = sizeof(struct retry_rules),
    .check = check_waits,
    .show = show_waits,
    .load = load_waits,
    .store = store_waits,
    .select_sql = SELECT_LINES,
    .write_sql = WRITE_LINES "::bigint[]",
};

static void load_json(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    json_object **value = member;
    json_object_put(*value);
    *value = json_document_of(stored);
}

static char *store_json(const struct field *field G_GNUC_UNUSED, const void *member)
{
    json_object *value = *(json_object *const *)member;
    return value ? g_strdup(json_text(value)) : NULL;
}

static char *check_map(const struct field *field, json_object *given, GError **error)
{
    if (json_object_is_type(given, json_type_object) &&
        json_object_object_length(given) <= (int)field->most)
        return store_json(field, &given);
    error_report(error, ERROR_INVALID, "must be an object of %.0f names and values at most",
                 field->most);
    return NULL;
}

static json_object *show_secret_map(const char *stored)
{
    g_autoptr(json_object) map = json_document_of(stored);
    json_object *shown = json_object_new_object();
    json_object_iter each;
    json_object_object_foreachC(map, each)
    {
        json_set_text(shown, each.key, MASK);
    }
    return shown;
}

const struct field_type type_secret_map = {
    .form = FORM_OBJECT,
    .size = sizeof(json_object *),
    .check = check_map,
    .show = show_secret_map,
    .load = load_json,
    .store = store_json,
};

static char *check_metadata(const struct field *field, json_object *given, GError **error)
{
    g_autofree char *stored = check_map(field, given, error);
    if (!stored || strlen(stored) <= METADATA_MAX_BYTES)
        return g_steal_pointer(&stored);
    error_report(error, ERROR_INVALID, "must be %d bytes of JSON at most", METADATA_MAX_BYTES);
    return NULL;
}

const struct field_type type_metadata = {
    .form = FORM_OBJECT,
    .size = sizeof(json_object *),
    .check = check_metadata,
    .show = json_document_of,
    .load = load_json,
    .store = store_json,
};
