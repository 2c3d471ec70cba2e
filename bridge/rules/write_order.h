/* Decides when each event may be handed to Kafka, so that the first arrivals of a key keep their
 * order whatever fails. No I/O.
 *
 * A broker refuses a gap in a client's sequence, but only once it has taken something from that
 * client on the partition. So a key's first write goes alone, and the others follow it freely. The
 * client must give up at its first lasting failure, rather than skip the gap. From then on nothing
 * is sent, until every write has been answered and the rest start again, oldest first. */
#pragma once

#include "common/base/span.h"

/* Its owner sets `key`, and keeps it in place until it is written or withdrawn. */
struct ordered_write {
    struct span key; /* absent for one that need keep no order */
    GList link;
    struct key_line *line;
};

struct write_order {
    void (*send)(void *context, struct ordered_write *write);
    void *context;
    bool is_halted;
    unsigned unanswered;
    GQueue unwritten; /* of writes, oldest first */
    GHashTable *lines;
};

/* `send` must not answer before it returns. */
void write_order_init(struct write_order *order,
                      void (*send)(void *context, struct ordered_write *write), void *context);
void write_order_clear(struct write_order *order);

void write_order_add(struct write_order *order, struct ordered_write *write);

/* The two answers to a write that was sent. One that failed stays, and halts the order. */
void write_order_written(struct write_order *order, struct ordered_write *write);
void write_order_failed(struct write_order *order);

/* These are for an order that is halted, with nothing unanswered. */
void write_order_withdraw(struct write_order *order, struct ordered_write *write);
void write_order_resume(struct write_order *order);
