#include "common/crypto/template.h"

static const char *const placeholders[] = {
    [PIECE_ID] = "{id}",   [PIECE_TIMESTAMP] = "{timestamp}", [PIECE_BODY] = "{body}",
    [PIECE_HEX] = "{hex}", [PIECE_BASE64] = "{base64}",       [PIECE_UNKNOWN] = "{",
};

enum piece template_next(const char **rest, struct span *text)
{
    enum piece piece = **rest ? PIECE_TEXT : PIECE_END;
    *text = span_of(*rest, strcspn(*rest, "{"));
    if (**rest == '{') {
        piece = PIECE_ID;
        while (piece < PIECE_UNKNOWN && !g_str_has_prefix(*rest, placeholders[piece]))
            piece++;
        text->size = strlen(placeholders[piece]);
    }
    *rest += text->size;
    return piece;
}

unsigned template_count(const char *template, enum piece piece)
{
    unsigned count = 0;
    struct span text;
    while (*template)
        count += template_next(&template, &text) == piece;
    return count;
}
