#include "bridge/schema_fetcher.h"

#include "bridge/registry.h"
#include "common/base/clock.h"
#include "common/process/background.h"
#include "common/process/metrics.h"
#include "common/process/process.h"

#define AGAIN_MS 1000

struct schema_fetcher {
    struct role *role;
    const char *need;
    struct callback fetched;
    struct schemas *schemas;
    struct background *background;
    struct alarm *again;
    struct metric *is_waiting;
    bool is_asking; /* or resting before it asks again */

    /* The other thread's, while it runs. */
    struct registry *registry;
    uint32_t id;
    struct record_schema *schema;
    GError *failure;
};

static void fetch(void *context)
{
    struct schema_fetcher *fetcher = context;
    g_clear_error(&fetcher->failure);
    fetcher->schema = registry_fetch(fetcher->registry, fetcher->id, &fetcher->failure);
}

static void on_answer(void *context)
{
    struct schema_fetcher *fetcher = context;
    metric_set(fetcher->is_waiting, !fetcher->schema);
    if (!fetcher->schema) {
        role_does_without(fetcher->role, fetcher->need, fetcher->failure->message);
        alarm_within(fetcher->again, AGAIN_MS);
        return;
    }
    role_has(fetcher->role, fetcher->need);
    schemas_add(fetcher->schemas, g_steal_pointer(&fetcher->schema), clock_steady());
    fetcher->is_asking = false;
    callback_run(fetcher->fetched);
}

static void ask_again(void *context)
{
    const struct schema_fetcher *fetcher = context;
    if (!process_stopping())
        background_start(fetcher->background);
}

struct schema_fetcher *schema_fetcher_new(const struct stage *stage,
                                          const struct bridge_source *source,
                                          struct callback fetched)
{
    g_autofree char *need = g_strdup_printf("the registry of source %s", source->name);
    g_autofree char *labels = g_strdup_printf("source=\"%s\"", source->name);
    struct schema_fetcher *fetcher = g_new(struct schema_fetcher, 1);
    *fetcher = (struct schema_fetcher){
        .role = stage->role,
        .need = g_intern_string(need),
        .fetched = fetched,
        .schemas = schemas_new(),
        .background = background_new(stage->loop, (struct callback){fetch, fetcher},
                                     (struct callback){on_answer, fetcher}),
        .again = alarm_new(stage->loop, (struct callback){ask_again, fetcher}),
        .is_waiting = metric_gauge("hookfleet_bridge_registry_down",
                                   "1 while a source waits for its Schema Registry.", labels),
        .registry = registry_new(source, stage->settings),
    };
    return fetcher;
}

void schema_fetcher_free(struct schema_fetcher *fetcher)
{
    background_free(fetcher->background);
    g_clear_pointer(&fetcher->schema, record_schema_free);
    g_clear_error(&fetcher->failure);
    registry_free(fetcher->registry);
    schemas_free(fetcher->schemas);
    g_free(fetcher);
}

const struct record_schema *schema_fetcher_get(struct schema_fetcher *fetcher, uint32_t id)
{
    const struct record_schema *schema = schemas_find(fetcher->schemas, id, clock_steady());
    if (!schema && !fetcher->is_asking) {
        fetcher->is_asking = true;
        fetcher->id = id;
        background_start(fetcher->background);
    }
    return schema;
}
