#include "api/rules/webhook_parts.h"

#include "common/base/text.h"
#include "common/rules/retry.h"

#include <math.h>

#define MAX_EVENTS 256
#define MOST_CONCURRENCY 10000
#define LEAST_RATE 0.001
#define MOST_RATE 1000000
#define END_OF_YEAR_9999 INT64_C(253402300799999)

static const struct webhook_form defaults = {
    .enabled = true, .retry_policy = "standard", .timeout_seconds = 15, .max_concurrency = 100};

/* clang-format off */
static const char *const fields[] = {
    "url", "description", "events", "enabled", "paused", "activeFrom", "secret", "signature",
    "signedContent", "signatureFormat", "signatureHeader", "timestampHeader", "headers",
    "retryPolicy", "retryDelays", "honorRetryAfter", "timeoutSeconds", "maxConcurrency",
    "ratePerSecond", NULL};
/* clang-format on */

struct webhook_form *webhook_form_new(struct uuid id)
{
    struct webhook_form *webhook = g_memdup2(&defaults, sizeof defaults);
    webhook->id = id;
    webhook->headers = json_object_new_object();
    webhook->texts = g_string_chunk_new(256);
    return webhook;
}

void webhook_form_free(struct webhook_form *webhook)
{
    json_object_put(webhook->events);
    json_object_put(webhook->retry_delays);
    json_object_put(webhook->headers);
    g_string_chunk_free(webhook->texts);
    g_free(webhook);
}

const char *webhook_form_keep(struct webhook_form *webhook, const char *text)
{
    return text ? g_string_chunk_insert(webhook->texts, text) : NULL;
}

bool webhook_apply_text(struct webhook_form *webhook, json_object *changes, const char *name,
                        long max_characters, const char **value, GError **error)
{
    const char *given = NULL;
    if (!input_text(changes, name, max_characters, &given, error))
        return false;
    if (input_has(changes, name))
        *value = webhook_form_keep(webhook, given);
    return true;
}

static bool apply_events(struct webhook_form *webhook, json_object *changes, GError **error)
{
    if (!input_has(changes, "events"))
        return true;
    json_object *events = input_member(changes, "events");
    json_object_put(webhook->events);
    webhook->events = json_object_get(events);
    if (!events)
        return true;

    size_t count =
        json_object_is_type(events, json_type_array) ? json_object_array_length(events) : 0;
    if (count == 0 || count > MAX_EVENTS)
        return refuse_field(error, "events",
                            "must list 1 to %d names or globs, or be null for every event",
                            MAX_EVENTS);
    for (size_t i = 0; i < count; i++) {
        struct span name = input_span(json_object_array_get_idx(events, i));
        if (!name.data)
            return refuse_field(error, "events", "must hold only strings");
        if (!name_check("a name", name, error))
            return refusal_blame(error, "events");
    }
    return true;
}

static bool read_delay(json_object *given, int64_t *delay, GError **error)
{
    if (input_is_number(given)) {
        double milliseconds = json_object_get_double(given) * SECOND_MS;
        *delay = llround(CLAMP(milliseconds, 0, RETRY_MAX_TOTAL_MS + 1));
        return *delay > 0 || refuse_field(error, "retryDelays", "must each be 1 ms or longer");
    }
    struct span text = input_span(given);
    return (text.data && strlen(text.data) == text.size &&
            duration_parse(text.data, delay, NULL)) ||
           refuse_field(error, "retryDelays",
                        "must each be seconds, or a duration such as \"500ms\", \"10m\" or \"6h\"");
}

static bool apply_delays(struct webhook_form *webhook, json_object *changes, GError **error)
{
    if (input_has(changes, "retryDelays"))
        json_object_put(g_steal_pointer(&webhook->retry_delays));
    json_object *delays = input_member(changes, "retryDelays");
    if (!delays)
        return true;
    if (!json_object_is_type(delays, json_type_array) ||
        json_object_array_length(delays) > RETRY_MAX_WAITS)
        return refuse_field(error, "retryDelays", "must be a list of %d waits at most",
                            RETRY_MAX_WAITS);

    webhook->retry_delays = json_object_new_array();
    int64_t total = 0;
    for (size_t i = 0; i < json_object_array_length(delays); i++) {
        int64_t delay = 0;
        if (!read_delay(json_object_array_get_idx(delays, i), &delay, error))
            return false;
        json_object_array_add(webhook->retry_delays, json_object_new_int64(delay));
        total += delay;
    }
    return total <= RETRY_MAX_TOTAL_MS ||
           refuse_field(error, "retryDelays", "must add up to 7 days at most");
}

static bool apply_policy(struct webhook_form *webhook, json_object *changes, GError **error)
{
    if (!webhook_apply_text(webhook, changes, "retryPolicy", NAME_MAX_BYTES, &webhook->retry_policy,
                            error))
        return false;
    if (!webhook->retry_policy)
        webhook->retry_policy = defaults.retry_policy;
    return g_strv_contains((const char *[]){"standard", "brief", NULL}, webhook->retry_policy) ||
           refuse_field(error, "retryPolicy", "must be standard or brief");
}

/* The member's place, which holds its default if the member is about to be changed. */
#define SLOT(name, member) \
    (webhook->member = input_has(changes, name) ? defaults.member : webhook->member, \
     &webhook->member)
#define APPLY(read, name, member) read(changes, name, SLOT(name, member), error)
#define APPLY_RANGE(read, name, member, least, most) \
    read(changes, name, least, most, SLOT(name, member), error)

static bool apply_scalars(struct webhook_form *webhook, json_object *changes, GError **error)
{
    return APPLY(input_bool, "enabled", enabled) && APPLY(input_bool, "paused", paused) &&
           APPLY(input_bool, "honorRetryAfter", honor_retry_after) &&
           APPLY_RANGE(input_int, "timeoutSeconds", timeout_seconds, 1, 60) &&
           APPLY_RANGE(input_int, "maxConcurrency", max_concurrency, 1, MOST_CONCURRENCY) &&
           APPLY_RANGE(input_number, "ratePerSecond", rate_per_second, LEAST_RATE, MOST_RATE) &&
           APPLY(input_time, "activeFrom", active_from) &&
           ((webhook->active_from >= 0 && webhook->active_from <= END_OF_YEAR_9999) ||
            refuse_field(error, "activeFrom", "must be in the years 1970 to 9999"));
}

bool webhook_form_apply(struct webhook_form *webhook, json_object *changes, GError **error)
{
    return input_allow(changes, fields, error) && webhook_apply_url(webhook, changes, error) &&
           webhook_apply_signing(webhook, changes, error) &&
           webhook_apply_headers(webhook, changes, error) &&
           webhook_apply_text(webhook, changes, "description", DESCRIPTION_MAX_CHARACTERS,
                              &webhook->description, error) &&
           apply_events(webhook, changes, error) && apply_policy(webhook, changes, error) &&
           apply_delays(webhook, changes, error) && apply_scalars(webhook, changes, error);
}
