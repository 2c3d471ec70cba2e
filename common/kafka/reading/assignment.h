/* The partitions that a consumer owns, and whether and from where each is being fetched. An inner
 * part of consumer.h. */
#pragma once

#include "common/kafka/reading/member.h"

struct assignment;

struct assignment *assignment_new(const struct member *member);
void assignment_free(struct assignment *assignment);

/* Of struct partition. */
const GPtrArray *assignment_partitions(const struct assignment *assignment);
struct partition *assignment_find(struct assignment *assignment, const char *topic, int number);

/* Takes the partition, before librdkafka is told to fetch it. */
void assignment_add(struct assignment *assignment, struct partition *partition);

/* Tells the role that the partition is leaving, unless it knows. */
void assignment_start_leaving(struct assignment *assignment, struct partition *partition);

/* Whether no ticket is held of any partition that is leaving. */
bool assignment_leavers_are_settled(struct assignment *assignment);
void assignment_drop_leavers(struct assignment *assignment);

/* Stops or resumes fetching, as the partition's `paused`, `salvaging` and `doubts` now ask. */
void assignment_apply_pause(struct assignment *assignment, struct partition *partition);

/* Has the partition fetched from its ledger's next record. */
void assignment_seek(struct assignment *assignment, struct partition *partition);

/* The partition yields nothing more until position_watch.h has checked it. */
void assignment_doubt(struct assignment *assignment, struct partition *partition);

/* Whether that has ever happened. */
bool assignment_has_doubted(const struct assignment *assignment);

/* To the role, `old` leaves and `fresh` has come. Takes `fresh`. */
void assignment_replace(struct assignment *assignment, struct partition *old,
                        struct partition *fresh);
