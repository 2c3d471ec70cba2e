#include "common/kafka/reading/survey.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/kafka/cluster/offsets.h"

#define NOT_ASKED INT64_MIN

struct surveyed partition_to_survey(const struct partition *partition)
{
    const struct ledger *ledger = &partition->ledger;
    /* A commit made by hand, or by the first release, has no landmark. Any time will do for one. */
    bool needs_one = partition->landmark.offset == 0 && partition->last_time == 0;
    return (struct surveyed){
        .topic = partition->topic,
        .partition = partition->number,
        .read_to = {MAX(ledger->next, ledger->inherited.mark), partition->landmark},
        .last_time = needs_one ? clock_now() : partition->last_time,
    };
}

static int64_t after_last_time(const struct surveyed *one)
{
    bool can_move = one->last_time > 0 && one->read_to.offset > one->read_to.landmark.offset;
    return can_move ? one->last_time + 1 : NOT_ASKED;
}

static int64_t after_landmark(const struct surveyed *one)
{
    return one->read_to.landmark.offset > 0 ? one->read_to.landmark.time + 1 : NOT_ASKED;
}

static int64_t the_end(const struct surveyed *one G_GNUC_UNUSED)
{
    return RD_KAFKA_OFFSET_END;
}

static rd_kafka_topic_partition_list_t *ask(rd_kafka_t *client, const GArray *partitions,
                                            int64_t (*instant_of)(const struct surveyed *),
                                            GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) list = rd_kafka_topic_partition_list_new(0);
    for (guint i = 0; i < partitions->len; i++) {
        const struct surveyed *one = &g_array_index(partitions, struct surveyed, i);
        if (instant_of(one) != NOT_ASKED)
            rd_kafka_topic_partition_list_add(list, one->topic, one->partition)->offset =
                instant_of(one);
    }
    return list->cnt == 0 || offsets_find_each(client, list, error) ? g_steal_pointer(&list) : NULL;
}

static int64_t answer_for(struct surveyed *one, rd_kafka_topic_partition_list_t *answers)
{
    const rd_kafka_topic_partition_t *entry =
        rd_kafka_topic_partition_list_find(answers, one->topic, one->partition);
    one->answered &= !entry || !entry->err;
    return entry ? entry->offset : OFFSET_NONE;
}

/* Times need not rise with offsets, so the landmark goes only as far as Kafka says it holds. */
static void move_landmark(struct surveyed *one, int64_t first_newer)
{
    int64_t offset = first_newer < 0 ? one->read_to.offset : MIN(first_newer, one->read_to.offset);
    if (offset > one->read_to.landmark.offset)
        one->read_to.landmark = (struct landmark){offset, one->last_time};
}

/* The old landmark is asked about after the new one. If it still holds, the new one was taken from
 * the same partition. */
void survey(rd_kafka_t *client, GArray *partitions)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(rd_kafka_topic_partition_list_t) next =
        ask(client, partitions, after_last_time, &error);
    g_autoptr(rd_kafka_topic_partition_list_t) ends =
        next ? ask(client, partitions, the_end, &error) : NULL;
    g_autoptr(rd_kafka_topic_partition_list_t) newer =
        ends ? ask(client, partitions, after_landmark, &error) : NULL;
    if (!newer) {
        log_debug("cannot check positions: %s", error->message);
        return;
    }
    for (guint i = 0; i < partitions->len; i++) {
        struct surveyed *one = &g_array_index(partitions, struct surveyed, i);
        one->answered = true;
        int64_t after_last = answer_for(one, next);
        int64_t end = answer_for(one, ends);
        struct sighting sighting = {answer_for(one, newer), end};
        one->answered &= end >= 0;
        if (!one->answered)
            continue;
        one->diverges_at = position_diverges_at(one->read_to, sighting);
        if (one->diverges_at == OFFSET_NONE && after_last_time(one) != NOT_ASKED)
            move_landmark(one, after_last);
    }
}
