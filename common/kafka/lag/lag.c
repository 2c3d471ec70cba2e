#include "common/kafka/lag/lag.h"

#include "common/kafka/cluster/admin.h"
#include "common/kafka/cluster/offsets.h"
#include "common/kafka/reading/checkpoint.h"
#include "common/kafka/reading/position.h"
#include "common/kafka/topics.h"
#include "common/rules/retry.h"

/* Commits trail the work, so without this a busy fleet that keeps up would seem to lag. */
#define GRACE_MS SECOND_MS

/* Listing topics is dear on a large cluster. */
#define LIST_EVERY_MS (30 * SECOND_MS)

typedef rd_kafka_topic_partition_list_t list_t;

static const struct {
    const char *group;
    const char *topic; /* NULL for the retry topics */
} readers[LAG_GROUPS] = {
    [LAG_PRODUCER] = {"producer", TOPIC_EVENTS},
    [LAG_DISPATCHER] = {"dispatcher", TOPIC_DELIVERIES},
    [LAG_SCHEDULER] = {"scheduler", NULL},
    [LAG_RECORDER] = {"recorder", TOPIC_RESULTS},
    [LAG_BACKLOG] = {GROUP_BACKLOG, TOPIC_PARKED},
};

struct lag_meter {
    const struct settings *settings;
    rd_kafka_t *onlookers[LAG_GROUPS]; /* each names its group, and never joins it */
    rd_kafka_t *client;                /* one of those, for questions about topics */
    rd_kafka_t *as_consumer;           /* another, which sees no more than the roles do */
    list_t *partitions[LAG_GROUPS];    /* each group's, topic by topic and in order */
    int64_t list_at;
};

/* Where one group stood at `now`, in the order of its partitions. */
struct standing {
    int64_t now;
    struct stretch *unfinished;
    struct stretch *unread;
    struct stretch *blocked;
};

struct topic {
    rd_kafka_t *client;
    const char *name;
    int first; /* its place among the group's partitions */
    int count;
};

struct lag_meter *lag_meter_new(const struct settings *settings, GError **error)
{
    struct lag_meter *meter = g_new0(struct lag_meter, 1);
    meter->settings = settings;
    for (int group = 0; group < LAG_GROUPS; group++) {
        g_autofree char *name = topic_name(settings, readers[group].group);
        rd_kafka_conf_t *conf = kafka_configure(settings, RD_KAFKA_CONSUMER, NULL);
        kafka_set(conf, "group.id", name);
        if (group == 0)
            kafka_set(conf, "isolation.level", "read_uncommitted");
        meter->onlookers[group] = kafka_open(RD_KAFKA_CONSUMER, conf, error);
        if (!meter->onlookers[group]) {
            lag_meter_free(meter);
            return NULL;
        }
    }
    meter->client = meter->onlookers[0];
    meter->as_consumer = meter->onlookers[1];
    return meter;
}

