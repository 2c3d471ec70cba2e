#include "common/rules/delivery.h"

#include "common/base/text.h"
#include "common/rules/attributes.h"
#include "common/rules/names.h"

#define ID_BYTES sizeof(struct uuid)

/* Far past any real time or duration, and far from overflow. */
#define MAX_MS (INT64_C(1) << 47)

static bool is_time(int64_t milliseconds)
{
    return milliseconds >= 0 && milliseconds < MAX_MS;
}

static bool delivery_check(const delivery_t *delivery, GError **error)
{
    if (!delivery || delivery->id.len != ID_BYTES || delivery->webhook_id.len != ID_BYTES ||
        delivery->body_id.len != ID_BYTES || !is_time(delivery->due_at) ||
        !is_time(delivery->held_since) || !is_time(delivery->held_ms) ||
        !attributes_are_sound(delivery->attributes))
        return error_set(error, ERROR_INVALID, "it is not a delivery record");
    /* This goes into a header as it is. */
    return name_check("its content type", span_of_text(delivery->content_type), error);
}

delivery_t *delivery_unpack(struct span value, GError **error)
{
    g_autoptr(delivery_t) delivery =
        hookfleet__v1__delivery__unpack(NULL, value.size, (const uint8_t *)value.data);
    return delivery_check(delivery, error) ? g_steal_pointer(&delivery) : NULL;
}

void delivery_free(delivery_t *delivery)
{
    hookfleet__v1__delivery__free_unpacked(delivery, NULL);
}

GBytes *delivery_pack(const delivery_t *delivery)
{
    uint8_t *packed = g_malloc(hookfleet__v1__delivery__get_packed_size(delivery));
    return g_bytes_new_take(packed, hookfleet__v1__delivery__pack(delivery, packed));
}

struct uuid delivery_webhook(const delivery_t *delivery)
{
    struct uuid id;
    memcpy(id.bytes, delivery->webhook_id.data, sizeof id.bytes);
    return id;
}

Hookfleet__V1__Result delivery_result(const delivery_t *delivery)
{
    Hookfleet__V1__Result result = HOOKFLEET__V1__RESULT__INIT;
    result.delivery_id = delivery->id;
    result.webhook_id = delivery->webhook_id;
    result.event_id = delivery->event_id;
    result.event_type = delivery->event_type;
    result.body_id = delivery->body_id;
    result.resend_of = delivery->resend_of;
    result.attempt_count = delivery->attempts;
    return result;
}

void result_stow_later_values(Hookfleet__V1__Result *result)
{
    if (result->reason > REASON(DELETED)) {
        result->later_reason = result->reason;
        result->reason = REASON(REFUSED);
    }
    if (result->attempt && result->attempt->error > ATTEMPT_ERROR(BLOCKED)) {
        result->attempt->later_error = result->attempt->error;
        result->attempt->error = ATTEMPT_ERROR(NETWORK);
    }
}

void result_take_later_values(Hookfleet__V1__Result *result)
{
    if (result->later_reason == REASON(OVERSIZED))
        result->reason = result->later_reason;
    if (result->attempt && result->attempt->later_error == ATTEMPT_ERROR(TOKEN))
        result->attempt->error = result->attempt->later_error;
}

const char *attempt_error_name(Hookfleet__V1__AttemptError error)
{
    static const char *const names[] = {NULL,  "timeout", "dns",  "network",
                                        "tls", "blocked", "token"};
    return names[error];
}
