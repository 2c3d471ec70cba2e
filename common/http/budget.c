#include "common/http/budget.h"

static void set(struct budget *budget, struct holding *holding, size_t bytes, bool awaits_client)
{
    if (holding->can_give_way)
        g_queue_unlink(&budget->waiting, &holding->link);
    budget->held += bytes - holding->bytes;
    holding->bytes = bytes;
    holding->can_give_way = awaits_client && bytes > BUDGET_STEP;
    if (holding->can_give_way)
        g_queue_push_tail_link(&budget->waiting, &holding->link);
}

void budget_hold_upload(struct budget *budget, struct holding *holding, size_t bytes, int64_t now)
{
    if (bytes / BUDGET_STEP != holding->bytes / BUDGET_STEP)
        holding->moved_at = now;
    set(budget, holding, bytes, true);
}

void budget_hold_answer(struct budget *budget, struct holding *holding, size_t bytes, int64_t now)
{
    holding->moved_at = now;
    set(budget, holding, bytes, true);
}

void budget_hold(struct budget *budget, struct holding *holding, size_t bytes)
{
    set(budget, holding, bytes, false);
}

void *budget_find_costliest(const struct budget *budget, const struct holding *spared, int64_t now)
{
    if (budget->held <= budget->limit)
        return NULL;
    void *costliest = NULL;
    uint64_t highest = 0;
    for (const GList *link = budget->waiting.head; link; link = link->next) {
        const struct holding *holding = (const struct holding *)link;
        uint64_t cost = holding->bytes * (uint64_t)(now - holding->moved_at + 1);
        if (holding != spared && cost > highest) {
            costliest = link->data;
            highest = cost;
        }
    }
    return costliest;
}

size_t budget_room(const struct budget *budget)
{
    size_t held = budget->held;
    return held < budget->limit ? budget->limit - held : 0;
}