void lag_meter_free(struct lag_meter *meter)
{
    for (int group = 0; group < LAG_GROUPS && meter->onlookers[group]; group++) {
        g_clear_pointer(&meter->partitions[group], rd_kafka_topic_partition_list_destroy);
        rd_kafka_destroy_flags(meter->onlookers[group], RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    }
    g_free(meter);
}

static list_t *partitions_read_by(enum lag_group group, const struct settings *settings,
                                  const struct cluster_state *cluster, GError **error)
{
    g_autofree char *wanted = topic_name(settings, readers[group].topic ?: "retry.*");
    g_autofree char *retry_pattern = topics_retry_pattern(settings);
    g_autoptr(rd_kafka_topic_partition_list_t) list = rd_kafka_topic_partition_list_new(0);
    GHashTableIter each;
    gpointer name = NULL;
    gpointer state = NULL;
    g_hash_table_iter_init(&each, cluster->topics);
    while (g_hash_table_iter_next(&each, &name, &state)) {
        if (readers[group].topic ? strcmp(name, wanted) == 0
                                 : topic_retry_delay(settings, name) > 0 &&
                                       g_regex_match_simple(retry_pattern, name, 0, 0))
            rd_kafka_topic_partition_list_add_range(list, name, 0,
                                                    ((struct topic_state *)state)->partitions - 1);
    }
    if (list->cnt > 0)
        return g_steal_pointer(&list);
    error_report(error, ERROR_UNAVAILABLE,
                 "there is no topic %s, or no right to describe it: run `hookfleet migrate`",
                 wanted);
    return NULL;
}

static bool list_partitions(struct lag_meter *meter, GError **error)
{
    if (clock_steady() < meter->list_at)
        return true;
    g_autoptr(cluster_state) cluster = admin_read_cluster(meter->client, error);
    if (!cluster)
        return false;
    for (int group = 0; group < LAG_GROUPS; group++) {
        g_clear_pointer(&meter->partitions[group], rd_kafka_topic_partition_list_destroy);
        meter->partitions[group] = partitions_read_by(group, meter->settings, cluster, error);
        if (!meter->partitions[group])
            return false;
    }
    meter->list_at = clock_steady() + LIST_EVERY_MS;
    return true;
}

static list_t *offsets_at(rd_kafka_t *client, const list_t *partitions, int64_t instant,
                          GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) list =
        rd_kafka_topic_partition_list_copy(partitions);
    for (int i = 0; i < list->cnt; i++)
        list->elems[i].offset = instant;
    return offsets_find(client, list, error) ? g_steal_pointer(&list) : NULL;
}

/* Answers need not keep the order of the question. */
static const rd_kafka_topic_partition_t *entry_for(const rd_kafka_topic_partition_t *asked,
                                                   list_t *answer)
{
    return rd_kafka_topic_partition_list_find(answer, asked->topic, asked->partition) ?: asked;
}

/* For each commit, the first record that is newer than its landmark. */
static list_t *find_newer(rd_kafka_t *client, const list_t *commits, GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) list = rd_kafka_topic_partition_list_new(0);
    for (int i = 0; i < commits->cnt; i++) {
        const rd_kafka_topic_partition_t *commit = &commits->elems[i];
        struct landmark landmark = landmark_find(span_of(commit->metadata, commit->metadata_size));
        if (landmark.offset > 0)
            rd_kafka_topic_partition_list_add(list, commit->topic, commit->partition)->offset =
                landmark.time + 1;
    }
    return list->cnt == 0 || offsets_find(client, list, error) ? g_steal_pointer(&list) : NULL;
}

/* A commit as its group's next consumer would take it. Call checkpoint_clear() after. */
static struct checkpoint checkpoint_of(const rd_kafka_topic_partition_t *commit,
                                       struct sighting sighting)
{
    struct span metadata = span_of(commit->metadata, commit->metadata_size);
    struct checkpoint checkpoint = checkpoint_decode(commit->offset, metadata);
    int64_t cut = position_diverges_at(
        (struct position){checkpoint.read_to, landmark_find(metadata)}, sighting);
    if (cut != OFFSET_NONE)
        checkpoint_cut(&checkpoint, cut);
    return checkpoint;
}

/* Commits are read before ends, so that none can seem to lie past its end. */
static bool read_standing(const struct lag_meter *meter, enum lag_group group,
                          struct standing *standing, GError **error)
{
    rd_kafka_t *client = meter->client;
    const list_t *partitions = meter->partitions[group];
    standing->now = clock_now();
    g_autoptr(rd_kafka_topic_partition_list_t) commits =
        offsets_committed(meter->onlookers[group], partitions, error);
    g_autoptr(rd_kafka_topic_partition_list_t) starts =
        commits ? offsets_at(client, partitions, RD_KAFKA_OFFSET_BEGINNING, error) : NULL;
    g_autoptr(rd_kafka_topic_partition_list_t) ends =
        starts ? offsets_at(client, partitions, RD_KAFKA_OFFSET_END, error) : NULL;
    g_autoptr(rd_kafka_topic_partition_list_t) newer =
        ends ? find_newer(client, commits, error) : NULL;
    if (!newer)
        return false;
    for (int i = 0; i < partitions->cnt; i++) {
        const rd_kafka_topic_partition_t *asked = &partitions->elems[i];
        struct stretch whole = {entry_for(asked, starts)->offset, entry_for(asked, ends)->offset};
        struct checkpoint checkpoint =
            checkpoint_of(entry_for(asked, commits),
                          (struct sighting){entry_for(asked, newer)->offset, whole.end});
        standing->unfinished[i] = stretch_from(checkpoint.offset, whole);
        standing->unread[i] = stretch_from(checkpoint.read_to, whole);
        checkpoint_clear(&checkpoint);
    }
    return true;
}

