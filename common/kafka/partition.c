#include "common/kafka/partition.h"

struct ticket {
    struct ledger_entry entry;
    struct partition *partition;
    unsigned holds;
};

struct partition *partition_new(const char *topic, int number, struct checkpoint inherited)
{
    struct partition *partition = g_rc_box_new0(struct partition);
    partition->topic = g_strdup(topic);
    partition->number = number;
    ledger_init(&partition->ledger, inherited);
    return partition;
}

static void partition_clear(void *box)
{
    struct partition *partition = box;
    ledger_clear(&partition->ledger);
    g_slist_free_full(partition->abandoned, g_free);
    g_free(partition->topic);
}

void partition_unref(struct partition *partition)
{
    g_rc_box_release_full(partition, partition_clear);
}

void partition_pin(struct partition *partition, int64_t offset)
{
    partition->ledger.pin = offset;
    partition->changed = true;
}

void partition_unpin(struct partition *partition)
{
    partition_pin(partition, OFFSET_NONE);
}

struct ticket *ticket_new(struct partition *partition, int64_t offset)
{
    struct ticket *ticket = g_new(struct ticket, 1);
    ticket->partition = partition;
    ticket->holds = 1;
    ledger_open(&partition->ledger, &ticket->entry, offset);
    if (partition->tickets++ == 0)
        ticket->partition = g_rc_box_acquire(partition);
    return ticket;
}

struct partition *ticket_partition(const struct ticket *ticket)
{
    return ticket->partition;
}

struct ticket *ticket_hold(struct ticket *ticket)
{
    ticket->holds++;
    return ticket;
}

static void forget_ticket(struct partition *partition)
{
    if (--partition->tickets == 0)
        partition_unref(partition);
}

void ticket_release(void *ticket)
{
    struct ticket *self = ticket;
    if (--self->holds > 0)
        return;
    struct partition *partition = self->partition;
    ledger_close(&partition->ledger, &self->entry);
    partition->changed = true;
    g_free(self);
    forget_ticket(partition);
}

void ticket_abandon(struct ticket *ticket)
{
    struct partition *partition = ticket->partition;
    g_assert(ticket->holds == 1 && partition->leaving);
    partition->abandoned = g_slist_prepend(partition->abandoned, ticket);
    forget_ticket(partition);
}
