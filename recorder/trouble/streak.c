#include "recorder/trouble/streak.h"

#include "common/rules/names.h"
#include "common/rules/notice.h"

#define GONE 410

/* The newest first, so that a streak can end at the first success that it meets. */
static int attempt_compare(const void *left, const void *right)
{
    const result_t *a = *(result_t *const *)left;
    const result_t *b = *(result_t *const *)right;
    int order = memcmp(a->webhook_id.data, b->webhook_id.data, sizeof(struct uuid));
    if (order || a->attempt->started_at == b->attempt->started_at)
        return order ? order : (int)b->status - (int)a->status;
    return a->attempt->started_at > b->attempt->started_at ? -1 : 1;
}

static void add_older(struct streak *streak, const result_t *result)
{
    const Hookfleet__V1__Attempt *attempt = result->attempt;
    int64_t at = attempt->started_at;
    if (result->status == STATUS(DELIVERED)) {
        streak->succeeded_at = MAX(streak->succeeded_at, at);
        return;
    }
    if (!streak->failed_at) {
        streak->failed_at = at;
        streak->http_status = (int)attempt->http_status;
        streak->error = attempt_error_name(attempt->error);
        streak->error_detail = *attempt->error_detail ? attempt->error_detail : NULL;
    }
    if (!streak->succeeded_at) {
        streak->failing_since = at;
        streak->failures++;
    }
    if (attempt->http_status == GONE)
        streak->gone_at = MAX(streak->gone_at, at);
    if (result->reason == REASON(EXHAUSTED)) {
        streak->exhausted_at = MAX(streak->exhausted_at, at);
        streak->exhausted_since = at;
        streak->exhausted++;
    }
}

GArray *streaks_of(const GPtrArray *results)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_new();
    for (guint i = 0; i < results->len; i++) {
        result_t *result = results->pdata[i];
        if (result->attempt && !notice_is(result->event_id, result->event_type))
            g_ptr_array_add(tried, result);
    }
    g_ptr_array_sort(tried, attempt_compare);

    GArray *streaks = g_array_new(FALSE, TRUE, sizeof(struct streak));
    struct streak *streak = NULL;
    for (guint i = 0; i < tried->len; i++) {
        const result_t *result = tried->pdata[i];
        if (!streak ||
            memcmp(&streak->webhook, result->webhook_id.data, sizeof(struct uuid)) != 0) {
            g_array_set_size(streaks, streaks->len + 1);
            streak = &g_array_index(streaks, struct streak, streaks->len - 1);
            memcpy(&streak->webhook, result->webhook_id.data, sizeof(struct uuid));
        }
        add_older(streak, result);
    }
    return streaks;
}
