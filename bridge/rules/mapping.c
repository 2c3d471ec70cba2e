#include "bridge/rules/mapping.h"

#include "common/base/uuid.h"
#include "common/rules/event.h"
#include "common/rules/framing.h"
#include "common/tracing/context.h"

#include <inttypes.h>

const char *const mapping_outcome_names[] = {"event", "filtered", "tombstone", "dead"};

struct source_record source_record_of(const rd_kafka_message_t *message, const char *cluster)
{
    rd_kafka_headers_t *headers = NULL;
    rd_kafka_message_headers(message, &headers);
    return (struct source_record){
        .cluster = cluster,
        .topic = rd_kafka_topic_name(message->rkt),
        .partition = message->partition,
        .offset = message->offset,
        .time = MAX(rd_kafka_message_timestamp(message, NULL), 0),
        .key = span_of(message->key, message->key_len),
        .value = span_of(message->payload, message->len),
        .headers = headers,
        .header_count = headers ? rd_kafka_header_cnt(headers) : 0,
    };
}

bool source_record_needs_schema(const struct bridge_source *source,
                                const struct source_record *record, uint32_t *id)
{
    return source->format == FORMAT_REGISTRY && framing_read(record->value, id);
}

/* Of two with one name, the later wins. */
static struct span find_header(void *context, const char *wanted)
{
    const struct source_record *record = context;
    struct span found = {0};
    const char *name = NULL;
    const void *value = NULL;
    size_t size = 0;
    for (size_t i = 0; i < record->header_count; i++) {
        rd_kafka_header_get_all(record->headers, i, &name, &value, &size);
        if (g_ascii_strcasecmp(name, wanted) == 0)
            found = span_of(value, size);
    }
    return found;
}

static bool read_value(const struct bridge_source *source, struct span value,
                       const struct record_schema *schema, struct mapped_event *event,
                       GError **error)
{
    uint32_t id = 0;
    if (source->format == FORMAT_JSON && framing_is_likely(value, &id))
        return error_set(error, ERROR_INVALID,
                         "the value has Schema Registry's framing, with schema %u: give the "
                         "source \"format\": \"registry\"",
                         id);
    if (source->format == FORMAT_REGISTRY && !schema)
        return error_set(error, ERROR_INVALID, "the value lacks Schema Registry's framing");
    if (schema && !record_schema_decode(
                      schema, span_of(value.data + FRAMING_BYTES, value.size - FRAMING_BYTES),
                      &value, &event->decoded, error))
        return false;
    event->parts.body = json_body_of(value, source->pointers);
    return source->format == FORMAT_BYTES || json_body_check(&event->parts.body, error);
}

/* The record's time tells it from one that has its offset on a topic made anew, and the type from
 * another source's event of the same record. Receivers rely on these ids: never change the seed. */
static void derive_id(const struct source_record *record, struct mapped_event *event)
{
    g_autofree char *seed =
        g_strdup_printf("%s %s %d %" PRId64 " %s", record->cluster, record->topic,
                        record->partition, record->offset, event->type);
    struct uuid id = uuid_derive(record->time, span_of_text(seed));
    g_strlcpy(event->id, uuid_format(&id).text, sizeof event->id);
}

static bool read_names(const struct bridge_source *source, const struct source_record *record,
                       struct mapped_event *event, GError **error)
{
    struct event_parts *parts = &event->parts;
    parts->account = event->account;
    parts->type = event->type;
    parts->id = event->id;
    if (!selector_text_name(source->account, parts, "the account", event->account, error) ||
        !selector_text_name(source->type, parts, "the type", event->type, error))
        return false;
    if (source->id)
        return selector_text_name(source->id, parts, "the id", event->id, error);
    derive_id(record, event);
    return true;
}

static bool is_json(struct span text, const struct pointer_set *any)
{
    g_auto(json_body_t) body = json_body_of(text, any);
    return json_body_check(&body, NULL);
}

