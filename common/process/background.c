#include "common/process/background.h"

#include "common/base/log.h"

struct background {
    struct callback work;
    struct callback done;
    const char *role;
    struct bell *ended;
    GThread *thread;
};

static void *run(void *context)
{
    const struct background *background = context;
    log_set_role(background->role);
    callback_run(background->work);
    bell_ring(background->ended);
    return NULL;
}

static void on_ended(void *context)
{
    struct background *background = context;
    g_thread_join(g_steal_pointer(&background->thread));
    callback_run(background->done);
}

struct background *background_new(uv_loop_t *loop, struct callback work, struct callback done)
{
    struct background *background = g_new(struct background, 1);
    *background = (struct background){.work = work, .done = done, .role = log_role()};
    background->ended = bell_new(loop, (struct callback){on_ended, background});
    return background;
}

void background_free(struct background *background)
{
    if (background->thread)
        g_thread_join(background->thread);
    g_free(background);
}

void background_start(struct background *background)
{
    g_assert(!background->thread);
    background->thread = g_thread_new("background", run, background);
}

bool background_is_running(const struct background *background)
{
    return background->thread != NULL;
}
