#include "common/json/pointer.h"

#include <string.h>

struct pointer *pointer_parse(const char *text, GError **error)
{
    if (*text && *text != '/') {
        error_report(error, ERROR_INVALID, "must be a JSON pointer, such as /data/id");
        return NULL;
    }
    size_t size = strlen(text) + 1;
    g_autofree struct pointer *pointer = g_malloc0(sizeof *pointer + 2 * size);
    pointer->text = memcpy(pointer->storage, text, size);
    char *out = pointer->storage + size;
    for (; *text; text++, out++) {
        if (*text == '/' && pointer->depth == POINTER_MAX_DEPTH) {
            error_report(error, ERROR_INVALID, "has more than %d steps", POINTER_MAX_DEPTH);
            return NULL;
        }
        if (*text == '~' && text[1] != '0' && text[1] != '1') {
            error_report(error, ERROR_INVALID, "must write ~ as ~0");
            return NULL;
        }
        if (*text == '/')
            pointer->steps[pointer->depth++] = out + 1;
        else if (*text == '~')
            *out = *++text == '0' ? '~' : '/';
        else
            *out = *text;
    }
    return g_steal_pointer(&pointer);
}
