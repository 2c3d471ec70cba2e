#include "common/process/role.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/process/metrics.h"
#include "common/process/ops.h"
#include "common/process/process.h"

#include <stdatomic.h>

#define STUCK_AFTER_MS MINUTE_MS

struct role {
    const struct role_type *type;
    const struct settings *settings;
    GThread *thread;
    bool failed;
    atomic_bool started;
    _Atomic int64_t last_beat;
    GMutex lock;
    GHashTable *lacks; /* what -> struct lack */
};

struct lack {
    bool is_needed;
    char why[];
};

const char *role_name(const struct role *role)
{
    return role->type->name;
}

void role_beat(struct role *role)
{
    role->last_beat = clock_steady();
}

static void note_lack(struct role *role, const char *what, const char *why, bool is_needed)
{
    size_t size = strlen(why) + 1;
    struct lack *lack = g_malloc(sizeof *lack + size);
    lack->is_needed = is_needed;
    memcpy(lack->why, why, size);
    g_mutex_lock(&role->lock);
    const struct lack *before = g_hash_table_lookup(role->lacks, what);
    bool is_news = !before || before->is_needed != is_needed;
    g_hash_table_insert(role->lacks, (char *)what, lack);
    g_mutex_unlock(&role->lock);
    if (is_news)
        log_warn("waiting for %s: %s", what, why);
}

void role_lacks(struct role *role, const char *what, const char *why)
{
    note_lack(role, what, why, true);
}

void role_does_without(struct role *role, const char *what, const char *why)
{
    note_lack(role, what, why, false);
}

void role_has(struct role *role, const char *what)
{
    g_mutex_lock(&role->lock);
    bool is_news = g_hash_table_remove(role->lacks, what);
    g_mutex_unlock(&role->lock);
    if (is_news)
        log_info("no longer waiting for %s", what);
}

void role_started(struct role *role)
{
    if (!atomic_exchange(&role->started, true))
        log_info("started");
}

bool role_check_health(struct role *role, GString *report)
{
    int64_t silence = clock_steady() - role->last_beat;
    if (silence <= STUCK_AFTER_MS || process_stopping())
        return true;
    g_string_append_printf(report, "%s: its loop has not turned for %d s\n", role_name(role),
                           (int)(silence / SECOND_MS));
    return false;
}

bool role_check_readiness(struct role *role, GString *report)
{
    const char *phase = process_stopping() ? "stopping" : role->started ? NULL : "starting";
    bool is_ready = !phase;
    g_mutex_lock(&role->lock);
    GHashTableIter each;
    const char *what = NULL;
    const struct lack *lack = NULL;
    g_hash_table_iter_init(&each, role->lacks);
    while (g_hash_table_iter_next(&each, (void **)&what, (void **)&lack)) {
        g_string_append_printf(report, "%s: waiting for %s: %s\n", role_name(role), what,
                               lack->why);
        is_ready &= !lack->is_needed;
    }
    g_mutex_unlock(&role->lock);

    if (phase)
        g_string_append_printf(report, "%s: %s\n", role_name(role), phase);
    return is_ready;
}

void role_update_metrics(struct role *role)
{
    g_autofree char *labels = g_strdup_printf("role=\"%s\"", role_name(role));
    g_autoptr(GString) problems = g_string_new(NULL);
    role_check_readiness(role, problems);
    metric_set(metric_gauge("hookfleet_role_up", "1 for each role that the process runs.", labels),
               1);
    metric_set(metric_gauge("hookfleet_role_ready", "1 if the role lacks nothing.", labels),
               problems->len == 0);
    metric_set(metric_gauge("hookfleet_role_silence_seconds",
                            "Time since the role's loop last turned.", labels),
               (double)MAX(clock_steady() - role->last_beat, 0) / SECOND_MS);
}

static void *role_main(void *argument)
{
    struct role *role = argument;
    log_set_role(role_name(role));
    g_autoptr(GError) error = NULL;
    role->failed = !role->type->run(role, role->settings, &error);
    if (role->failed)
        log_error("%s", error->message);
    else
        log_info("stopped");
    process_stop();
    return NULL;
}

static void role_free(void *argument)
{
    struct role *role = argument;
    g_hash_table_unref(role->lacks);
    g_mutex_clear(&role->lock);
    g_free(role);
}

int roles_run(const struct role_type *const *types, const struct settings *settings)
{
    process_catch_signals();
    g_autoptr(GPtrArray) roles = g_ptr_array_new_with_free_func(role_free);
    for (; *types; types++) {
        struct role *role = g_new(struct role, 1);
        *role = (struct role){.type = *types, .settings = settings, .last_beat = clock_steady()};
        role->lacks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        g_mutex_init(&role->lock);
        g_ptr_array_add(roles, role);
    }

    g_autoptr(GError) error = NULL;
    struct ops *ops = ops_start(settings->ops_listen, roles, &error);
    if (!ops) {
        log_error("HOOKFLEET_OPS_LISTEN (--ops-listen): %s", error->message);
        return 1;
    }
    for (guint i = 0; i < roles->len; i++) {
        struct role *role = roles->pdata[i];
        role->thread = g_thread_new(role_name(role), role_main, role);
    }
    int status = 0;
    for (guint i = 0; i < roles->len; i++) {
        struct role *role = roles->pdata[i];
        g_thread_join(role->thread);
        status |= role->failed;
    }
    ops_stop(ops);
    return status;
}
