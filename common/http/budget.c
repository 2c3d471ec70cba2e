#include "common/http/budget.h"

struct budget_owner {
    size_t bytes; /* held and reserved */
    guint holdings;
    char name[];
};

static size_t owners_bytes(const struct holding *holding)
{
    return holding->owner ? holding->owner->bytes : holding->bytes + holding->reserved;
}

void budget_set_owner(struct budget *budget, struct holding *holding, const char *name)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&budget->lock);
    if (!budget->owners)
        budget->owners = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    struct budget_owner *owner = g_hash_table_lookup(budget->owners, name);
    if (!owner) {
        owner = g_malloc0(sizeof *owner + strlen(name) + 1);
        g_stpcpy(owner->name, name);
        g_hash_table_insert(budget->owners, owner->name, owner);
    }
    owner->holdings++;
    owner->bytes += holding->bytes + holding->reserved;
    holding->owner = owner;
}

size_t budget_reserve(struct budget *budget, struct holding *holding, size_t least, size_t most)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&budget->lock);
    size_t taken = budget->held + budget->reserved + owners_bytes(holding);
    size_t share = (budget->limit - MIN(taken, budget->limit)) / 2;
    size_t bytes = CLAMP(share, least, most);
    holding->reserved += bytes;
    budget->reserved += bytes;
    if (holding->owner)
        holding->owner->bytes += bytes;
    return bytes;
}

static void set(struct budget *budget, struct holding *holding, size_t bytes, bool awaits_client)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&budget->lock);
    if (holding->can_give_way)
        g_queue_unlink(&budget->waiting, &holding->link);
    if (holding->owner)
        holding->owner->bytes += bytes - holding->bytes - holding->reserved;
    budget->reserved -= holding->reserved;
    holding->reserved = 0;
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

void budget_release(struct budget *budget, struct holding *holding)
{
    budget_hold(budget, holding, 0);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&budget->lock);
    struct budget_owner *owner = g_steal_pointer(&holding->owner);
    if (!owner || --owner->holdings > 0)
        return;
    g_hash_table_remove(budget->owners, owner->name);
    if (g_hash_table_size(budget->owners) == 0)
        g_clear_pointer(&budget->owners, g_hash_table_unref);
}

void *budget_find_costliest(struct budget *budget, const struct holding *spared, int64_t now)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&budget->lock);
    if (budget->held <= budget->limit)
        return NULL;
    void *costliest = NULL;
    uint64_t highest = 0;
    for (const GList *link = budget->waiting.head; link; link = link->next) {
        const struct holding *holding = (const struct holding *)link;
        uint64_t cost = owners_bytes(holding) * (uint64_t)(now - holding->moved_at + 1);
        if (holding != spared && cost > highest) {
            costliest = link->data;
            highest = cost;
        }
    }
    return costliest;
}