static bool pick_member(const struct bridge_source *source, struct mapped_event *event,
                        GError **error)
{
    if (!json_body_check(&event->parts.body, error))
        return false;
    struct json_value member = json_body_get(&event->parts.body, source->body);
    if (member.kind == JSON_ABSENT || member.kind == JSON_NULL)
        return error_set(error, ERROR_INVALID, "the body needs {%s}, which is %s",
                         source->body->text, member.kind == JSON_NULL ? "null" : "missing");
    event->body = member.text.data ? member.text : span_of_text("");
    bool is_text = member.kind == JSON_STRING && !is_json(event->body, source->pointers);
    event->content_type = is_text ? "text/plain; charset=utf-8" : "application/json";
    return true;
}

static bool read_body(const struct bridge_source *source, struct mapped_event *event,
                      GError **error)
{
    event->body = event->parts.body.bytes;
    event->content_type =
        source->format == FORMAT_BYTES ? "application/octet-stream" : "application/json";
    if (source->body && !pick_member(source, event, error))
        return false;
    event->content_type = source->content_type ?: event->content_type;
    if (event->body.size > EVENT_MAX_BODY)
        return error_set(error, ERROR_TOO_LARGE, "the body is %zu bytes long; the limit is 1 MiB",
                         event->body.size);
    return event->parts.key.size <= MAPPING_MAX_KEY ||
           error_set(error, ERROR_TOO_LARGE, "the key is %zu bytes long; the limit is 64 KiB",
                     event->parts.key.size);
}

/* A filter runs as soon as it lacks nothing, so what it passes over need not be usable. `newest`
 * are the kinds of selector that have just become known. */
static bool is_filtered(const struct bridge_source *source, struct mapped_event *event,
                        unsigned newest)
{
    unsigned kinds = filter_kinds(source->filter);
    unsigned needs = kinds & SELECT_NAMES ? SELECT_NAMES : kinds & SELECT_POINTER;
    return needs == newest && !filter_matches(source->filter, &event->parts);
}

static enum mapping_outcome map(const struct bridge_source *source,
                                const struct source_record *record,
                                const struct record_schema *schema, struct mapped_event *event,
                                GError **error)
{
    if (!record->value.data)
        return MAPPING_TOMBSTONE;
    if (is_filtered(source, event, 0))
        return MAPPING_FILTERED;
    if (!read_value(source, record->value, schema, event, error))
        return MAPPING_FAILED;
    if (is_filtered(source, event, SELECT_POINTER))
        return MAPPING_FILTERED;
    if (!read_names(source, record, event, error))
        return MAPPING_FAILED;
    if (is_filtered(source, event, SELECT_NAMES))
        return MAPPING_FILTERED;
    return read_body(source, event, error) ? MAPPED : MAPPING_FAILED;
}

enum mapping_outcome mapping_apply(const struct bridge_source *source,
                                   const struct source_record *record,
                                   const struct record_schema *schema, struct mapped_event *event,
                                   GError **error)
{
    event->parts = (struct event_parts){.header = find_header,
                                        .header_context = (void *)record,
                                        .key = record->key,
                                        .topic = record->topic};
    enum mapping_outcome outcome = map(source, record, schema, event, error);
    g_prefix_error(error, "source %s: ", source->name);
    return outcome;
}

void mapped_event_clear(struct mapped_event *event)
{
    json_body_clear(&event->parts.body);
    g_clear_pointer(&event->decoded, g_free);
}

rd_kafka_headers_t *mapped_event_headers(const struct mapped_event *event)
{
    static const char *const kept[] = {TRACEPARENT, TRACESTATE};
    rd_kafka_headers_t *headers = rd_kafka_headers_new(4 + G_N_ELEMENTS(kept));
    rd_kafka_header_add(headers, "ce_id", -1, event->id, -1);
    rd_kafka_header_add(headers, "ce_type", -1, event->type, -1);
    rd_kafka_header_add(headers, "ce_accountid", -1, event->account, -1);
    rd_kafka_header_add(headers, "content-type", -1, event->content_type, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
        struct span value = find_header(event->parts.header_context, kept[i]);
        if (value.size > 0 && value.size <= TRACESTATE_MAX_BYTES)
            rd_kafka_header_add(headers, kept[i], -1, value.data, (ssize_t)value.size);
    }
    return headers;
}
