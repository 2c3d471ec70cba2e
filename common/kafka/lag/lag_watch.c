#include "common/kafka/lag/lag_watch.h"

#include "common/base/log.h"
#include "common/kafka/lag/lag_gauges.h"
#include "common/process/process.h"

#include <stdatomic.h>

#define PERIOD_MS (5 * SECOND_MS)

/* One alone is usual while a cluster starts or a leader moves. */
#define FAILURES_TO_WARN 2

struct lag_watch {
    const struct settings *settings;
    const char *role;
    GThread *thread;
};

static void keep_measuring(struct lag_meter *meter, struct lag_gauges *gauges)
{
    int64_t failures = 0;
    do {
        g_autoptr(GError) error = NULL;
        g_autoptr(lag_report) report = lag_measure(meter, &error);
        lag_gauges_show(gauges, report, clock_now());
        if (report && failures >= FAILURES_TO_WARN)
            log_info("measuring lag again");
        failures = report ? 0 : failures + 1;
        if (failures == FAILURES_TO_WARN)
            log_warn("cannot measure lag: %s", error->message);
    } while (process_sleep(PERIOD_MS));
}

static void *watch_main(void *context)
{
    const struct lag_watch *watch = context;
    log_set_role(watch->role);
    struct lag_gauges *gauges = lag_gauges_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(lag_meter) meter = lag_meter_new(watch->settings, &error);
    if (meter)
        keep_measuring(meter, gauges);
    else
        log_error("cannot measure lag: %s", error->message);
    lag_gauges_free(gauges);
    return NULL;
}

struct lag_watch *lag_watch_start(const struct settings *settings)
{
    static atomic_bool started;
    if (atomic_exchange(&started, true))
        return NULL;
    struct lag_watch *watch = g_new(struct lag_watch, 1);
    *watch = (struct lag_watch){.settings = settings, .role = log_role()};
    watch->thread = g_thread_new("lag", watch_main, watch);
    return watch;
}

void lag_watch_finish(struct lag_watch *watch)
{
    if (watch)
        g_thread_join(watch->thread);
    g_free(watch);
}
