#include "api/rules/sweep.h"

#include "api/rules/input.h"
#include "api/rules/type_patterns.h"
#include "common/base/text.h"

#include <inttypes.h>

static bool read_cursor(const char *cursor, struct sweep *sweep, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(cursor, ".", 2);
    return (g_strv_length(parts) == 2 && uuid_parse(parts[0], &sweep->after) &&
            g_ascii_string_to_signed(parts[1], 10, 1, G_MAXINT64 - 1, &sweep->began, NULL)) ||
           refuse_field(error, "cursor", "must be the nextCursor of an earlier answer");
}

bool sweep_read(json_object *request, int64_t now, struct sweep *sweep, GError **error)
{
    int64_t since = 0;
    int64_t until = INT64_MAX;
    const char *cursor = NULL;
    *sweep = (struct sweep){.began = now};
    if (!input_time(request, "since", &since, error) ||
        !input_time(request, "until", &until, error) ||
        !input_text(request, "cursor", NAME_MAX_BYTES, &cursor, error) ||
        !type_patterns_of_request(request, &sweep->types, error))
        return false;
    if (!input_member(request, "since"))
        return refuse_field(error, "since", "is required");
    if (until < since)
        return refuse_field(error, "until", "is before since");
    sweep->after = uuid_floor(since);
    if (cursor && !read_cursor(cursor, sweep, error))
        return false;
    sweep->before = uuid_floor(MIN(until, sweep->began + 1));
    return true;
}

void sweep_clear(struct sweep *sweep)
{
    g_free(sweep->types);
}

void sweep_show(json_object *answer, const struct sweep *sweep, const char *next, int64_t queued,
                int64_t without_body)
{
    g_autofree char *cursor = next ? g_strdup_printf("%s.%" PRId64, next, sweep->began) : NULL;
    json_set_int(answer, "queued", queued);
    json_set_int(answer, "withoutBody", without_body);
    json_set_text(answer, "nextCursor", cursor);
}
