#include "dispatcher/backlog/round.h"

static void cause_update_clear(void *update)
{
    g_free(((struct cause_update *)update)->detail);
}

void round_init(struct round *round)
{
    *round = (struct round){
        .requests = g_array_new(FALSE, FALSE, sizeof(struct page_request)),
        .in_hand = g_array_new(FALSE, FALSE, sizeof(int64_t)),
        .finished = g_array_new(FALSE, FALSE, sizeof(struct row_key)),
        .causes = g_array_new(FALSE, FALSE, sizeof(struct cause_update)),
        .rows = g_array_new(FALSE, FALSE, sizeof(struct found_row)),
        .summaries = g_array_new(FALSE, FALSE, sizeof(struct backlog_summary)),
    };
    g_array_set_clear_func(round->causes, cause_update_clear);
}

void round_clear(struct round *round)
{
    GArray **arrays[] = {&round->requests, &round->in_hand, &round->finished,
                         &round->causes,   &round->rows,    &round->summaries};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_clear_pointer(arrays[i], g_array_unref);
}
