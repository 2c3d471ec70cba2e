/* POST /v1/webhooks/{id}/retry. */
#include "api/routes/routes.h"

#include "api/store/history.h"
#include "api/store/queue.h"
#include "api/store/retries.h"

/* An id has its event's time by the broker's clock, which may be ahead of ours. */
#define CLOCK_MARGIN_MS MINUTE_MS

static bool find_pending(struct call *call, const struct uuid *webhook, const char *text,
                         struct uuid *id, GError **error)
{
    if (!uuid_parse(text, id))
        return refuse_field(error, "deliveryId", "must be a delivery's id");
    g_auto(found_t) found = {0};
    if (!history_find(call->db, webhook, text, &found, error))
        return false;
    const char *status = db_get_text(found.rows, 0, DELIVERY_STATUS);
    return history_status_named(status) == IS_PENDING ||
           refuse(error, 409, "the delivery is %s, and waits for no retry; resend it instead",
                  status);
}

bool retry_now(struct call *call, GError **error)
{
    struct webhook_state webhook;
    const char *wanted = NULL;
    struct uuid delivery;
    if (!webhook_find_state(call, LOCKED, &webhook, error) ||
        !input_allow(call->body, (const char *[]){"deliveryId", NULL}, error) ||
        !input_text(call->body, "deliveryId", sizeof(struct uuid_text), &wanted, error) ||
        (wanted && !find_pending(call, &webhook.id, wanted, &delivery, error)) ||
        !queue_check_enabled(&webhook, error))
        return false;

    struct retry_range range = {.webhook = webhook.id,
                                .before = uuid_floor(clock_now() + CLOCK_MARGIN_MS),
                                .only = wanted ? &delivery : NULL};
    struct retry_tally tally;
    if (!retries_make_due(call->db, &range, &tally, error))
        return false;
    call->has_queued |= tally.continues;
    json_set_int(call->answer, "queued", tally.queued);
    json_set_int(call->answer, "withoutBody", tally.without_body);
    json_set_bool(call->answer, "continues", tally.continues);
    return true;
}
