#include "common/kafka/cluster/topic_watch.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/kafka/cluster/topic_rules.h"

#include <stdatomic.h>

#define NEED "Kafka's topics"
#define PERIOD_MS (30 * SECOND_MS)
#define IN_TROUBLE_PERIOD_MS 500

struct watched {
    char *name;
    bool may_be_missing;
    atomic_int partitions;
    bool config_is_hidden; /* asking again would fill the brokers' log with refusals */
};

struct topic_watch {
    struct role *role;
    const struct settings *settings;
    const char *awaited;
    rd_kafka_t *client; /* NULL between looks while all is well, since an idle one costs CPU */
    GThread *thread;

    GMutex lock; /* over the rest */
    GCond changed;
    GPtrArray *topics; /* only grows */
    guint looked_at;   /* this many of them */
    bool stopping;
};

static void add_fault(GString *faults, const char *topic, const char *text)
{
    g_string_append_printf(faults, "%s%s%s%s", faults->len ? "; " : "", topic ?: "",
                           topic ? ": " : "", text);
}

static bool judge_config(struct topic_watch *watch, struct watched *topic, GString *faults,
                         GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GHashTable) config = admin_read_config(watch->client, topic->name, &problem);
    if (problem && !error_is(problem, ERROR_UNAVAILABLE)) {
        topic->config_is_hidden = true;
        log_warn_sparingly(
            "cannot tell whether %s is fit, so run `hookfleet topics --check`: %s", topic->name,
            error_is(problem, ERROR_FORBIDDEN) ? "no right to DescribeConfigs" : problem->message);
        return true;
    }
    if (!config) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    g_autoptr(GPtrArray) findings = topic_findings_new();
    topic_compare_config(watch->settings, topic->name, config, findings);
    for (guint i = 0; i < findings->len; i++) {
        const struct topic_finding *finding = findings->pdata[i];
        if (finding->is_fault)
            add_fault(faults, topic->name, finding->text);
    }
    return true;
}

/* False if Kafka did not say. */
static bool judge(struct topic_watch *watch, struct watched *topic, GString *faults, GError **error)
{
    g_autoptr(GError) problem = NULL;
    int partitions = admin_count_partitions(watch->client, topic->name, &problem);
    if (error_is(problem, ERROR_FORBIDDEN)) {
        add_fault(faults, NULL, problem->message);
    } else if (problem) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    } else if (partitions > 0) {
        topic->partitions = partitions;
        return topic->config_is_hidden || judge_config(watch, topic, faults, error);
    } else if (topic->may_be_missing) {
        log_warn_sparingly("%s does not exist: run `hookfleet migrate`", topic->name);
    } else {
        add_fault(faults, topic->name, "it does not exist: run `hookfleet migrate`");
    }
    return true;
}

/* NULL after the last, or when it is time to stop. */
static struct watched *topic_at(struct topic_watch *watch, guint index)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    return index < watch->topics->len && !watch->stopping ? watch->topics->pdata[index] : NULL;
}

/* Returns whether all is well. Sets `count` to the number of topics, if Kafka answered for all. */
static bool look(struct topic_watch *watch, guint *count)
{
    rd_kafka_poll(watch->client, 0); /* or error events would pile up */
    g_autoptr(GString) faults = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    guint index = 0;
    for (struct watched *topic; (topic = topic_at(watch, index)); index++) {
        if (judge(watch, topic, faults, &error))
            continue;
        if (*count == 0)
            role_lacks(watch->role, watch->awaited, error->message);
        return false;
    }
    if (*count == 0)
        role_has(watch->role, watch->awaited);
    if (faults->len > 0)
        role_lacks(watch->role, NEED, faults->str);
    else
        role_has(watch->role, NEED);
    *count = index;
    return faults->len == 0;
}

static gint64 after(int64_t duration)
{
    return g_get_monotonic_time() + duration * G_TIME_SPAN_MILLISECOND;
}

static void publish(struct topic_watch *watch, guint looked_at)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    watch->looked_at = looked_at;
    g_cond_broadcast(&watch->changed);
}

/* Sleeps until the next look is due or a topic is added. False to stop. */
static bool rest(struct topic_watch *watch, guint looked_at, bool is_well)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    gint64 until = after(is_well ? PERIOD_MS : IN_TROUBLE_PERIOD_MS);
    while (!watch->stopping && (!is_well || looked_at == watch->topics->len) &&
           g_cond_wait_until(&watch->changed, &watch->lock, until))
        continue;
    return !watch->stopping;
}

static void *keep_looking(void *context)
{
    struct topic_watch *watch = context;
    log_set_role(role_name(watch->role));
    guint looked_at = 0;
    for (bool is_well = true; rest(watch, looked_at, is_well);) {
        if (!watch->client)
            watch->client = admin_open(watch->settings, NULL);
        is_well = watch->client && look(watch, &looked_at);
        publish(watch, looked_at);
        if (is_well && !topic_at(watch, looked_at))
            g_clear_pointer(&watch->client, rd_kafka_destroy);
    }
    return NULL;
}

static void watched_free(void *watched)
{
    g_free(((struct watched *)watched)->name);
    g_free(watched);
}

struct topic_watch *topic_watch_start(struct role *role, const struct settings *settings,
                                      const char *awaited, GError **error)
{
    rd_kafka_t *client = admin_open(settings, error);
    if (!client)
        return NULL;
    struct topic_watch *watch = g_new(struct topic_watch, 1);
    *watch = (struct topic_watch){.role = role,
                                  .settings = settings,
                                  .awaited = awaited,
                                  .client = client,
                                  .topics = g_ptr_array_new_with_free_func(watched_free)};
    g_mutex_init(&watch->lock);
    g_cond_init(&watch->changed);
    watch->thread = g_thread_new("topics", keep_looking, watch);
    return watch;
}

void topic_watch_stop(struct topic_watch *watch)
{
    if (!watch)
        return;
    g_mutex_lock(&watch->lock);
    watch->stopping = true;
    g_cond_broadcast(&watch->changed);
    g_mutex_unlock(&watch->lock);
    g_thread_join(watch->thread);
    g_clear_pointer(&watch->client, rd_kafka_destroy);
    g_ptr_array_unref(watch->topics);
    g_cond_clear(&watch->changed);
    g_mutex_clear(&watch->lock);
    g_free(watch);
}

/* Call it with the lock held. */
static const struct watched *find(const struct topic_watch *watch, const char *topic)
{
    for (guint i = 0; i < watch->topics->len; i++) {
        if (strcmp(((struct watched *)watch->topics->pdata[i])->name, topic) == 0)
            return watch->topics->pdata[i];
    }
    return NULL;
}

void topic_watch_add(struct topic_watch *watch, const char *topic, bool may_be_missing)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    if (find(watch, topic))
        return;
    struct watched *watched = g_new(struct watched, 1);
    *watched = (struct watched){.name = g_strdup(topic), .may_be_missing = may_be_missing};
    g_ptr_array_add(watch->topics, watched);
    g_cond_broadcast(&watch->changed);
}

int topic_watch_partitions(struct topic_watch *watch, const char *topic)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    const struct watched *watched = find(watch, topic);
    return watched ? watched->partitions : 0;
}

bool topic_watch_has_looked(struct topic_watch *watch, int64_t wait)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    gint64 until = after(wait);
    while (watch->looked_at < watch->topics->len && wait > 0 &&
           g_cond_wait_until(&watch->changed, &watch->lock, until))
        continue;
    return watch->looked_at == watch->topics->len;
}
