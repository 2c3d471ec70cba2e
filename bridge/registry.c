#include "bridge/registry.h"

#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/http/client.h"

#define TIMEOUT_MS (5 * SECOND_MS)
#define MAX_ANSWER ((size_t)2 * 1024 * 1024)
#define MOST_REFERENCES 100

/* The registry's codes for a subject, a version and a schema that it does not have. */
#define FIRST_NOT_FOUND 40401
#define LAST_NOT_FOUND 40403

struct registry {
    const struct bridge_source *source;
    struct http_client *client;
    char *authorization; /* the header's line, or NULL */
    struct schemas *fetched;
};

struct registry *registry_new(const struct bridge_source *source, const struct settings *settings)
{
    struct registry *registry = g_new(struct registry, 1);
    *registry = (struct registry){
        .source = source,
        .client = http_client_new(&(struct http_client_options){.roots = settings->roots}),
        .fetched = schemas_new(),
    };
    const char *auth = source->registry_auth;
    g_autofree char *encoded = auth ? g_base64_encode((const guchar *)auth, strlen(auth)) : NULL;
    registry->authorization = auth ? g_strconcat("Authorization: Basic ", encoded, NULL) : NULL;
    return registry;
}

void registry_free(struct registry *registry)
{
    http_client_free(registry->client);
    schemas_free(registry->fetched);
    g_free(registry->authorization);
    g_free(registry);
}

/* An answer that holds a schema. Here and below, an error other than ERROR_UNAVAILABLE is final,
 * and reads on from the schema's name. */
static json_object *ask(struct registry *registry, const char *path, GError **error)
{
    g_autofree char *url = g_strconcat(registry->source->registry_url, path, NULL);
    const char *headers[] = {"Accept: application/vnd.schemaregistry.v1+json, application/json",
                             registry->authorization, NULL};
    struct http_call call = {
        .url = url, .headers = headers, .timeout = TIMEOUT_MS, .max_body = MAX_ANSWER};
    g_autoptr(GError) failure = NULL;
    g_autoptr(http_reply_t) reply = http_client_call(registry->client, &call, &failure);
    g_autoptr(json_object) answer = reply ? json_tokener_parse(reply->body->str) : NULL;
    int code = json_object_get_int(json_object_object_get(answer, "error_code"));
    if (reply && http_reply_is_success(reply) && json_get_text(answer, "schema"))
        return g_steal_pointer(&answer);
    if (error_is(failure, ERROR_TOO_LARGE))
        error_report(error, ERROR_INVALID, "is over the limit of 2 MiB");
    else if (!reply)
        error_report(error, ERROR_UNAVAILABLE, "%s", failure->message);
    else if (reply->status == 404 && code >= FIRST_NOT_FOUND && code <= LAST_NOT_FOUND)
        error_report(error, ERROR_INVALID, "is not in the registry");
    else
        error_report(error, ERROR_UNAVAILABLE, "it answers %d to %s, with no schema: check %s",
                     reply->status, path,
                     reply->status == 401 || reply->status == 403 ? "registryAuth" : "registryUrl");
    return NULL;
}

static bool read_avro(struct registry *registry, json_object *answer, GHashTable *seen,
                      struct record_schema *schema, GError **error);

static bool read_reference(struct registry *registry, json_object *reference, GHashTable *seen,
                           struct record_schema *schema, GError **error)
{
    g_autofree char *subject =
        g_uri_escape_string(json_get_text(reference, "subject") ?: "", NULL, FALSE);
    int version = json_object_get_int(json_object_object_get(reference, "version"));
    g_autofree char *path =
        g_strdup_printf("/subjects/%s/versions/%d?deleted=true", subject, version);
    if (!g_hash_table_add(seen, g_strdup(path)))
        return true;
    if (g_hash_table_size(seen) > MOST_REFERENCES)
        return error_set(error, ERROR_INVALID, "has over %d references", MOST_REFERENCES);
    g_autoptr(json_object) answer = ask(registry, path, error);
    if (!answer && !error_is(*error, ERROR_UNAVAILABLE))
        g_prefix_error(error, "refers to version %d of %.100s, which ", version, subject);
    return answer && read_avro(registry, answer, seen, schema, error);
}

static bool read_avro(struct registry *registry, json_object *answer, GHashTable *seen,
                      struct record_schema *schema, GError **error)
{
    json_object *references = json_object_object_get(answer, "references");
    bool has_some = json_object_is_type(references, json_type_array);
    for (size_t i = 0; has_some && i < json_object_array_length(references); i++) {
        if (!read_reference(registry, json_object_array_get_idx(references, i), seen, schema,
                            error))
            return false;
    }
    schema->type = avro_schema_read(schema->avro, json_get_text(answer, "schema"), error);
    g_prefix_error(error, "is not valid Avro: ");
    return schema->type != NULL;
}

static bool read_schema(struct registry *registry, struct record_schema *schema, GError **error)
{
    g_autofree char *path = g_strdup_printf("/schemas/ids/%u", schema->id);
    g_autoptr(json_object) answer = ask(registry, path, error);
    if (!answer)
        return false;
    const char *kind = json_get_text(answer, "schemaType") ?: "AVRO";
    if (strcmp(kind, "JSON") == 0)
        return true;
    if (strcmp(kind, "AVRO") != 0)
        return error_set(error, ERROR_INVALID, "is %.20s, and the bridge reads only Avro and JSON",
                         kind);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    schema->avro = avro_schema_new();
    return read_avro(registry, answer, seen, schema, error);
}

struct record_schema *registry_fetch(struct registry *registry, uint32_t id, GError **error)
{
    struct record_schema *schema = g_new(struct record_schema, 1);
    *schema = (struct record_schema){.id = id};
    g_autoptr(GError) failure = NULL;
    /* A registry's ids are Java's ints, and it would answer another with a plain 404. */
    if (id > INT32_MAX)
        schema->problem = g_strdup("is not in the registry");
    else if (!read_schema(registry, schema, &failure) && failure)
        schema->problem = g_strdup(failure->message);
    if (!error_is(failure, ERROR_UNAVAILABLE))
        return schema;
    record_schema_free(schema);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

enum mapping_outcome registry_fetch_and_map(struct registry *registry,
                                            const struct source_record *record,
                                            struct mapped_event *event, GError **error)
{
    uint32_t id = 0;
    if (!source_record_needs_schema(registry->source, record, &id))
        return mapping_apply(registry->source, record, NULL, event, error);
    const struct record_schema *known = schemas_find(registry->fetched, id, clock_steady());
    if (known)
        return mapping_apply(registry->source, record, known, event, error);
    struct record_schema *fresh = registry_fetch(registry, id, error);
    if (!fresh) {
        g_prefix_error(error, "the registry of source %s: ", registry->source->name);
        return MAPPING_FAILED;
    }
    schemas_add(registry->fetched, fresh, clock_steady());
    return mapping_apply(registry->source, record, fresh, event, error);
}
