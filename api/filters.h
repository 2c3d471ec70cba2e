/* The filters that choose among a webhook's deliveries. The list, the stats and `recover` read them
 * here, so that all three mean the same deliveries. */
#pragma once

#include "api/query.h"
#include "api/store/history.h"

/* Holds the text that a search points to, and so must outlive it. */
struct filter_texts {
    struct query_text type;
    struct query_event_id event_id;
};

/* Reads `status`, `event`, `eventId` and `unresolved`. */
MUST_CHECK bool filters_of_query(const struct call *call, struct filter_texts *texts,
                                 struct search *search, GError **error);

/* Reads `status`, `event` and `eventId` of a recovery. */
MUST_CHECK bool filters_of_body(const struct call *call, struct filter_texts *texts,
                                struct search *search, GError **error);
