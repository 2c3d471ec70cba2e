/* Counts and times the deliveries of a search, bucket by bucket. Nothing is counted as deliveries
 * are recorded, so each function reads a bounded number of the newest. */
#pragma once

#include "api/store/history.h"

/* Buckets of equal width, aligned to the epoch. The first and the last end with the range. */
struct timeline {
    int64_t since;
    int64_t until;
    int64_t start; /* of the first bucket, were it whole */
    int64_t width;
    int count;
};

/* The columns of a count. */
enum tally_column {
    TALLY_BUCKET,
    TALLY_STATUS,
    TALLY_COUNT
};

/* Each of these two sets `truncated` if it left older deliveries unread. */
PGresult *tallies_count(struct db *db, const struct search *search, const struct timeline *timeline,
                        bool *truncated, GError **error);

/* Only those that failed or were skipped, and whose event another delivery has delivered. */
PGresult *tallies_count_recovered(struct db *db, const struct search *search,
                                  const struct timeline *timeline, bool *truncated, GError **error);

/* The bucket, then the median, 95th percentile and maximum of the attempts' durations, and the same
 * of the delays to the first attempt. */
PGresult *tallies_time(struct db *db, const struct search *search, const struct timeline *timeline,
                       GError **error);
