#include "inbox/config/config.h"

#include "common/base/clock.h"
#include "common/config/file.h"
#include "inbox/config/sender.h"

/* Room for the id that hookfleet may add to a body of its own limit. */
#define DEFAULT_MAX_BODY (INT64_C(2) * 1024 * 1024)

static int64_t event_waits[] = {2 * SECOND_MS, 4 * SECOND_MS, 8 * SECOND_MS, 16 * SECOND_MS};
static int64_t follow_up_waits[] = {2 * SECOND_MS,  10 * SECOND_MS, MINUTE_MS,
                                    10 * MINUTE_MS, HOUR_MS,        6 * HOUR_MS};
static const struct retries event_retries = {G_N_ELEMENTS(event_waits), event_waits};
static const struct retries follow_up_retries = {G_N_ELEMENTS(follow_up_waits), follow_up_waits};

static void read_follow_ups(struct node all, struct source *source)
{
    const char **names = node_keys(all);
    source->follow_up_count = g_strv_length((char **)names);
    source->follow_ups = node_new(all, struct follow_up, source->follow_up_count);
    for (size_t i = 0; names[i]; i++) {
        struct node node = node_member(all, names[i]);
        node_check_name(node, names[i]);
        node_allow(node, "path", "handler", "retryDelays");
        struct follow_up *job = &source->follow_ups[i];
        job->name = names[i];
        job->path = read_path(node_member(node, "path"), source);
        job->handler = read_handler(node_member(node, "handler"));
        job->retries = read_retries(node_member(node, "retryDelays"), &follow_up_retries);
        if (!job->path && !job->handler)
            node_fail(node, "needs a path to fetch, a handler to call, or both");
    }
}

/* Fails if any text of the list is in `seen`, to which it adds them. */
static const char **read_inputs(struct node list, GHashTable *seen)
{
    const char **inputs = node_texts(list);
    for (size_t i = 0; inputs[i]; i++) {
        if (!g_hash_table_add(seen, (char *)inputs[i]))
            node_fail(node_item(list, i), "\"%s\" already leads to a state", inputs[i]);
    }
    return inputs;
}

static const char **read_job_names(struct node list, struct node follow_ups)
{
    const char **names = node_texts(list);
    for (size_t i = 0; names[i]; i++) {
        if (!node_member(follow_ups, names[i]).value)
            node_fail(node_item(list, i), "\"%s\" is not in the source's followUps", names[i]);
    }
    return names;
}

static void read_states(struct node all, struct node follow_ups, struct source *source)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) events = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) statuses = g_hash_table_new(g_str_hash, g_str_equal);
    source->state_count = node_length(all);
    source->states = node_new(all, struct state, source->state_count);
    for (size_t i = 0; i < source->state_count; i++) {
        struct node node = node_item(all, i);
        node_allow(node, "name", "final", "events", "statuses", "followUps");
        struct node name = node_required(node_member(node, "name"));
        struct state *state = &source->states[i];
        state->name = node_text(name, "");
        g_autoptr(GError) error = NULL;
        if (!name_check("the name", span_of_text(state->name), &error))
            node_fail_with(name, &error);
        if (!g_hash_table_add(names, (char *)state->name))
            node_fail(name, "\"%s\" is listed twice", state->name);
        state->final = node_flag(node_member(node, "final"));
        state->events = read_inputs(node_member(node, "events"), events);
        state->statuses = read_inputs(node_member(node, "statuses"), statuses);
        state->follow_ups = read_job_names(node_member(node, "followUps"), follow_ups);
    }
    if (source->state_count && !source_subject_place(source))
        node_fail(all, "needs the source to have a subjectPointer");
    if (!source->state_count && source->follow_up_count)
        node_fail(follow_ups, "needs the source to have states");
}

static struct subject_lookup *read_subject_lookup(struct node node, const struct source *source)
{
    if (!node.value)
        return NULL;
    node_allow(node, "path", "statusPointer", "every", "olderThan", "askAgainAfter");
    struct subject_lookup *lookup = node_new(node, struct subject_lookup, 1);
    lookup->path = read_path(node_required(node_member(node, "path")), source);
    lookup->status_pointer = node_pointer(node_member(node, "statusPointer"), "/status");
    pointer_set_add(source->pointers, lookup->status_pointer);
    lookup->every = node_duration(node_member(node, "every"), 10 * MINUTE_MS);
    lookup->older_than = node_duration(node_member(node, "olderThan"), 15 * MINUTE_MS);
    lookup->ask_again_after = node_duration(node_member(node, "askAgainAfter"), 15 * MINUTE_MS);

    bool can_end = false;
    for (size_t i = 0; i < source->state_count; i++)
        can_end |= source->states[i].final && *source->states[i].statuses;
    if (!can_end)
        node_fail(node, "needs a final state with statuses, or it would ask for ever");
    return lookup;
}

static void read_source(struct node node, size_t max_body, struct source *source)
{
    node_check_name(node, source->name);
    node_allow(node_required(node), SENDER_KEYS, "handler", "forwardHeaders", "retryDelays",
               "maxConcurrency", "retention", "states", "followUps", "provider", "reconcile");
    read_sender(node, max_body, source);
    source->handler = read_handler(node_required(node_member(node, "handler")));
    read_forward_headers(node_member(node, "forwardHeaders"), source);
    source->retention = node_duration(node_member(node, "retention"), 0);
    source->retries = read_retries(node_member(node, "retryDelays"), &event_retries);
    source->concurrency = node_integer(node_member(node, "maxConcurrency"), 1, 100, 4);
    source->provider = read_provider(node_member(node, "provider"), source);
    read_follow_ups(node_member(node, "followUps"), source);
    read_states(node_member(node, "states"), node_member(node, "followUps"), source);

    struct node reconcile = node_member(node, "reconcile");
    node_allow(reconcile, "subjects", "hookfleet");
    source->subject_lookup = read_subject_lookup(node_member(reconcile, "subjects"), source);
    source->hookfleet_lookup = read_hookfleet_lookup(node_member(reconcile, "hookfleet"), source);
}

static void read_config(struct node root, void *result)
{
    struct inbox_config *config = result;
    node_allow(root, "sources", "maxBodyBytes");
    config->max_body =
        node_integer(node_member(root, "maxBodyBytes"), 1, MAX_BODY_LIMIT, DEFAULT_MAX_BODY);
    struct node sources = node_required(node_member(root, "sources"));
    const char **names = node_keys(sources);
    config->source_count = g_strv_length((char **)names);
    config->sources = node_new(root, struct source, config->source_count);
    if (config->source_count == 0)
        node_fail(sources, "must hold at least one source");
    for (size_t i = 0; names[i] && !root.reader->mistake; i++) {
        config->sources[i].name = names[i];
        read_source(node_member(sources, names[i]), config->max_body, &config->sources[i]);
    }
}

struct inbox_config *inbox_config_parse(const char *text, GError **error)
{
    struct inbox_config config = {0};
    config.memory = config_text_read(text, read_config, &config, error);
    return config.memory ? g_memdup2(&config, sizeof config) : NULL;
}

struct inbox_config *inbox_config_load(const char *path, GError **error)
{
    struct inbox_config config = {0};
    config.memory = config_file_read(path, read_config, &config, error);
    return config.memory ? g_memdup2(&config, sizeof config) : NULL;
}

void inbox_config_free(struct inbox_config *config)
{
    if (config)
        g_array_unref(config->memory);
    g_free(config);
}
