#include "common/kafka/writing/results.h"

#include "common/kafka/topics.h"
#include "common/kafka/writing/batcher.h"
#include "common/rules/delivery.h"

/* Less than a result lingers, so that history seldom has a delivery's outcome before its body. */
#define BODY_LINGER_MS 14

struct results {
    struct batcher *batcher;
};

struct results *results_new(uv_loop_t *loop, struct writer *writer, const struct settings *settings)
{
    struct results *results = g_new(struct results, 1);
    results->batcher = batcher_new(loop, writer, topic_name(settings, TOPIC_RESULTS));
    return results;
}

void results_free(struct results *results)
{
    batcher_free(results->batcher);
    g_free(results);
}

void results_flush(struct results *results)
{
    batcher_flush_within(results->batcher, 0);
}

void results_add(struct results *results, Hookfleet__V1__Result *result, struct callback written)
{
    results_add_with_body(results, result, NULL, written);
}

void results_add_with_body(struct results *results, Hookfleet__V1__Result *result,
                           Hookfleet__V1__Body *body, struct callback written)
{
    Hookfleet__V1__ResultBatch piece = HOOKFLEET__V1__RESULT_BATCH__INIT;
    piece.n_results = 1;
    piece.results = &result;
    piece.n_bodies = body != NULL;
    piece.bodies = &body;
    result_stow_later_values(result);
    batcher_add(results->batcher, &piece.base, written);
    result_take_later_values(result);
    if (body)
        batcher_flush_within(results->batcher, BODY_LINGER_MS);
}

void results_add_body(struct results *results, Hookfleet__V1__Body *body, struct callback written)
{
    Hookfleet__V1__ResultBatch piece = HOOKFLEET__V1__RESULT_BATCH__INIT;
    piece.n_bodies = 1;
    piece.bodies = &body;
    batcher_add(results->batcher, &piece.base, written);
    batcher_flush_within(results->batcher, BODY_LINGER_MS);
}
