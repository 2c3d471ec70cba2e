#include "common/process/role.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/process/metrics.h"
#include "common/process/process.h"

#include <stdatomic.h>

#define STUCK_AFTER_MS MINUTE_MS

struct role {
    const char *name;
    atomic_bool started;
    _Atomic int64_t last_beat;
    GMutex lock;
    GHashTable *lacks; /* what -> struct lack */
};

struct lack {
    bool is_needed;
    char why[];
};

struct role *role_new(const char *name)
{
    struct role *role = g_new(struct role, 1);
    *role = (struct role){.name = name, .last_beat = clock_steady()};
    role->lacks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_mutex_init(&role->lock);
    return role;
}

void role_free(struct role *role)
{
    g_hash_table_unref(role->lacks);
    g_mutex_clear(&role->lock);
    g_free(role);
}

const char *role_name(const struct role *role)
{
    return role->name;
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
