#include "bridge/rules/schemas.h"

#include "bridge/avro/to_json.h"
#include "common/base/clock.h"

#define MOST_SCHEMAS 1000
#define PROBLEM_MS (10 * SECOND_MS)

struct schemas {
    GHashTable *by_id;
};

void record_schema_free(struct record_schema *schema)
{
    avro_schema_free(schema->avro);
    g_free(schema->problem);
    g_free(schema);
}

bool record_schema_decode(const struct record_schema *schema, struct span data, struct span *json,
                          char **storage, GError **error)
{
    if (schema->problem)
        return error_set(error, ERROR_INVALID, "schema %u %s", schema->id, schema->problem);
    *json = data;
    if (!schema->type)
        return true;
    g_autoptr(GString) out = g_string_sized_new(2 * MIN(data.size, AVRO_MAX_JSON));
    if (!avro_to_json(schema->type, data, out, error)) {
        g_prefix_error(error, "the value cannot be read as Avro of schema %u: ", schema->id);
        return false;
    }
    *json = span_of(out->str, out->len);
    *storage = g_string_free(g_steal_pointer(&out), FALSE);
    return true;
}

struct schemas *schemas_new(void)
{
    struct schemas *schemas = g_new(struct schemas, 1);
    schemas->by_id = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)record_schema_free);
    return schemas;
}

void schemas_free(struct schemas *schemas)
{
    g_hash_table_unref(schemas->by_id);
    g_free(schemas);
}

void schemas_add(struct schemas *schemas, struct record_schema *schema, int64_t now)
{
    if (g_hash_table_size(schemas->by_id) >= MOST_SCHEMAS)
        g_hash_table_remove_all(schemas->by_id);
    schema->added_at = now;
    g_hash_table_replace(schemas->by_id, GUINT_TO_POINTER(schema->id), schema);
}

const struct record_schema *schemas_find(const struct schemas *schemas, uint32_t id, int64_t now)
{
    const struct record_schema *schema = g_hash_table_lookup(schemas->by_id, GUINT_TO_POINTER(id));
    return schema && (!schema->problem || now < schema->added_at + PROBLEM_MS) ? schema : NULL;
}
