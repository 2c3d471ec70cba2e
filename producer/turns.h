/* Shares the producer among accounts. Events wait in a queue for each account, and the accounts
 * take turns of equal cost, so one with a burst, a large fan-out or dear rules slows only itself.
 * Reading goes on past such an account for as long as there is room for its events. No I/O. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What an account may spend in one turn, in microseconds. It pays back any more in later turns. */
#define TURN_COST 250

/* For all events in hand, and for those of them that have started. */
#define TURNS_MOST_BYTES ((size_t)24 * 1024 * 1024)
#define TURNS_STARTED_BYTES ((size_t)8 * 1024 * 1024)

/* Events that wait are unfinished records among finished ones, and a commit can list only so many
 * runs of those (common/kafka/reading/checkpoint.h). */
#define TURNS_MOST_RUNS 1024

/* One event's work. Its owner sets the first four members, and keeps it in place until it ends. */
struct job {
    GList link; /* `data` is the owner */
    const void *partition;
    int64_t offset;
    size_t bytes;

    struct account_queue *queue;
    bool ends_run;
};

struct turns;

struct turns *turns_new(void);
void turns_free(struct turns *turns);

void turns_add(struct turns *turns, const char *account, struct job *job);

/* Whether no more should be added for now. */
bool turns_are_full(const struct turns *turns);

/* The job that takes the next step, or NULL. `starts` says whether that is its first. Follow it
 * with turns_charge(). The job gets another step only after turns_resume(). */
struct job *turns_next(struct turns *turns, bool *starts);
void turns_charge(struct turns *turns, int64_t cost);

/* These three are for a job that has started. */
void turns_grow(struct turns *turns, struct job *job, size_t more_bytes);
void turns_resume(struct turns *turns, struct job *job);
void turns_end(struct turns *turns, struct job *job);

/* Ends the partition's jobs that have not started, and returns their links. */
GQueue turns_withdraw(struct turns *turns, const void *partition);
