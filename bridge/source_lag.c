#include "bridge/source_lag.h"

#include "bridge/source_cluster.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/process/metrics.h"
#include "common/process/process.h"

/* The first measurement waits for the sources' first commits. */
#define FIRST_MS (3 * SECOND_MS)
#define PERIOD_MS (10 * SECOND_MS)

struct source_lag {
    const struct bridge_config *config;
    const struct settings *settings;
    const char *role;
    GThread *thread;
};

static void measure(struct source_cluster *cluster)
{
    g_autofree char *labels = g_strdup_printf("source=\"%s\"", cluster->source->name);
    g_autoptr(GError) error = NULL;
    struct group_lag lag;
    bool is_measured = source_cluster_lag(cluster, &lag, &error);
    struct metric *records = metric_gauge("hookfleet_bridge_unread_records",
                                          "Records that a source has yet to read.", labels);
    struct metric *seconds =
        metric_gauge("hookfleet_bridge_lag_seconds",
                     "Age of a source's oldest record that is not yet an event.", labels);
    if (is_measured) {
        metric_set(records, (double)lag.unread.records);
        metric_set(seconds, (double)lag.unfinished_age / SECOND_MS);
        return;
    }
    metric_withdraw(records);
    metric_withdraw(seconds);
    log_warn("cannot measure the lag of source %s: %s", cluster->source->name, error->message);
}

static void *keep_measuring(void *context)
{
    const struct source_lag *lag = context;
    log_set_role(lag->role);
    g_autoptr(GPtrArray) clusters =
        g_ptr_array_new_with_free_func((GDestroyNotify)source_cluster_free);
    /* One that cannot be opened has failed the role already. */
    for (size_t i = 0; i < lag->config->source_count; i++)
        g_ptr_array_add(clusters,
                        source_cluster_open(&lag->config->sources[i], lag->settings, NULL));
    for (int64_t rest = FIRST_MS; process_sleep(rest); rest = PERIOD_MS) {
        for (guint i = 0; i < clusters->len && !process_stopping(); i++) {
            if (clusters->pdata[i])
                measure(clusters->pdata[i]);
        }
    }
    return NULL;
}

struct source_lag *source_lag_start(const struct bridge_config *config,
                                    const struct settings *settings)
{
    struct source_lag *lag = g_new(struct source_lag, 1);
    *lag = (struct source_lag){.config = config, .settings = settings, .role = log_role()};
    lag->thread = g_thread_new("source lag", keep_measuring, lag);
    return lag;
}

void source_lag_finish(struct source_lag *lag)
{
    g_thread_join(lag->thread);
    g_free(lag);
}