static bool find_offsets(void *context, int64_t instant, int64_t *offsets, GError **error)
{
    const struct topic *topic = context;
    g_autoptr(rd_kafka_topic_partition_list_t) list = rd_kafka_topic_partition_list_new(0);
    for (int i = 0; i < topic->count; i++)
        rd_kafka_topic_partition_list_add(list, topic->name, i)->offset = instant;
    if (!offsets_find(topic->client, list, error))
        return false;
    for (int i = 0; i < list->cnt; i++)
        offsets[list->elems[i].partition] = list->elems[i].offset;
    return true;
}

/* An end that is read later can only have moved on, so nothing seems blocked that is not. */
static bool find_blocked(const struct lag_meter *meter, const list_t *partitions,
                         const struct standing *standing, GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) shown =
        offsets_at(meter->as_consumer, partitions, RD_KAFKA_OFFSET_END, error);
    for (int i = 0; shown && i < partitions->cnt; i++) {
        struct stretch unread = standing->unread[i];
        int64_t first = entry_for(&partitions->elems[i], shown)->offset;
        standing->blocked[i] = (struct stretch){CLAMP(first, unread.first, unread.end), unread.end};
    }
    return shown != NULL;
}

static bool measure_work_topic(const struct lag_meter *meter, const list_t *partitions,
                               struct topic *topic, const struct standing *standing,
                               struct group_lag *lag, GError **error)
{
    struct arrears_query query = {standing->unfinished, topic->count, standing->now, GRACE_MS,
                                  find_offsets,         topic};
    struct arrears unfinished;
    if (!arrears_measure(&query, &unfinished, error))
        return false;
    lag->unfinished_age = unfinished.age;
    query.stretches = standing->unread;
    if (unfinished.records > 0 && !arrears_measure(&query, &lag->unread, error))
        return false;
    query.stretches = standing->blocked;
    return lag->unread.records == 0 || (find_blocked(meter, partitions, standing, error) &&
                                        arrears_measure(&query, &lag->blocked, error));
}

static bool measure_retry_topic(struct topic *topic, const struct standing *standing,
                                const struct settings *settings, struct lag_report *report,
                                GError **error)
{
    struct retry_lag lag = {.delay = topic_retry_delay(settings, topic->name)};
    struct arrears_query query = {.stretches = standing->unfinished + topic->first,
                                  .count = topic->count,
                                  .due_by = standing->now - lag.delay,
                                  .grace = GRACE_MS + retry_slack(settings->retry_delays),
                                  .find = find_offsets,
                                  .context = topic};
    if (!arrears_measure(&query, &lag.overdue, error))
        return false;
    for (int i = 0; i < topic->count; i++)
        lag.waiting += query.stretches[i].end - query.stretches[i].first;
    lag.topic = g_strdup(topic->name);
    g_array_append_val(report->retries, lag);

    struct group_lag *scheduler = &report->groups[LAG_SCHEDULER];
    scheduler->unread.records += lag.overdue.records;
    scheduler->unread.age = MAX(scheduler->unread.age, lag.overdue.age);
    scheduler->unfinished_age = scheduler->unread.age;
    return true;
}

