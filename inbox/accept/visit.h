/* One request to a source, from its last byte to its answer. For one thread at a time. Each way of
 * answering counts it, and frees it. */
#pragma once

#include "common/http/request.h"
#include "inbox/accept/refusals.h"
#include "inbox/live_source.h"
#include "inbox/rules/intake.h"

struct visit {
    struct http_request *request;
    struct live_source *live;
    struct refusals *refusals;
    gint64 since; /* microseconds */
    struct intake intake;
};

struct visit *visit_new(struct http_request *request, struct live_source *live,
                        struct refusals *refusals);

/* Fills the intake. Returns whether it has events to store; if not, the visit has been answered. */
bool visit_read(struct visit *visit);

void visit_refuse(struct visit *visit, enum refusal refusal);

/* For a visit with events. */
void visit_answer(struct visit *visit, bool stored);
