/* The inbox's configuration file (docs/inbox.md). Read-only once loaded. */
#pragma once

#include "inbox/config/source.h"

typedef struct inbox_config {
    struct source *sources;
    size_t source_count;
    size_t max_body;
    GArray *memory;
} inbox_config_t;

/* An error names the place of the mistake, and quotes no secret. */
struct inbox_config *inbox_config_parse(const char *text, GError **error);
struct inbox_config *inbox_config_load(const char *path, GError **error);

void inbox_config_free(struct inbox_config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(inbox_config_t, inbox_config_free)
