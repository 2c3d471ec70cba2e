#include "dispatcher/order/line_round.h"

static void visit_clear(void *element)
{
    struct line_visit *visit = element;
    g_free(visit->detail);
    g_array_unref(visit->steps);
    g_array_unref(visit->in_hand);
    g_array_unref(visit->heads);
}

void line_round_init(struct line_round *round)
{
    *round = (struct line_round){.news = g_array_new(FALSE, FALSE, sizeof(struct line_summary)),
                                 .visits = g_array_new(FALSE, FALSE, sizeof(struct line_visit))};
    g_array_set_clear_func(round->visits, visit_clear);
}

void line_round_clear(struct line_round *round)
{
    g_clear_pointer(&round->news, g_array_unref);
    g_clear_pointer(&round->visits, g_array_unref);
}

struct line_visit *line_round_add_visit(struct line_round *round, const struct uuid *webhook)
{
    struct line_visit visit = {.webhook = *webhook,
                               .steps = g_array_new(FALSE, FALSE, sizeof(struct line_step)),
                               .in_hand = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                               .heads = g_array_new(FALSE, FALSE, sizeof(struct found_head))};
    g_array_append_val(round->visits, visit);
    return &g_array_index(round->visits, struct line_visit, round->visits->len - 1);
}
