/* Asks a source's Schema Registry for schemas. It blocks, and is for one thread at a time.
 *
 * Only the registry's own word that it has no such schema, or a schema that cannot be used, counts
 * against a record. Any other failure, a refused password or a wrong address too, is to be waited
 * out. */
#pragma once

#include "bridge/rules/mapping.h"

typedef struct registry registry_t;

/* Borrows both. It connects only when it is asked. */
struct registry *registry_new(const struct bridge_source *source, const struct settings *settings);
void registry_free(struct registry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(registry_t, registry_free)

/* The caller frees the schema, which may have a `problem`. NULL if it must be asked again. */
struct record_schema *registry_fetch(struct registry *registry, uint32_t id, GError **error);

/* For commands: maps a record of the source, and fetches its schema if that is new. A registry that
 * does not answer gives MAPPING_FAILED with ERROR_UNAVAILABLE. */
enum mapping_outcome registry_fetch_and_map(struct registry *registry,
                                            const struct source_record *record,
                                            struct mapped_event *event, GError **error);
