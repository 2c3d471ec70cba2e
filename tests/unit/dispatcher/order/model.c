#include "tests/unit/dispatcher/order/model.h"

static const char numbers[EACH_LINE] = {0, 1, 2, 3, 4, 5};

void model_join(struct model *model, int line, int64_t now)
{
    if (model->lines[line].head == model->lines[line].end++)
        model->lines[line].due_at = now;
}

int model_count(const struct model *model)
{
    int count = 0;
    for (int line = 0; line < LINES; line++)
        count += model->lines[line].end - model->lines[line].head;
    return count;
}

static void store_step(struct model *model, const struct line_step *step, int64_t now)
{
    __typeof__(model->lines[0]) *line = &model->lines[step->line];
    if (line->head == line->end ||
        (line->head != step->delivery.bytes[0] && model->plant != PLANT_STEPS_STORED_TWICE))
        return;
    if (step->wait == STEP_ENDED) {
        line->head++;
        line->attempts = 0;
        line->due_at = now;
    } else if (step->attempts > line->attempts) {
        line->attempts = step->attempts;
        line->due_at = now + step->wait;
    }
}

static bool is_in_hand(const struct line_visit *visit, int line)
{
    for (guint i = 0; i < visit->in_hand->len; i++) {
        if (g_array_index(visit->in_hand, int64_t, i) == line)
            return true;
    }
    return false;
}

/* Hands out what the visit wants, and sums up the rest. */
static struct line_summary read_lines(const struct model *model, struct line_visit *visit,
                                      int64_t now)
{
    struct line_summary summary = {.count = model_count(model), .oldest_at = 1, .due_in = NEVER};
    for (int number = 0; number < LINES; number++) {
        const __typeof__(model->lines[0]) *line = &model->lines[number];
        if (line->head == line->end || (visit && is_in_hand(visit, number)))
            continue;
        struct found_head head = {number, line->attempts, span_of(&numbers[line->head], 1)};
        if (visit && line->due_at <= now && (int)visit->heads->len < visit->wanted)
            g_array_append_val(visit->heads, head);
        else
            summary.due_in = MIN(summary.due_in, line->due_at - now);
    }
    return summary;
}

static bool refuses(const struct model *model, int holder, int64_t round, int64_t now)
{
    if (model->holder == holder)
        return round <= model->holder_round && model->plant != PLANT_LATE_ROUNDS_COUNT;
    return now <= model->leased_until && model->plant != PLANT_NO_LEASE;
}

void model_run(struct model *model, int holder, struct line_round *round, int64_t now)
{
    struct line_summary news = read_lines(model, NULL, now);
    if (round->wanted_news != NEWS_NONE && news.count > 0)
        g_array_append_val(round->news, news);
    if (round->visits->len == 0)
        return;
    struct line_visit *visit = &g_array_index(round->visits, struct line_visit, 0);
    visit->is_refused = refuses(model, holder, round->number, now);
    if (visit->is_refused)
        return;
    for (guint i = 0; i < visit->steps->len; i++)
        store_step(model, &g_array_index(visit->steps, struct line_step, i), now);
    visit->summary = read_lines(model, visit, now);
    bool has_lines = visit->summary.count > 0;
    model->holder = has_lines ? holder : 0;
    model->holder_round = round->number;
    model->leased_until = has_lines && (visit->heads->len || visit->in_hand->len)
                              ? MAX(model->leased_until, now + visit->lease)
                              : 0;
}
