#include "cli/dead/reader.h"

#include "cli/dead/bookmark.h"
#include "cli/servers/waiting.h"
#include "common/base/log.h"
#include "common/kafka/dead.h"
#include "common/kafka/reading/position_copies.h"
#include "common/kafka/reading/survey.h"
#include "common/kafka/topics.h"

#include <inttypes.h>

#define REQUEST_TIMEOUT_MS 10000

struct partition_scan {
    struct bookmark before;
    struct bookmark after;
    struct landmark landmark;
    int64_t end;
    bool finished;
};

struct dead_reader {
    rd_kafka_t *client;
    const struct settings *settings;
    char *group;
    char *topic;
    int64_t wait;
    bool from_start;
    int partition_count;
    struct partition_scan *partitions;
};

static bool check_kafka(const struct dead_reader *reader, rd_kafka_resp_err_t problem,
                        const char *action, GError **error)
{
    bool is_group = problem == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED;
    if (kafka_is_refusal(problem))
        return kafka_fail(problem, "Read", is_group ? reader->group : reader->topic, error);
    return !problem ||
           error_set(error, ERROR_UNAVAILABLE, "cannot %s (%s)", action, rd_kafka_err2str(problem));
}

/* A bookmark from a topic that has since been made anew counts only as far as that holds. */
static bool take_bookmark(struct dead_reader *reader, const rd_kafka_topic_partition_t *commit,
                          const struct surveyed *checked, GError **error)
{
    struct partition_scan *partition = &reader->partitions[commit->partition];
    int64_t start = 0;
    rd_kafka_resp_err_t problem =
        checked->answered
            ? rd_kafka_query_watermark_offsets(reader->client, reader->topic, commit->partition,
                                               &start, &partition->end, REQUEST_TIMEOUT_MS)
            : RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
    if (!check_kafka(reader, problem, "find the end of the dead topic", error))
        return false;
    bool holds = checked->diverges_at == OFFSET_NONE;
    int64_t next = MAX(start, holds ? commit->offset : MIN(commit->offset, checked->diverges_at));
    partition->landmark = holds ? checked->read_to.landmark
                                : landmark_below(checked->read_to.landmark, checked->diverges_at);
    bookmark_clear(&partition->before);
    bookmark_clear(&partition->after);
    bookmark_init(&partition->before, next,
                  span_of(commit->metadata, holds ? commit->metadata_size : 0));
    bookmark_init(&partition->after, next, (struct span){0});
    partition->finished = (reader->from_start ? start : next) >= partition->end;
    return true;
}

static bool read_positions(void *context, GError **error)
{
    struct dead_reader *reader = context;
    g_autoptr(rd_kafka_topic_partition_list_t) list = rd_kafka_topic_partition_list_new(0);
    rd_kafka_topic_partition_list_add_range(list, reader->topic, 0, reader->partition_count - 1);
    rd_kafka_resp_err_t problem = rd_kafka_committed(reader->client, list, REQUEST_TIMEOUT_MS);
    for (int i = 0; !problem && i < list->cnt; i++)
        problem = list->elems[i].err;
    if (!check_kafka(reader, problem, "learn what has been replayed", error) ||
        !position_copies_restore(reader->settings, reader->group, list, error))
        return false;

    g_autoptr(GArray) checked = g_array_new(FALSE, FALSE, sizeof(struct surveyed));
    for (int i = 0; i < list->cnt; i++) {
        const rd_kafka_topic_partition_t *commit = &list->elems[i];
        struct span metadata = span_of(commit->metadata, commit->metadata_size);
        struct surveyed one = {.topic = reader->topic,
                               .partition = commit->partition,
                               .read_to = {commit->offset, landmark_find(metadata)}};
        g_array_append_val(checked, one);
    }
    survey(reader->client, checked);
    for (int i = 0; i < list->cnt; i++) {
        if (!take_bookmark(reader, &list->elems[i], &g_array_index(checked, struct surveyed, i),
                           error))
            return false;
    }
    return true;
}

