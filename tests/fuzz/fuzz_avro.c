/* A schema, a bar and a value: what is read as Avro is JSON. */
#include "bridge/avro/to_json.h"
#include "common/json/scanner.h"
#include "tests/fuzz/fuzz.h"

static enum json_step go_on(void *unused G_GNUC_UNUSED,
                            const struct json_token *token G_GNUC_UNUSED)
{
    return JSON_GO_ON;
}

FUZZ
{
    const char *bar = strchr(text, '|');
    if (!bar)
        return;
    size_t size = (size_t)(bar - text);
    g_autofree char *schema_text = g_strndup(text, size);
    g_autoptr(avro_schema_t) schema = avro_schema_new();
    GError *error = NULL;
    const struct avro_type *type = avro_schema_read(schema, schema_text, &error);
    if (!explained(type != NULL, &error))
        return;
    g_autoptr(GString) json = g_string_new(NULL);
    struct span value = span_of(bytes.data + size + 1, bytes.size - size - 1);
    struct json_fault fault;
    if (explained(avro_to_json(type, value, json, &error), &error))
        g_assert_true(
            json_scan(span_of(json->str, json->len), AVRO_MAX_DEPTH, go_on, NULL, &fault));
}
