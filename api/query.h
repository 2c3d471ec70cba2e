/* Reads a request's query parameters. One that is not a list is refused if it has two values. */
#pragma once

#include "api/call.h"
#include "common/base/text.h"

/* Refuses a parameter that the route does not take, so that a typo is not ignored. */
MUST_CHECK bool query_check(const struct call *call, GError **error);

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

/* The items of a comma list, which may be given several times; none if it is absent. The caller
 * frees them. */
MUST_CHECK bool query_list(const struct call *call, const char *name, GStrv *items, GError **error);

/* A receiver may know an event only by its webhook-id header, so `eventId` can mean two ids. */
struct query_event_id {
    struct query_text given;
    struct query_text decoded; /* empty only if the parameter is absent */
};

MUST_CHECK bool query_event_id(const struct call *call, struct query_event_id *id, GError **error);

/* Whether `include` asks for this, the one extra that the route offers. */
MUST_CHECK bool query_includes(const struct call *call, const char *extra, bool *value,
                               GError **error);

/* The same for each of a NULL-terminated list of extras, with a value for each. */
MUST_CHECK bool query_includes_some(const struct call *call, const char *const *extras,
                                    bool *values, GError **error);

/* These two read the same from elsewhere. `given` has no data if it is absent. */
MUST_CHECK bool query_text_of(const char *name, struct span given, struct query_text *value,
                              GError **error);
MUST_CHECK bool query_event_id_of(struct span given, struct query_event_id *id, GError **error);
