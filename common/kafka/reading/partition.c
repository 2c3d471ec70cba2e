#include "common/kafka/reading/partition.h"

#include "common/base/log.h"

#include <inttypes.h>

struct ticket {
    struct ledger_entry entry;
    struct partition *partition;
    unsigned holds;
};

struct partition *partition_new(const char *topic, int number, struct checkpoint inherited,
                                struct landmark landmark)
{
    struct partition *partition = g_rc_box_new0(struct partition);
    partition->topic = g_strdup(topic);
    partition->number = number;
    partition->landmark = landmark;
    partition->uncopied = true;
    ledger_init(&partition->ledger, inherited);
    return partition;
}

struct partition *partition_ref(struct partition *partition)
{
    return g_rc_box_acquire(partition);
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

struct position partition_position(const struct partition *partition)
{
    return (struct position){partition->ledger.next, partition->landmark};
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

struct partition *partition_hold(struct partition *partition)
{
    return partition->tickets++ == 0 ? partition_ref(partition) : partition;
}

void partition_release(struct partition *partition)
{
    if (--partition->tickets == 0)
        partition_unref(partition);
}

bool partition_read(struct partition *partition, int64_t offset, int64_t time)
{
    /* Nothing lies below a partition's first record, so this one needs no word from Kafka. */
    if (offset == 0 && partition->landmark.offset == 0 && time > 0)
        partition->landmark = (struct landmark){1, time};
    partition->last_time = time;
    partition->at_end = false;
    partition->changed = true;
    return ledger_read(&partition->ledger, offset);
}

void partition_set_landmark(struct partition *partition, struct landmark landmark)
{
    if (landmark.offset <= partition->landmark.offset)
        return;
    partition->landmark = landmark;
    partition->changed = true;
}

void partition_move_to(struct partition *partition, struct position position)
{
    partition->changed |= position.offset != partition->ledger.next;
    partition->landmark = position.landmark;
    ledger_restart(&partition->ledger, position.offset);
}

struct partition *partition_cut(const struct partition *partition, int64_t offset)
{
    log_error("%s [%d] was made anew or has lost its end, so it is read again from %" PRId64
              "; records that it held and that had not been read are gone",
              partition->topic, partition->number, offset);
    struct checkpoint checkpoint = ledger_checkpoint(&partition->ledger);
    checkpoint_cut(&checkpoint, offset);
    struct partition *fresh = partition_new(partition->topic, partition->number, checkpoint,
                                            landmark_below(partition->landmark, offset));
    fresh->changed = true;
    return fresh;
}

char *partition_commit(const struct partition *partition, int64_t *offset)
{
    struct checkpoint checkpoint = ledger_checkpoint(&partition->ledger);
    g_autofree char *text = checkpoint_encode(&checkpoint);
    *offset = checkpoint.offset;
    checkpoint_clear(&checkpoint);
    return landmark_append(text, partition->landmark);
}

struct ticket *ticket_new(struct partition *partition, int64_t offset)
{
    struct ticket *ticket = g_new(struct ticket, 1);
    ticket->partition = partition_hold(partition);
    ticket->holds = 1;
    ledger_open(&partition->ledger, &ticket->entry, offset);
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

void ticket_release(void *ticket)
{
    struct ticket *self = ticket;
    if (--self->holds > 0)
        return;
    struct partition *partition = self->partition;
    ledger_close(&partition->ledger, &self->entry);
    partition->changed = true;
    g_free(self);
    partition_release(partition);
}

void ticket_abandon(struct ticket *ticket)
{
    struct partition *partition = ticket->partition;
    g_assert(ticket->holds == 1 && partition->leaving);
    partition->abandoned = g_slist_prepend(partition->abandoned, ticket);
    partition_release(partition);
}