struct dead_reader *dead_reader_open(const struct settings *settings, bool from_start, int64_t wait,
                                     GError **error)
{
    struct dead_reader *reader = g_new0(struct dead_reader, 1);
    reader->topic = topic_name(settings, TOPIC_DEAD);
    reader->settings = settings;
    reader->group = topic_name(settings, GROUP_REPLAY);
    reader->wait = wait;
    reader->from_start = from_start;

    rd_kafka_conf_t *conf = kafka_configure(settings, RD_KAFKA_CONSUMER,
                                            (const char *[]){"fetch.wait.max.ms", "50", NULL});
    kafka_set(conf, "group.id", reader->group);
    kafka_set(conf, "enable.partition.eof", "true");
    reader->client = kafka_open(RD_KAFKA_CONSUMER, conf, error);
    if (reader->client)
        reader->partition_count = await_topic(reader->client, reader->topic, wait, error);
    reader->partitions = g_new0(struct partition_scan, reader->partition_count);
    if (reader->partition_count > 0 &&
        keep_trying("Kafka", read_positions, reader, clock_steady() + wait, error))
        return reader;
    dead_reader_free(reader);
    return NULL;
}

void dead_reader_free(struct dead_reader *reader)
{
    g_clear_pointer(&reader->client, rd_kafka_destroy);
    for (int i = 0; i < reader->partition_count; i++) {
        bookmark_clear(&reader->partitions[i].before);
        bookmark_clear(&reader->partitions[i].after);
    }
    g_free(reader->partitions);
    g_free(reader->topic);
    g_free(reader->group);
    g_free(reader);
}

const char *dead_record_header(const struct dead_record *record, size_t index, struct span *value)
{
    const char *name = "";
    const void *data = NULL;
    size_t size = 0;
    rd_kafka_header_get_all(record->headers, index, &name, &data, &size);
    *value = span_of(data, size);
    return name;
}

/* The original may have headers of the same names, but ours come last, and once each. */
static void read_headers(struct dead_record *record)
{
    struct span cut_from = {0};
    const struct {
        const char *name;
        struct span *value;
    } ours[] = {
        {DEAD_REASON, &record->reason},
        {DEAD_ORIGIN_TOPIC, &record->origin_topic},
        {DEAD_ORIGIN_PARTITION, &record->origin_partition},
        {DEAD_ORIGIN_OFFSET, &record->origin_offset},
        {DEAD_ORIGIN_TIMESTAMP, &record->origin_timestamp},
        {DEAD_ORIGIN_CLUSTER, &record->origin_cluster},
        {DEAD_BRIDGE_SOURCE, &record->bridge_source},
        {DEAD_CUT_FROM, &cut_from},
    };
    record->own_headers = record->headers ? rd_kafka_header_cnt(record->headers) : 0;
    for (; record->own_headers > 0; record->own_headers--) {
        struct span value;
        const char *name = dead_record_header(record, record->own_headers - 1, &value);
        size_t i = 0;
        while (i < G_N_ELEMENTS(ours) && strcmp(ours[i].name, name) != 0)
            i++;
        if (i == G_N_ELEMENTS(ours) || ours[i].value->data)
            break;
        *ours[i].value = value;
    }
    record->cut = cut_from.data != NULL;
}

static bool visit_record(struct partition_scan *partition, const rd_kafka_message_t *message,
                         dead_visitor visit, void *context, GError **error)
{
    rd_kafka_headers_t *headers = NULL;
    rd_kafka_message_headers(message, &headers);
    struct dead_record record = {
        .partition = message->partition,
        .offset = message->offset,
        .died_at = rd_kafka_message_timestamp(message, NULL),
        .key = span_of(message->key, message->key_len),
        .value = span_of(message->payload, message->len),
        .headers = headers,
        .replayed = bookmark_has(&partition->before, message->offset),
    };
    g_snprintf(record.id, sizeof record.id, "%d:%" PRId64, message->partition, message->offset);
    read_headers(&record);
    if (!visit(context, &record, error))
        return false;
    bookmark_note(&partition->after, message->offset, record.replayed);
    partition->landmark = (struct landmark){MAX(partition->landmark.offset, message->offset + 1),
                                            MAX(partition->landmark.time, record.died_at)};
    return true;
}

