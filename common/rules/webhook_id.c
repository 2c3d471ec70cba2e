#include "common/rules/webhook_id.h"

#include "common/base/text.h"

char *webhook_id_encode(const char *id)
{
    g_autofree char *escaped = g_uri_escape_string(id, ":", FALSE);
    GString *header = g_string_new(escaped);
    g_string_replace(header, ".", "%2E", 0);
    g_string_replace(header, "~", "%7E", 0);
    return g_string_free(header, FALSE);
}

char *webhook_id_decode(const char *header)
{
    g_autofree char *id = strchr(header, '%') ? g_uri_unescape_string(header, NULL) : NULL;
    g_autofree char *again = id ? webhook_id_encode(id) : NULL;
    bool is_ours = g_strcmp0(again, header) == 0 && name_check("", span_of_text(id), NULL);
    return g_strdup(is_ours ? id : header);
}
