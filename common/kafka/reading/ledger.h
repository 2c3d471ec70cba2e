/* Which of a partition's records are finished, when they finish out of order. No I/O. */
#pragma once

#include "common/kafka/reading/checkpoint.h"
#include "common/kafka/reading/position.h"

/* An unfinished record. Its owner keeps it in place from ledger_open() to ledger_close(). */
struct ledger_entry {
    GList link; /* `data` is NULL once the ledger has let go of it */
    int64_t offset;
};

struct ledger {
    int64_t next; /* to be read; OFFSET_NONE until known */
    int64_t pin;  /* nothing from here on counts as finished; OFFSET_NONE if not set */
    GQueue open;  /* of entries, rising */
    struct checkpoint inherited;
    guint next_run; /* the first inherited run that reading has not passed */
};

/* Takes the checkpoint that the partition's last owner left. */
void ledger_init(struct ledger *ledger, struct checkpoint inherited);
void ledger_clear(struct ledger *ledger);

/* Notes that reading has reached a record. False if it needs no work: it has been read before, or
 * the last owner finished it. After true, call ledger_open() unless it is finished on the spot. */
bool ledger_read(struct ledger *ledger, int64_t offset);

/* Notes that there is no record to read below `offset`. */
void ledger_skip_to(struct ledger *ledger, int64_t offset);

/* How many of the records from the next up to `offset` would have needed work. */
int64_t ledger_unfinished_below(const struct ledger *ledger, int64_t offset);

void ledger_open(struct ledger *ledger, struct ledger_entry *entry, int64_t offset);
void ledger_close(struct ledger *ledger, struct ledger_entry *entry);

/* Forgets all that it knew: every record from `offset` on is to be read again. */
void ledger_restart(struct ledger *ledger, int64_t offset);

/* Call checkpoint_clear() on the result. Its offset is OFFSET_NONE if there is nothing to say. */
struct checkpoint ledger_checkpoint(const struct ledger *ledger);
