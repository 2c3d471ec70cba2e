#include "common/base/text.h"

static bool is_printable_ascii(struct span text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] < ' ' || text.data[i] > '~')
            return false;
    }
    return true;
}

bool name_check(const char *what, struct span name, GError **error)
{
    if (name.size == 0)
        return error_set(error, ERROR_INVALID, "%s is empty", what);
    if (name.size > NAME_MAX_BYTES)
        return error_set(error, ERROR_INVALID, "%s is %zu bytes long; the limit is %d", what,
                         name.size, NAME_MAX_BYTES);
    if (is_printable_ascii(name)) /* as nearly all are; every event has several */
        return true;
    if (memchr(name.data, '\0', name.size))
        return error_set(error, ERROR_INVALID, "%s holds a control character", what);
    if (!g_utf8_validate_len(name.data, name.size, NULL))
        return error_set(error, ERROR_INVALID, "%s is not valid UTF-8", what);
    for (const char *at = name.data; at < name.data + name.size; at = g_utf8_next_char(at)) {
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return error_set(error, ERROR_INVALID, "%s holds a control character", what);
    }
    return true;
}

char *text_printable(struct span bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes.data ? bytes.data : "", (gssize)bytes.size);
    GString *out = g_string_sized_new(bytes.size);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\n')
            g_string_append(out, "\\n");
        else if (g_unichar_iscntrl(character))
            g_string_append_printf(out, "\\x%02x", character);
        else
            g_string_append_unichar(out, character);
    }
    return g_string_free(out, FALSE);
}

char *text_read_file(const char *path, GError **error)
{
    g_autofree char *content = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &content, &size, error))
        return NULL;
    if (!g_utf8_validate_len(content, size, NULL)) {
        error_report(error, ERROR_INVALID, "%s is not UTF-8 text: save it as UTF-8", path);
        return NULL;
    }
    const char *mark = "\xef\xbb\xbf";
    return g_strdup(content + (g_str_has_prefix(content, mark) ? strlen(mark) : 0));
}
