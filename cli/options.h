/* Typed reading of a command's own options. Each leaves its result alone if the option was not
 * given, and an error names the option. */
#pragma once

#include "cli/command.h"

#define JSON_OPTION \
    { \
        "json", NULL, "print JSON" \
    }

#define LIMIT_OPTIONS \
    {"limit", "N", "list this many at most (default: 50)"}, \
    { \
        "all", NULL, "list them all" \
    }

MUST_CHECK bool option_number(const struct invocation *invocation, const char *name, int64_t least,
                              int64_t most, int64_t *number, GError **error);
MUST_CHECK bool option_duration(const struct invocation *invocation, const char *name,
                                int64_t *duration, GError **error);

/* Reads an RFC 3339 time, or a duration that stands for that long ago. */
MUST_CHECK bool option_time(const struct invocation *invocation, const char *name, int64_t *instant,
                            GError **error);

/* Reads --NAME, or the file that --NAME-file names. The caller frees the secret. */
MUST_CHECK bool option_secret(const struct invocation *invocation, const char *name, char **secret,
                              GError **error);

/* Reads LIMIT_OPTIONS, and always sets `limit`. */
MUST_CHECK bool option_limit(const struct invocation *invocation, int64_t *limit, GError **error);

/* Prints the error, and returns EXIT_USAGE. */
int usage_fail(const GError *error);
