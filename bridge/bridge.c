/* One loop serves every source. Each has a consumer of its own (source_reader.h), and they share
 * the writer of events. */
#include "bridge/bridge.h"

#include "bridge/source_lag.h"
#include "bridge/source_reader.h"

#define LOOK_MS 20

struct bridge {
    struct stage stage;
    struct event_writer *writer;
    GPtrArray *readers;
    struct alarm *look;
};

static void on_relieved(void *context)
{
    const struct bridge *bridge = context;
    for (guint i = 0; i < bridge->readers->len; i++)
        source_reader_grant_turn(bridge->readers->pdata[i]);
}

/* The role does not wait for partitions, as others do: a source's topics may not exist yet. */
static void look_if_started(void *context)
{
    const struct bridge *bridge = context;
    bool has_started = topic_watch_has_looked(bridge->stage.topics, 0);
    for (guint i = 0; i < bridge->readers->len; i++)
        has_started &= source_reader_has_started(bridge->readers->pdata[i]);
    if (has_started)
        role_started(bridge->stage.role);
    else
        alarm_within(bridge->look, LOOK_MS);
}

static bool open_sources(struct bridge *bridge, const struct bridge_config *config, GError **error)
{
    bridge->writer =
        event_writer_new(&bridge->stage, (struct callback){on_relieved, bridge}, error);
    for (size_t i = 0; bridge->writer && i < config->source_count; i++) {
        struct source_reader *reader =
            source_reader_new(&bridge->stage, bridge->writer, &config->sources[i], error);
        if (!reader)
            return false;
        g_ptr_array_add(bridge->readers, reader);
    }
    return bridge->writer != NULL;
}

static void work(struct bridge *bridge, const struct bridge_config *config)
{
    struct source_lag *lag = source_lag_start(config, bridge->stage.settings);
    bridge->look = alarm_new(bridge->stage.loop, (struct callback){look_if_started, bridge});
    look_if_started(bridge);
    for (guint i = 0; i < bridge->stage.consumers->len; i++)
        consumer_run(bridge->stage.consumers->pdata[i]);
    source_lag_finish(lag);
}

static bool run(struct role *role, const struct settings *settings, GError **error)
{
    g_autoptr(bridge_config_t) config = bridge_config_load(settings, error);
    struct bridge bridge = {0};
    if (!config || !stage_open(&bridge.stage, role, settings, NULL, error))
        return false;
    bridge.readers = g_ptr_array_new_with_free_func((GDestroyNotify)source_reader_free);
    bool is_open = open_sources(&bridge, config, error);
    if (is_open)
        work(&bridge, config);

    for (guint i = 0; i < bridge.readers->len; i++)
        source_reader_stop(bridge.readers->pdata[i]);
    event_writer_free(bridge.writer);
    stage_close(&bridge.stage);
    g_ptr_array_unref(bridge.readers);
    return is_open;
}

const struct role_type bridge_role = {"bridge", run};