static bool measure_group(struct lag_meter *meter, enum lag_group group, struct lag_report *report,
                          GError **error)
{
    const list_t *partitions = meter->partitions[group];
    struct group_lag *lag = &report->groups[group];
    lag->name = topic_name(meter->settings, readers[group].group);
    struct standing standing = {.unfinished = g_new0(struct stretch, partitions->cnt),
                                .unread = g_new0(struct stretch, partitions->cnt),
                                .blocked = g_new0(struct stretch, partitions->cnt)};
    bool measured = read_standing(meter, group, &standing, error);

    for (int end = partitions->cnt; measured && end > 0;) {
        const rd_kafka_topic_partition_t *last = &partitions->elems[end - 1];
        int count = last->partition + 1;
        end -= count;
        struct topic topic = {meter->client, last->topic, end, count};
        measured = readers[group].topic
                       ? measure_work_topic(meter, partitions, &topic, &standing, lag, error)
                       : measure_retry_topic(&topic, &standing, meter->settings, report, error);
    }
    g_free(standing.unfinished);
    g_free(standing.unread);
    g_free(standing.blocked);
    if (!measured)
        g_prefix_error(error, "%s: ", lag->name);
    return measured;
}

static void arrears_add(struct arrears *sum, struct arrears part)
{
    sum->records += part.records;
    sum->age = MAX(sum->age, part.age);
}

static bool measure_other_topic(struct lag_meter *meter, const char *name, int count,
                                struct group_lag *sum, GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) partitions = rd_kafka_topic_partition_list_new(0);
    rd_kafka_topic_partition_list_add_range(partitions, name, 0, count - 1);
    meter->partitions[0] = partitions;
    struct stretch *stretches = g_new0(struct stretch, 3 * count);
    struct standing standing = {0, stretches, stretches + count, stretches + 2 * count};
    struct topic topic = {meter->client, name, 0, count};
    struct group_lag lag = {0};
    bool measured = read_standing(meter, 0, &standing, error) &&
                    measure_work_topic(meter, partitions, &topic, &standing, &lag, error);
    g_free(stretches);
    arrears_add(&sum->unread, lag.unread);
    arrears_add(&sum->blocked, lag.blocked);
    sum->unfinished_age = MAX(sum->unfinished_age, lag.unfinished_age);
    return measured;
}

bool lag_measure_other(rd_kafka_t *onlooker, rd_kafka_t *as_consumer, const list_t *partitions,
                       struct group_lag *lag, GError **error)
{
    struct lag_meter meter = {
        .onlookers = {onlooker}, .client = onlooker, .as_consumer = as_consumer};
    for (int end = partitions->cnt; end > 0; end -= partitions->elems[end - 1].partition + 1) {
        const rd_kafka_topic_partition_t *last = &partitions->elems[end - 1];
        if (!measure_other_topic(&meter, last->topic, last->partition + 1, lag, error))
            return false;
    }
    return true;
}

static int retry_compare(const void *left, const void *right)
{
    const struct retry_lag *a = left;
    const struct retry_lag *b = right;
    return a->delay == b->delay ? strcmp(a->topic, b->topic) : a->delay < b->delay ? -1 : 1;
}

struct lag_report *lag_measure(struct lag_meter *meter, GError **error)
{
    for (int group = 0; group < LAG_GROUPS; group++)
        rd_kafka_poll(meter->onlookers[group], 0); /* or error events would pile up */
    g_autoptr(lag_report) report = g_new0(struct lag_report, 1);
    report->retries = g_array_new(FALSE, FALSE, sizeof(struct retry_lag));
    bool measured = list_partitions(meter, error);
    for (int group = 0; measured && group < LAG_GROUPS; group++)
        measured = measure_group(meter, group, report, error);
    if (!measured) {
        meter->list_at = 0; /* a topic may have gone */
        return NULL;
    }
    g_array_sort(report->retries, retry_compare);
    return g_steal_pointer(&report);
}

void lag_count_members(struct lag_meter *meter, struct lag_report *report)
{
    int members = 0;
    for (struct group_lag *lag = report->groups; lag < report->groups + LAG_GROUPS; lag++) {
        /* A broker that is silent about one group is not waited for again. */
        members = members < 0 ? members : offsets_count_members(meter->client, lag->name);
        lag->members = members;
    }
}

void lag_report_free(struct lag_report *report)
{
    for (int group = 0; group < LAG_GROUPS; group++)
        g_free(report->groups[group].name);
    for (guint i = 0; i < report->retries->len; i++)
        g_free(g_array_index(report->retries, struct retry_lag, i).topic);
    g_array_unref(report->retries);
    g_free(report);
}
