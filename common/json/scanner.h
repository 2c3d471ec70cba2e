/* The one reader of JSON that comes from outside. It checks a text strictly (RFC 8259, in UTF-8,
 * with or without a byte order mark), and shows a visitor each token with its exact bytes. It
 * builds no tree and does not recurse, so a level of nesting costs one byte. No I/O. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

#include <stdint.h>

#define JSON_ANY_DEPTH SIZE_MAX

enum json_kind {
    JSON_ABSENT, /* never a token's: there is no such value */
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_NUMBER,
    JSON_STRING,
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_KEY, /* this and the next are tokens, but not values */
    JSON_END,
};

struct json_token {
    enum json_kind kind;
    size_t depth;       /* the objects and arrays around it */
    struct span source; /* in the scanned text; of an object or array, only its bracket */
    /* A string's or key's content, in which half of a surrogate pair is bad UTF-8; else `source`.
     * Valid only during the visit. */
    struct span text;
};

enum json_step {
    JSON_GO_ON,
    JSON_SKIP, /* for an object or array: check what it holds, but show only its JSON_END */
    JSON_STOP,
};

typedef enum json_step (*json_visitor)(void *context, const struct json_token *token);

enum json_fault_kind {
    JSON_NOT_UTF8,
    JSON_CONTROL_CHARACTER,
    JSON_BAD_SYNTAX,
    JSON_UNFINISHED,
    JSON_TRAILING_TEXT,
    JSON_TOO_DEEP,
    JSON_STOPPED, /* by the visitor */
};

struct json_fault {
    enum json_fault_kind kind;
    size_t byte;      /* counted from 1 */
    char detail[128]; /* for JSON_BAD_SYNTAX */
};

/* Returns whether `text` is one whole value, nested no more than `max_depth` deep; if not, it sets
 * `fault`. Tokens are shown as they are read, so some may come before a fault. */
MUST_CHECK bool json_scan(struct span text, size_t max_depth, json_visitor visit, void *context,
                          struct json_fault *fault);

/* Puts the fault of a body into words. Returns false. */
bool json_fault_report(const struct json_fault *fault, GError **error);

/* What follows any byte order mark and space. */
struct span json_skip_lead(struct span text);
