/* A partition that a consumer owns, and the tickets of its records. A record counts as finished,
 * and so can be committed, once every hold on its ticket is released: take a hold for each thing
 * that must be durable first. For the loop's thread only. */
#pragma once

#include "common/kafka/reading/ledger.h"

struct partition {
    char *topic;
    int number;
    bool leaving; /* being given up: it yields no more records */
    bool lost;    /* leaving, and too late for a commit */
    bool at_end;  /* every record that it was last known to hold has been read */
    void *data;   /* the role's */

    /* The rest is the consumer's. */
    struct ledger ledger;
    struct landmark landmark;
    int64_t last_time; /* of the last record read */
    unsigned tickets;  /* that are still held, and other holds */
    unsigned doubts;   /* signs, since its last check, that it is not the partition that it was */
    bool changed;      /* since the last commit was sent */
    bool uncopied;     /* changed since its last copy (position_copies.h) was sent */
    bool copying;      /* that copy is on its way */
    int64_t copy_at;   /* the earliest for the next */
    bool paused;       /* by the role */
    bool salvaging;    /* salvage.h fetches it for now */
    bool halted;       /* in librdkafka */
    int seeks_left;    /* tries, until the record that a seek asked for arrives */
    GSList *abandoned; /* tickets */
};

/* Reference counted: tickets keep a partition that was lost alive. */
struct partition *partition_new(const char *topic, int number, struct checkpoint inherited,
                                struct landmark landmark);
struct partition *partition_ref(struct partition *partition);
void partition_unref(struct partition *partition);

/* Just after the last record read, finished or not. */
struct position partition_position(const struct partition *partition);

/* Commits nothing from `offset` on, until the partition is unpinned or rewound. */
void partition_pin(struct partition *partition, int64_t offset);
void partition_unpin(struct partition *partition);

/* Keeps it from being handed on, as a ticket does, for work that came in no record. */
struct partition *partition_hold(struct partition *partition);
void partition_release(struct partition *partition);

/* These are the consumer's. */

/* Notes that reading has reached a record, as ledger_read() does. */
bool partition_read(struct partition *partition, int64_t offset, int64_t time);
void partition_set_landmark(struct partition *partition, struct landmark landmark);

/* For one that has yet to be read: forgets what it inherited. */
void partition_move_to(struct partition *partition, struct position position);

/* Logs that what was read from `offset` on is no longer there, and returns a partition that will
 * read it again. */
struct partition *partition_cut(const struct partition *partition, int64_t offset);

/* The offset and the metadata of its commit. The caller frees the text. */
char *partition_commit(const struct partition *partition, int64_t *offset);

struct ticket;

/* Starts with one hold. */
struct ticket *ticket_new(struct partition *partition, int64_t offset);
struct partition *ticket_partition(const struct ticket *ticket);
struct ticket *ticket_hold(struct ticket *ticket);

/* Takes a `struct ticket`; untyped so that it can be a callback. */
void ticket_release(void *ticket);

/* Releases the only hold and leaves the record to the next owner of a partition that is leaving. */
void ticket_abandon(struct ticket *ticket);
