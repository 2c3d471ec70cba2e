#include "api/rules/etag.h"

#include "common/fields/table.h"

#define WEAK "W/"

/* A hash, since a version would tell an account how busy the others are. */
char *etag_of(const struct field_table *table, const void *object)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    FOR_EACH_FIELD (field, table) {
        g_autofree char *stored = field->column ? field_get(field, object) : NULL;
        if (!stored)
            continue;
        g_checksum_update(sum, (const guchar *)field->column, (gssize)strlen(field->column) + 1);
        g_checksum_update(sum, (const guchar *)stored, (gssize)strlen(stored) + 1);
    }
    return g_strdup_printf("\"%.32s\"", g_checksum_get_string(sum));
}

/* A proxy that compresses answers marks their tags as weak, and the caller knows only that form. */
static bool is_listed(const char *etag, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; etag && *item; item++) {
        const char *tag = g_strstrip(*item);
        tag += g_str_has_prefix(tag, WEAK) ? strlen(WEAK) : 0;
        if (strcmp(tag, "*") == 0 || strcmp(tag, etag) == 0)
            return true;
    }
    return false;
}

bool etag_check(const char *etag, const char *if_match, const char *if_none_match, GError **error)
{
    if (if_match && !etag)
        return refuse(error, 412, "If-Match was given, but this does not exist");
    if (if_match && !is_listed(etag, if_match))
        return refuse(error, 412,
                      "If-Match is not the present ETag, with its quotes: read this again");
    return !if_none_match || !is_listed(etag, if_none_match) ||
           refuse(error, 412, "If-None-Match was given, but this exists already");
}
