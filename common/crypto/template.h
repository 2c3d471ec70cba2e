/* The templates in signedContent and signatureFormat: text with placeholders in braces. */
#pragma once

#include "common/base/span.h"

enum piece {
    PIECE_TEXT,
    PIECE_ID,
    PIECE_TIMESTAMP,
    PIECE_BODY,
    PIECE_HEX,
    PIECE_BASE64,
    PIECE_UNKNOWN, /* a brace that opens no placeholder */
    PIECE_END,
};

/* Reads the piece at `*rest` into `text`, and moves past it. */
enum piece template_next(const char **rest, struct span *text);

unsigned template_count(const char *template, enum piece piece);
