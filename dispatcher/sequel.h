/* What is written when a delivery leaves the dispatcher: a result for history, a record that brings
 * it back, or both. Each call takes a hold on the ticket for each thing that it writes. */
#pragma once

#include "common/kafka/stage.h"
#include "dispatcher/deferral.h"
#include "dispatcher/exchange.h"

enum deferral_cause {
    DEFERRED_BUSY,
    DEFERRED_RATE,
    DEFERRED_FAILING,
    DEFERRED_PAUSED,
    DEFERRED_FAULT, /* on our side */
    DEFERRAL_CAUSES,
};

struct sequel;
struct sequel *sequel_new(struct stage *stage, const struct settings *settings);
void sequel_free(struct sequel *sequel);

/* An attempt began at `started_at` and has just ended. */
void sequel_attempted(struct sequel *sequel, delivery_t *delivery, struct ticket *ticket,
                      const struct webhook *webhook, int64_t started_at,
                      const struct response *response);

void sequel_skipped(struct sequel *sequel, const delivery_t *delivery, struct ticket *ticket,
                    Hookfleet__V1__Reason reason);

/* Spends no attempt, but ends a delivery that has been held back too long. */
void sequel_deferred(struct sequel *sequel, delivery_t *delivery, struct ticket *ticket,
                     struct deferral deferral, enum deferral_cause cause);

/* Puts it back on the deliveries topic, for the partition's next owner. */
void sequel_handed_over(struct sequel *sequel, delivery_t *delivery, struct ticket *ticket);
