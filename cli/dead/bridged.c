#include "cli/dead/bridged.h"

#include "bridge/registry.h"
#include "common/kafka/topics.h"

struct bridged_replay {
    const struct settings *settings;
    struct bridge_config *config;
    GError *problem;       /* why there is no `config` */
    GPtrArray *registries; /* by source */
};

struct bridged_replay *bridged_replay_new(const struct settings *settings)
{
    struct bridged_replay *replay = g_new0(struct bridged_replay, 1);
    replay->settings = settings;
    replay->registries = g_ptr_array_new_with_free_func((GDestroyNotify)registry_free);
    if (settings->bridge_config)
        replay->config = bridge_config_load(settings, &replay->problem);
    else
        error_report(&replay->problem, ERROR_INVALID,
                     "it needs HOOKFLEET_BRIDGE_CONFIG (--bridge-config)");
    for (size_t i = 0; replay->config && i < replay->config->source_count; i++)
        g_ptr_array_add(replay->registries, registry_new(&replay->config->sources[i], settings));
    return replay;
}

void bridged_replay_free(struct bridged_replay *replay)
{
    g_ptr_array_unref(replay->registries);
    bridge_config_free(replay->config);
    g_clear_error(&replay->problem);
    g_free(replay);
}

static int64_t number_of(struct span header)
{
    g_autofree char *text = g_strndup(header.data ?: "", header.size);
    return g_ascii_strtoll(text, NULL, 10);
}

static struct registry *registry_for(const struct bridged_replay *replay,
                                     const struct dead_record *record, GError **error)
{
    g_autofree char *name = text_printable(record->bridge_source);
    const struct bridge_source *source =
        replay->config ? bridge_config_find(replay->config, name) : NULL;
    if (source)
        return replay->registries->pdata[source - replay->config->sources];
    error_report(error, ERROR_INVALID, "it came through the bridge's source %s: %s", name,
                 replay->problem ? replay->problem->message : "the file no longer has that");
    return NULL;
}

bool bridged_replay_send(struct bridged_replay *replay, const struct dead_record *record,
                         struct blocking_writer *writer, GError **obstacle, GError **error)
{
    struct registry *registry = registry_for(replay, record, obstacle);
    if (!registry)
        return true;
    g_autofree char *cluster = text_printable(record->origin_cluster);
    g_autofree char *topic = text_printable(record->origin_topic);
    struct source_record original = {.cluster = cluster,
                                     .topic = topic,
                                     .partition = (int)number_of(record->origin_partition),
                                     .offset = number_of(record->origin_offset),
                                     .time = number_of(record->origin_timestamp),
                                     .key = record->key,
                                     .value = record->value,
                                     .headers = record->headers,
                                     .header_count = record->own_headers};
    g_auto(mapped_event_t) event = {0};
    if (registry_fetch_and_map(registry, &original, &event, obstacle) == MAPPED) {
        g_autofree char *events = topic_name(replay->settings, TOPIC_EVENTS);
        return blocking_writer_send(writer, events, record->key, event.body,
                                    mapped_event_headers(&event), error);
    }
    if (!error_is(*obstacle, ERROR_UNAVAILABLE))
        return true;
    g_propagate_error(error, g_steal_pointer(obstacle));
    return false;
}
