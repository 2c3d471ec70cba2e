#include "common/kafka/writing/pending_record.h"

#define RECORD_OVERHEAD 256

static struct span copy_into(uint8_t *place, struct span bytes)
{
    return bytes.data ? span_of(memcpy(place, bytes.data, bytes.size), bytes.size) : bytes;
}

struct pending_record *pending_record_new(const struct outgoing *outgoing)
{
    size_t size = outgoing->message ? protobuf_c_message_get_packed_size(outgoing->message)
                                    : outgoing->value.size;
    struct pending_record *record = g_malloc(sizeof *record + outgoing->key.size + size);
    *record = (struct pending_record){.link.data = record,
                                      .topic = outgoing->topic,
                                      .headers = outgoing->headers,
                                      .written = outgoing->written,
                                      .failed = outgoing->failed};
    uint8_t *value = record->bytes + outgoing->key.size;
    record->key = copy_into(record->bytes, outgoing->key);
    record->value = outgoing->message
                        ? span_of(value, protobuf_c_message_pack(outgoing->message, value))
                        : copy_into(value, outgoing->value);
    return record;
}

void pending_record_free(struct pending_record *record)
{
    g_clear_pointer(&record->headers, rd_kafka_headers_destroy);
    g_free(record);
}

size_t pending_record_weight(const struct pending_record *record)
{
    return record->key.size + record->value.size + RECORD_OVERHEAD;
}
