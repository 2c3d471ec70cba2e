#include "common/kafka/reading/reader.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/kafka/reading/salvage.h"
#include "common/process/metrics.h"

#include <inttypes.h>

#define SKIPS_PER_TURN 4096

struct reader {
    const struct member *member;
    struct assignment *assignment;
    struct reader_options options;
    struct metric *lost;
    struct salvage *salvage;
    struct partition *salvaged; /* NULL, or the one that it is fetching */
};

struct reader *reader_new(const struct member *member, struct assignment *assignment,
                          const struct reader_options *options)
{
    g_autofree char *labels = g_strdup_printf("role=\"%s\"", role_name(member->role));
    struct reader *reader = g_new(struct reader, 1);
    *reader = (struct reader){
        .member = member,
        .assignment = assignment,
        .options = *options,
        .salvage = salvage_new(member, options->readable),
        .lost = metric_counter("hookfleet_records_lost_total",
                               "Records that a topic's retention removed before they were read.",
                               labels),
    };
    return reader;
}

void reader_free(struct reader *reader)
{
    salvage_free(reader->salvage);
    g_clear_pointer(&reader->salvaged, partition_unref);
    g_free(reader);
}

/* Deals with reading that has arrived somewhere other than where it left off. False if what is
 * there should be passed over. */
static bool follow_jump(struct reader *reader, struct partition *partition, int64_t offset)
{
    int64_t expected = partition->ledger.next;
    /* A rebalance just after a seek can undo it. */
    if (partition->seeks_left > 0 && offset > expected) {
        int left = partition->seeks_left - 1;
        assignment_seek(reader->assignment, partition);
        partition->seeks_left = left;
        return false;
    }
    int64_t low = 0;
    int64_t high = 0;
    rd_kafka_get_watermark_offsets(reader->member->client, partition->topic, partition->number,
                                   &low, &high);
    if (offset < expected && high < expected) {
        assignment_doubt(reader->assignment, partition);
        return false;
    }
    if (offset > expected && low > expected) {
        int64_t lost = ledger_unfinished_below(&partition->ledger, MIN(low, offset));
        if (lost > 0)
            log_error("%s [%d] dropped %" PRId64 " records before they were read", partition->topic,
                      partition->number, lost);
        metric_add(reader->lost, (double)lost);
    }
    return true;
}

/* Whether a record or an end marker at this offset counts. */
static bool arrive(struct reader *reader, struct partition *partition, int64_t offset)
{
    if (!partition || partition->leaving || partition->doubts > 0 ||
        (offset != partition->ledger.next && !follow_jump(reader, partition, offset)))
        return false;
    partition->seeks_left = 0;
    return true;
}

static void reach_end(struct partition *partition, int64_t offset)
{
    /* Offsets can end with transaction markers, which would look like lag for ever. */
    partition->changed |= offset > partition->ledger.next;
    ledger_skip_to(&partition->ledger, offset);
    partition->at_end = true;
}

/* `batch` is the first offset of a batch that cannot be unpacked. Reading may be within it. */
static bool arrive_at_batch(struct reader *reader, struct partition *partition, int64_t batch)
{
    if (!partition || !arrive(reader, partition, MAX(batch, partition->ledger.next)))
        return false;
    ledger_skip_to(&partition->ledger, batch);
    return true;
}

static void start_salvage(struct reader *reader, struct partition *partition)
{
    reader->salvaged = partition_ref(partition);
    partition->salvaging = true;
    assignment_apply_pause(reader->assignment, partition);
    salvage_start(reader->salvage, partition);
}

static void end_salvage(struct reader *reader)
{
    struct partition *partition = g_steal_pointer(&reader->salvaged);
    salvage_stop(reader->salvage);
    partition->salvaging = false;
    if (!partition->leaving) {
        assignment_apply_pause(reader->assignment, partition);
        assignment_seek(reader->assignment, partition);
    }
    partition_unref(partition);
}

/* Nothing of the partition's next record can be read, so the dead topic gets only its place. */
static void reject_unread(struct reader *reader, struct partition *partition)
{
    int64_t offset = partition->ledger.next;
    if (!partition_read(partition, offset, 0))
        return;
    struct record record = {.ticket = ticket_new(partition, offset),
                            .partition = partition,
                            .offset = offset,
                            .appended_at = clock_now()};
    reader->member->reject(reader->member->stage, &record,
                           "it is too large to decompress, or damaged, so none of it was read");
}

