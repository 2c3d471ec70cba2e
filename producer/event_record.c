#include "producer/event_record.h"

/* False past the last. */
static bool header_at(const struct record *record, size_t index, const char **name,
                      struct span *value)
{
    rd_kafka_headers_t *headers = NULL;
    const void *data = NULL;
    size_t size = 0;
    bool found = rd_kafka_message_headers(record->message, &headers) == 0 &&
                 rd_kafka_header_get_all(headers, index, name, &data, &size) == 0;
    *value = span_of(data, size);
    return found;
}

bool event_record_parse(const struct record *record, const char *default_account,
                        struct event *event, GError **error)
{
    struct event_source source = {.value = record->value};
    const char *name = NULL;
    struct span value;
    for (size_t i = 0; header_at(record, i, &name, &value); i++)
        event_source_add_header(&source, name, value);
    return event_parse(&source, default_account, event, error);
}

struct uuid event_record_derive_id(int partition, int64_t offset, int64_t appended_at,
                                   const struct uuid *webhook)
{
    struct {
        uint64_t partition;
        uint64_t offset;
        struct uuid webhook;
    } seed = {GUINT64_TO_BE((uint64_t)partition), GUINT64_TO_BE((uint64_t)offset),
              webhook ? *webhook : (struct uuid){{0}}};
    return uuid_derive(appended_at, span_of(&seed, sizeof seed));
}

struct uuid event_record_identify(const struct record *record, struct event *event)
{
    struct uuid body_id = event_record_derive_id(record->partition->number, record->offset,
                                                 record->appended_at, NULL);
    if (!*event->id)
        event_give_id(event, uuid_format(&body_id).text);
    return body_id;
}

/* Of two with one name, the later wins. */
static struct span find_header(void *record, const char *wanted)
{
    struct span found = {0};
    const char *name = NULL;
    struct span value;
    for (size_t i = 0; header_at(record, i, &name, &value); i++) {
        if (g_ascii_strcasecmp(name, wanted) == 0)
            found = value;
    }
    return found;
}

struct event_parts event_record_parts(const struct record *record, const struct event *event)
{
    return (struct event_parts){.body = json_body_of(event->body, NULL),
                                .header = find_header,
                                .header_context = (void *)record,
                                .key = record->key,
                                .id = event->id,
                                .type = event->type,
                                .account = event->account};
}
