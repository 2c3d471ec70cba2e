/* Errors are GErrors whose code says what the caller should do next. A function that can fail
 * returns false or NULL and sets its last argument, which the caller frees. Messages are plain
 * words for a person, start in lower case, and never hold a secret. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MUST_CHECK __attribute__((warn_unused_result))

enum error_code {
    ERROR_INVALID,     /* the input is wrong: tell whoever gave it */
    ERROR_TOO_LARGE,   /* the same, for input past a limit of size */
    ERROR_UNAVAILABLE, /* something we depend on is away: try again later */
    ERROR_FORBIDDEN,   /* a server refuses us a right: say which, since someone must grant it */
    ERROR_CONFLICT,    /* it exists already */
    ERROR_INTERNAL,    /* trying again is unlikely to help: log it */
};

/* Sets *error, unless `error` is NULL. */
void error_report(GError **error, enum error_code code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static inline bool error_failed(void)
{
    return false;
}

/* The same, yielding false where static analysis can see it: `return error_set(...)`. */
#define error_set(...) (error_report(__VA_ARGS__), error_failed())

bool error_is(const GError *error, enum error_code code);
