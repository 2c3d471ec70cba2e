#include "dispatcher/lanes/share.h"

#include <string.h>

void usage_add(struct usage *total, const struct usage *part, int sign)
{
    total->active += sign * part->active;
    total->suspect_active += sign * part->suspect_active;
    total->active_bytes += (size_t)sign * part->active_bytes;
    total->suspect_bytes += (size_t)sign * part->suspect_bytes;
    total->waiting_bytes += (size_t)sign * part->waiting_bytes;
    total->waiting_lanes += sign * part->waiting_lanes;
    total->recalled_bytes += (size_t)sign * part->recalled_bytes;
}

uint64_t intake_at(const struct intake *intake, int64_t era)
{
    return intake->bytes >> CLAMP(era - intake->era, 0, 63);
}

void intake_add(struct intake *intake, size_t bytes, int64_t era)
{
    *intake = (struct intake){intake_at(intake, era) + bytes, era};
}

struct share *share_join(GHashTable *table, const char *account)
{
    struct share *share = g_hash_table_lookup(table, account);
    if (!share) {
        size_t size = strlen(account) + 1;
        share = g_malloc0(sizeof *share + size);
        memcpy(share->account, account, size);
        share->table = table;
        for (int line = 0; line < LINES; line++)
            share->turn[line].data = share;
        g_hash_table_insert(table, share->account, share);
    }
    share->members++;
    return share;
}

void share_leave(struct share *share)
{
    if (--share->members > 0)
        return;
    g_hash_table_remove(share->table, share->account);
    g_free(share);
}

void share_enqueue(struct share *share, enum line line, GList *lane, GQueue *accounts)
{
    if (!share->lanes[line].head)
        g_queue_push_tail_link(accounts, &share->turn[line]);
    g_queue_push_tail_link(&share->lanes[line], lane);
}

void share_dequeue(struct share *share, enum line line, GList *lane, GQueue *accounts)
{
    g_queue_unlink(&share->lanes[line], lane);
    if (!share->lanes[line].head)
        g_queue_unlink(accounts, &share->turn[line]);
}

bool share_is_used_up(size_t own, size_t used, size_t pool)
{
    size_t eighth = pool / 8;
    return eighth > 0 && own >= eighth && used >= pool - eighth;
}