bool dead_reader_scan(struct dead_reader *reader, dead_visitor visit, void *context, GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) unread = rd_kafka_topic_partition_list_new(0);
    for (int i = 0; i < reader->partition_count; i++) {
        if (!reader->partitions[i].finished)
            rd_kafka_topic_partition_list_add(unread, reader->topic, i)->offset =
                reader->from_start ? RD_KAFKA_OFFSET_BEGINNING : reader->partitions[i].before.next;
    }
    const char *action = "read the dead topic";
    if (!check_kafka(reader, rd_kafka_assign(reader->client, unread), action, error))
        return false;
    for (int left = unread->cnt; left > 0;) {
        g_autoptr(rd_kafka_message_t) message =
            rd_kafka_consumer_poll(reader->client, (int)CLAMP(reader->wait, SECOND_MS, DAY_MS));
        rd_kafka_resp_err_t problem = message ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT;
        bool at_end = problem == RD_KAFKA_RESP_ERR__PARTITION_EOF;
        if (problem && !at_end)
            return check_kafka(reader, problem, action, error);
        struct partition_scan *partition = &reader->partitions[message->partition];
        if (partition->finished)
            continue;
        if (!at_end && message->offset < partition->end &&
            !visit_record(partition, message, visit, context, error))
            return false;
        partition->finished = at_end || message->offset + 1 >= partition->end;
        left -= partition->finished;
    }
    return true;
}

struct remembering {
    const struct dead_reader *reader;
    rd_kafka_topic_partition_list_t *commits;
};

static void add_commit(const struct dead_reader *reader, int number,
                       rd_kafka_topic_partition_list_t *commits)
{
    const struct partition_scan *partition = &reader->partitions[number];
    bool whole = true;
    g_autofree char *runs = bookmark_metadata(&partition->after, &whole);
    if (!whole)
        log_warn("partition %d has too many gaps to remember: some records that were replayed "
                 "will be listed again",
                 number);
    rd_kafka_topic_partition_t *commit =
        rd_kafka_topic_partition_list_add(commits, reader->topic, number);
    commit->offset = partition->after.next;
    commit->metadata = landmark_append(runs, partition->landmark); /* freed with the list */
    commit->metadata_size = strlen(commit->metadata);
}

static bool commit_bookmarks(void *context, GError **error)
{
    const struct remembering *work = context;
    g_autoptr(rd_kafka_topic_partition_list_t) list =
        rd_kafka_topic_partition_list_copy(work->commits);
    rd_kafka_resp_err_t problem = rd_kafka_commit(work->reader->client, list, 0);
    for (int i = 0; !problem && i < list->cnt; i++)
        problem = list->elems[i].err;
    return check_kafka(work->reader, problem, "note what was replayed", error);
}

static bool copy_bookmarks(const struct remembering *work, struct blocking_writer *writer,
                           GError **error)
{
    g_autofree char *topic = topic_name(work->reader->settings, TOPIC_POSITIONS);
    for (int i = 0; i < work->commits->cnt; i++) {
        const rd_kafka_topic_partition_t *commit = &work->commits->elems[i];
        g_autofree char *key =
            position_copy_key(work->reader->group, commit->topic, commit->partition);
        g_autofree char *value = position_copy_value(commit->offset, commit->metadata);
        if (!blocking_writer_send(writer, topic, span_of_text(key), span_of_text(value), NULL,
                                  error))
            return false;
    }
    return blocking_writer_flush(writer, error);
}

bool dead_reader_remember(struct dead_reader *reader, struct blocking_writer *writer,
                          GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) commits = rd_kafka_topic_partition_list_new(0);
    for (int i = 0; i < reader->partition_count; i++)
        add_commit(reader, i, commits);
    struct remembering work = {reader, commits};
    return keep_trying("Kafka", commit_bookmarks, &work, clock_steady() + reader->wait, error) &&
           copy_bookmarks(&work, writer, error);
}
