#include "common/process/runner.h"

#include "common/base/log.h"
#include "common/process/ops.h"
#include "common/process/process.h"
#include "common/tracing/tracing.h"

struct run {
    const struct role_type *type;
    const struct settings *settings;
    struct role *role;
    GThread *thread;
    bool failed;
};

static void *run_role(void *argument)
{
    struct run *run = argument;
    log_set_role(run->type->name);
    g_autoptr(GError) error = NULL;
    run->failed = !run->type->run(run->role, run->settings, &error);
    if (run->failed)
        log_error("%s", error->message);
    else
        log_info("stopped");
    process_stop();
    return NULL;
}

int roles_run(const struct role_type *const *types, const struct settings *settings)
{
    process_catch_signals();
    g_autoptr(GPtrArray) roles = g_ptr_array_new_with_free_func((GDestroyNotify)role_free);
    while (types[roles->len])
        g_ptr_array_add(roles, role_new(types[roles->len]->name));

    g_autoptr(GError) error = NULL;
    struct ops *ops = ops_start(settings->ops_listen, roles, &error);
    if (!ops) {
        log_error("HOOKFLEET_OPS_LISTEN (--ops-listen): %s", error->message);
        return 1;
    }
    tracing_start(settings);
    g_autofree struct run *runs = g_new(struct run, roles->len);
    for (guint i = 0; i < roles->len; i++) {
        runs[i] = (struct run){.type = types[i], .settings = settings, .role = roles->pdata[i]};
        runs[i].thread = g_thread_new(types[i]->name, run_role, &runs[i]);
    }
    int status = 0;
    for (guint i = 0; i < roles->len; i++) {
        g_thread_join(runs[i].thread);
        status |= runs[i].failed;
    }
    tracing_finish();
    ops_stop(ops);
    return status;
}
