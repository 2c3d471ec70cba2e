/* Reads a request's query parameters. */
#pragma once

#include "api/call.h"
#include "common/base/text.h"

struct query_text {
    char text[NAME_MAX_BYTES + 1]; /* empty if the parameter is absent */
};

MUST_CHECK bool query_text(const struct call *call, const char *name, struct query_text *value,
                           GError **error);

/* Each of these leaves `value` alone if the parameter is absent. */
MUST_CHECK bool query_int(const struct call *call, const char *name, int least, int most,
                          int *value, GError **error);
MUST_CHECK bool query_bool(const struct call *call, const char *name, bool *value, GError **error);
MUST_CHECK bool query_time(const struct call *call, const char *name, int64_t *value,
                           GError **error);

/* Whether `include` asks for this, the one extra that the route offers. */
MUST_CHECK bool query_includes(const struct call *call, const char *extra, bool *value,
                               GError **error);
