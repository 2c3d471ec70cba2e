#include "common/kafka/reading/record.h"

void record_clear(struct record *record)
{
    g_clear_pointer(&record->storage, rd_kafka_event_destroy);
}