static void on_salvage_notice(struct reader *reader, rd_kafka_event_t *event)
{
    rd_kafka_topic_partition_t *place = rd_kafka_event_topic_partition(event);
    if (place && rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__BAD_COMPRESSION &&
        arrive_at_batch(reader, reader->salvaged, place->offset)) {
        reject_unread(reader, reader->salvaged);
        salvage_start(reader->salvage, reader->salvaged);
    } else {
        end_salvage(reader);
    }
    g_clear_pointer(&place, rd_kafka_topic_partition_destroy);
}

static void on_notice(struct reader *reader, rd_kafka_event_t *event)
{
    rd_kafka_topic_partition_t *place = rd_kafka_event_topic_partition(event);
    struct partition *partition =
        place ? assignment_find(reader->assignment, place->topic, place->partition) : NULL;
    switch (rd_kafka_event_error(event)) {
    case RD_KAFKA_RESP_ERR_NO_ERROR:
        break;
    case RD_KAFKA_RESP_ERR__PARTITION_EOF:
        if (partition && arrive(reader, partition, place->offset))
            reach_end(partition, place->offset);
        break;
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
        if (partition)
            assignment_doubt(reader->assignment, partition);
        break;
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
        /* If another partition is being salvaged, this comes again. */
        if (partition && !reader->salvaged && arrive_at_batch(reader, partition, place->offset))
            start_salvage(reader, partition);
        break;
    default:
        reader->options.on_error(reader->options.context, event);
    }
    g_clear_pointer(&place, rd_kafka_topic_partition_destroy);
}

static bool take_record(struct reader *reader, rd_kafka_event_t *event, struct record *record)
{
    const rd_kafka_message_t *message = rd_kafka_event_message_next(event);
    struct partition *partition =
        assignment_find(reader->assignment, rd_kafka_topic_name(message->rkt), message->partition);
    if (!arrive(reader, partition, message->offset))
        return false;
    int64_t appended_at = rd_kafka_message_timestamp(message, NULL);
    if (landmark_is_broken_by(partition->landmark, message->offset, appended_at)) {
        assignment_doubt(reader->assignment, partition);
        return false;
    }
    if (!partition_read(partition, message->offset, appended_at))
        return false;
    *record = (struct record){
        .ticket = ticket_new(partition, message->offset),
        .partition = partition,
        .offset = message->offset,
        .appended_at = appended_at > 0 ? appended_at : clock_now(),
        .key = span_of(message->key, message->key_len),
        .value = span_of(message->payload, message->len),
        .message = message,
        .storage = event,
    };
    return true;
}

/* Sets `is_empty` if there was no event. */
static bool take_salvaged(struct reader *reader, struct record *record, bool *is_empty)
{
    bool ends_batch = false;
    if (reader->salvaged && reader->salvaged->leaving)
        end_salvage(reader);
    rd_kafka_event_t *event = reader->salvaged ? salvage_poll(reader->salvage, &ends_batch) : NULL;
    *is_empty = !event;
    bool is_record = event && rd_kafka_event_type(event) == RD_KAFKA_EVENT_FETCH;
    bool taken = is_record && take_record(reader, event, record);
    if (event && !is_record)
        on_salvage_notice(reader, event);
    else if (event && ends_batch)
        end_salvage(reader);
    if (event && !taken)
        rd_kafka_event_destroy(event);
    return taken;
}

bool reader_next(struct reader *reader, struct record *record)
{
    for (int skipped = 0; skipped < SKIPS_PER_TURN; skipped++) {
        bool is_empty = true;
        if (take_salvaged(reader, record, &is_empty))
            return true;
        if (!is_empty)
            continue;
        rd_kafka_event_t *event = rd_kafka_queue_poll(reader->member->records, 0);
        if (!event)
            return false;
        if (rd_kafka_event_type(event) != RD_KAFKA_EVENT_FETCH)
            on_notice(reader, event);
        else if (take_record(reader, event, record))
            return true;
        rd_kafka_event_destroy(event);
    }
    bell_ring(reader->options.readable);
    return false;
}
