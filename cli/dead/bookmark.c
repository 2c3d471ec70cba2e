#include "cli/dead/bookmark.h"

#include <inttypes.h>

/* Brokers take 4,096 bytes; this leaves room for the run that crosses it. */
#define METADATA_BUDGET 4000

/* Written as "first-last", with commas between. */
struct run {
    int64_t first;
    int64_t last;
};

void bookmark_init(struct bookmark *bookmark, int64_t next, struct span metadata)
{
    *bookmark =
        (struct bookmark){next, g_array_new(FALSE, FALSE, sizeof(struct run)), false, false};
    g_autofree char *text = g_strndup(metadata.data ? metadata.data : "", metadata.size);
    g_auto(GStrv) runs = g_strsplit(text, ",", -1);
    for (char **each = runs; *each; each++) {
        g_auto(GStrv) ends = g_strsplit(*each, "-", 2);
        struct run run;
        if (g_strv_length(ends) == 2 &&
            g_ascii_string_to_signed(ends[0], 10, 0, INT64_MAX, &run.first, NULL) &&
            g_ascii_string_to_signed(ends[1], 10, 0, INT64_MAX, &run.last, NULL))
            g_array_append_val(bookmark->runs, run);
    }
}

void bookmark_clear(struct bookmark *bookmark)
{
    g_clear_pointer(&bookmark->runs, g_array_unref);
}

bool bookmark_has(const struct bookmark *bookmark, int64_t offset)
{
    for (guint i = 0; i < bookmark->runs->len; i++) {
        const struct run *run = &g_array_index(bookmark->runs, struct run, i);
        if (run->first <= offset && offset <= run->last)
            return true;
    }
    return offset < bookmark->next;
}

void bookmark_note(struct bookmark *bookmark, int64_t offset, bool dealt_with)
{
    struct run run = {offset, offset};
    if (offset < bookmark->next)
        return;
    if (!dealt_with)
        bookmark->has_gap = true;
    else if (!bookmark->has_gap)
        bookmark->next = offset + 1;
    else if (bookmark->in_run)
        g_array_index(bookmark->runs, struct run, bookmark->runs->len - 1).last = offset;
    else
        g_array_append_val(bookmark->runs, run);
    bookmark->in_run = dealt_with;
}

char *bookmark_metadata(const struct bookmark *bookmark, bool *whole)
{
    GString *text = g_string_new(NULL);
    guint written = 0;
    for (; written < bookmark->runs->len && text->len < METADATA_BUDGET; written++) {
        const struct run *run = &g_array_index(bookmark->runs, struct run, written);
        g_string_append_printf(text, "%s%" PRId64 "-%" PRId64, written ? "," : "", run->first,
                               run->last);
    }
    *whole = written == bookmark->runs->len;
    return g_string_free(text, FALSE);
}
