/* The schemas that a registry has given, by their ids, and the JSON that they make of a record's
 * value. For one thread. No I/O. */
#pragma once

#include "bridge/avro/schema.h"
#include "common/base/span.h"

#include <stdint.h>

/* A JSON Schema has only its id. */
struct record_schema {
    uint32_t id;
    struct avro_schema *avro;
    const struct avro_type *type; /* in `avro` */
    char *problem;                /* NULL, or why no record with this id can be read */
    int64_t added_at;
};

void record_schema_free(struct record_schema *schema);

/* `data` is what follows the framing. The JSON lies in it, or in `*storage`, which the caller
 * frees. */
MUST_CHECK bool record_schema_decode(const struct record_schema *schema, struct span data,
                                     struct span *json, char **storage, GError **error);

typedef struct schemas schemas_t;

struct schemas *schemas_new(void);
void schemas_free(struct schemas *schemas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(schemas_t, schemas_free)

/* Takes the schema. `now` is on the steady clock. */
void schemas_add(struct schemas *schemas, struct record_schema *schema, int64_t now);

/* NULL if the registry must be asked. One with a problem is forgotten after a few seconds. */
const struct record_schema *schemas_find(const struct schemas *schemas, uint32_t id, int64_t now);
