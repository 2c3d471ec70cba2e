/* The bridge's file (docs/bridge.md). Read-only once loaded, so threads share it freely. */
#pragma once

#include "common/process/settings.h"
#include "common/selectors/filter.h"
#include "common/selectors/selector_text.h"

enum source_format {
    FORMAT_JSON,
    FORMAT_BYTES,
    FORMAT_REGISTRY,
};

/* The words of `format`, by its number. */
extern const char *const source_format_names[];

/* What the file leaves out is NULL. */
struct bridge_source {
    const char *name;
    const char **topics; /* names and globs */
    int64_t start_at;    /* an instant, START_AT_EARLIEST or START_AT_LATEST */

    const char *brokers;
    GPtrArray *kafka_config;
    const char *kafka_token_file;

    enum source_format format;
    const char *registry_url;  /* with no slash at its end; may hold a password */
    const char *registry_auth; /* USER:PASSWORD */

    const struct filter *filter;
    const struct selector_text *account;
    const struct selector_text *type;
    const struct selector_text *id;
    const struct pointer *body;
    const char *content_type;
    struct pointer_set *pointers; /* all that the five above read */
};

typedef struct bridge_config {
    struct bridge_source *sources;
    size_t source_count;
    GArray *memory;
} bridge_config_t;

/* Reads the file that the settings name. */
struct bridge_config *bridge_config_load(const struct settings *settings, GError **error);

/* The same for a file's content. */
struct bridge_config *bridge_config_parse(const char *text, const struct settings *settings,
                                          GError **error);

void bridge_config_free(struct bridge_config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bridge_config_t, bridge_config_free)

/* NULL if there is none of that name. */
const struct bridge_source *bridge_config_find(const struct bridge_config *config,
                                               const char *name);

/* The settings with which a client reaches the source's cluster. They borrow from both. */
struct settings bridge_source_cluster(const struct bridge_source *source,
                                      const struct settings *fleet);
