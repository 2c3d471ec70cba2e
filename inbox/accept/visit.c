#include "inbox/accept/visit.h"

#include "common/base/clock.h"

struct visit *visit_new(struct http_request *request, struct live_source *live,
                        struct refusals *refusals)
{
    struct visit *visit = g_new(struct visit, 1);
    *visit = (struct visit){request, live, refusals, .since = g_get_monotonic_time()};
    return visit;
}

static void visit_free(struct visit *visit)
{
    intake_clear(&visit->intake);
    g_free(visit);
}

void visit_refuse(struct visit *visit, enum refusal refusal)
{
    visit->intake.refusal = refusal;
    const char *words = intake_words(&visit->intake);
    int status = refusal_kinds[refusal].status;
    refusals_note(visit->refusals, refusal, words);
    if (status == 405)
        http_add_header(visit->request, "Allow", "POST");
    if (status == 503)
        http_add_header(visit->request, "Retry-After", "5");
    http_respond_problem(visit->request, status, words);
    visit_free(visit);
}

void visit_answer(struct visit *visit, bool stored)
{
    struct live_source *live = visit->live;
    metric_observe(live->answer_time,
                   (double)(g_get_monotonic_time() - visit->since) / G_TIME_SPAN_SECOND);
    metric_add(stored ? live->accepted : live->unavailable, 1);
    if (!stored) {
        visit_refuse(visit, REFUSAL_NOT_STORED);
        return;
    }
    struct receipt receipt = visit->intake.receipt;
    http_respond(visit->request, 200, receipt.content_type, span_of_text(receipt.body));
    visit_free(visit);
}

static void answer_handshake(struct visit *visit)
{
    http_add_header(visit->request, "X-Content-Type-Options", "nosniff");
    http_respond(visit->request, 200, "text/plain", span_of_text(visit->intake.challenge));
    visit_free(visit);
}

static const char *header_of(void *request, const char *name)
{
    return http_request_header(request, name);
}

bool visit_read(struct visit *visit)
{
    struct http_request *http = visit->request;
    struct sender_request request = {http_request_method(http), http_request_query_text(http),
                                     http_request_body(http), header_of, http};
    intake_read(&visit->intake, visit->live->source, &request, clock_now());
    if (visit->intake.refusal)
        visit_refuse(visit, visit->intake.refusal);
    else if (visit->intake.challenge)
        answer_handshake(visit);
    else if (visit->intake.count == 0)
        visit_answer(visit, true);
    else
        return true;
    return false;
}
