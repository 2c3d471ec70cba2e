#include "inbox/accept/refusals.h"

#include "common/base/clock.h"
#include "common/base/log.h"

#define QUIET_MS (10 * SECOND_MS)

void refusals_init(struct refusals *refusals, const char *source)
{
    *refusals = (struct refusals){.source = source};
    for (int each = REFUSAL_NONE + 1; each < REFUSAL_COUNT; each++) {
        const struct refusal_kind *kind = &refusal_kinds[each];
        g_autofree char *labels =
            g_strdup_printf("source=\"%s\",reason=\"%s\"", source, kind->reason);
        refusals->counts[each] = metric_counter("hookfleet_inbox_refusals_total",
                                                "Requests that were not taken.", labels);
        if (kind->status == 401 && *source)
            refusals->signature_failures[each] = metric_counter(
                "hookfleet_inbox_signature_failures_total", "Requests answered 401.", labels);
    }
}

void refusals_note(struct refusals *refusals, enum refusal refusal, const char *words)
{
    metric_add(refusals->counts[refusal], 1);
    if (refusals->signature_failures[refusal])
        metric_add(refusals->signature_failures[refusal], 1);
    int64_t now = clock_steady();
    if (now < refusals->quiet_until[refusal])
        return;
    refusals->quiet_until[refusal] = now + QUIET_MS;
    log_warn("%s%sanswering %d: %s", refusals->source, *refusals->source ? ": " : "",
             refusal_kinds[refusal].status, words);
}
