#include "recorder/progress.h"

#include "common/base/clock.h"
#include "common/db/array.h"

#define IN_TRANSIT_MS 500 /* how long a record may take to reach us */

/* A partition that has gone would hold history back for ever, and one that has no row would not
 * hold it back at all. */
static const char match_topic_sql[] =
    "WITH gone AS (DELETE FROM hookfleet.history_progress WHERE results_partition >= $1)"
    "INSERT INTO hookfleet.history_progress SELECT number, 'epoch'"
    " FROM generate_series(0, $1 - 1) number WHERE NOT EXISTS"
    " (SELECT FROM hookfleet.history_progress WHERE results_partition = number)"
    " ON CONFLICT DO NOTHING";

/* It goes by the database's clock, as its readers do, and no wrong time outlives the next note. */
static const char note_sql[] =
    "INSERT INTO hookfleet.history_progress (results_partition, as_of)"
    " SELECT number, least(now(), (SELECT min(appended_at) FROM hookfleet.announcements),"
    " greatest(appended_at,"
    "  CASE WHEN at_end = 1 THEN now() - $4::int8 * interval '1 ms' END))"
    " FROM unnest($1::int8[], $2::timestamptz[], $3::int8[]) AS note (number, appended_at, at_end)"
    " ON CONFLICT (results_partition) DO UPDATE SET as_of = excluded.as_of";

/* 0 if the cargo has no record of that partition. */
static int64_t last_appended_at(const struct cargo *cargo, const struct partition *partition)
{
    for (guint i = cargo->record_count; i-- > 0;) {
        if (cargo->records[i].partition == partition)
            return cargo->records[i].appended_at;
    }
    return 0;
}

bool progress_write(struct db *db, const struct cargo *cargo, int partitions, GError **error)
{
    struct db_array numbers;
    struct db_array times;
    struct db_array ends;
    db_array_init(&numbers, DB_INT8);
    db_array_init(&times, DB_TIMESTAMPTZ);
    db_array_init(&ends, DB_INT8);
    for (guint i = 0; i < cargo->stride_count; i++) {
        const struct stride *stride = &cargo->strides[i];
        int64_t appended_at = last_appended_at(cargo, stride->partition);
        if (!appended_at && !stride->is_at_end)
            continue;
        db_array_add_int(&numbers, stride->partition->number);
        db_array_add_time(&times, appended_at);
        db_array_add_int(&ends, stride->is_at_end);
    }
    bool written =
        numbers.count == 0 ||
        ((partitions == 0 || db_execute(db, error, match_topic_sql, db_int(partitions))) &&
         db_execute(db, error, note_sql, db_array_param(&numbers), db_array_param(&times),
                    db_array_param(&ends),
                    db_int(clock_steady() - cargo->read_at + IN_TRANSIT_MS)));
    db_array_clear(&numbers);
    db_array_clear(&times);
    db_array_clear(&ends);
    return written;
}
