#include "common/kafka/lag/arrears.h"

#include "common/base/clock.h"

#define PRECISION_MS 100
#define PRECISION_PARTS 50
#define GROWTH 4

/* Ends the search for a record that has no time at all. */
#define MAX_AGE_MS (1000 * DAY_MS)

struct stretch stretch_from(int64_t position, struct stretch partition)
{
    bool is_held = position >= partition.first && position <= partition.end;
    return (struct stretch){is_held ? position : partition.first, partition.end};
}

static bool count_older(const struct arrears_query *query, int64_t age, int64_t *records,
                        GError **error)
{
    g_autofree int64_t *offsets = g_new(int64_t, query->count);
    if (!query->find(query->context, query->due_by - age, offsets, error))
        return false;
    *records = 0;
    for (int i = 0; i < query->count; i++) {
        struct stretch stretch = query->stretches[i];
        int64_t newer = offsets[i] < 0 ? stretch.end : MIN(offsets[i], stretch.end);
        *records += MAX(newer - stretch.first, 0);
    }
    return true;
}

/* Raises `age`, which the oldest record is known to pass. */
static bool search_age(const struct arrears_query *query, int64_t *age, GError **error)
{
    int64_t too_high = MAX_AGE_MS;
    while (too_high - *age > MAX(PRECISION_MS, *age / PRECISION_PARTS)) {
        int64_t guess = MIN(*age * GROWTH, (*age + too_high) / 2);
        int64_t older = 0;
        if (!count_older(query, guess, &older, error))
            return false;
        *(older > 0 ? age : &too_high) = guess;
    }
    return true;
}

bool arrears_measure(const struct arrears_query *query, struct arrears *arrears, GError **error)
{
    *arrears = (struct arrears){0};
    bool is_empty = true;
    for (int i = 0; i < query->count; i++)
        is_empty &= query->stretches[i].first == query->stretches[i].end;
    if (!is_empty && !count_older(query, query->grace, &arrears->records, error))
        return false;
    if (arrears->records == 0)
        return true;
    arrears->age = query->grace;
    return search_age(query, &arrears->age, error);
}
