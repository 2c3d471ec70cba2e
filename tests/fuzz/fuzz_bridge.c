/* The bridge's file, a bar and a record's value: the file is whole or refused with a reason, and
 * what it makes of the record is an event that the producer takes. */
#include "bridge/rules/mapping.h"
#include "common/rules/event.h"
#include "common/rules/retry.h"
#include "tests/fuzz/fuzz.h"

static void map(const struct bridge_source *source, struct span value)
{
    struct source_record record = {
        .cluster = "c", .topic = "t", .key = span_of_text("k"), .value = value};
    struct record_schema json_schema = {0};
    bool is_framed = source_record_needs_schema(source, &record, &json_schema.id);
    g_auto(mapped_event_t) mapped = {0};
    GError *error = NULL;
    enum mapping_outcome outcome =
        mapping_apply(source, &record, is_framed ? &json_schema : NULL, &mapped, &error);
    if (!explained(outcome != MAPPING_FAILED, &error) || outcome != MAPPED)
        return;
    struct event_source written = {.value = mapped.body,
                                   .content_type = span_of_text(mapped.content_type),
                                   .ce_id = span_of_text(mapped.id),
                                   .ce_type = span_of_text(mapped.type),
                                   .ce_account = span_of_text(mapped.account)};
    struct event event;
    if (event_parse(&written, NULL, &event, NULL))
        event_clear(&event);
    else
        g_assert_true(event_is_structured(written.content_type)); /* may name another account */
}

FUZZ
{
    static struct settings settings = {.topic_prefix = "fleet"};
    if (!settings.retry_delays)
        settings.retry_delays = retry_schedule_parse("10s", NULL);
    size_t size = strcspn(text, "|");
    g_autofree char *file = g_strndup(text, size);
    /* Two keys name files, which are not the fuzzer's to open. */
    if (!g_utf8_validate(file, -1, NULL) || strstr(file, "kafka"))
        return;
    GError *error = NULL;
    g_autoptr(bridge_config_t) config = bridge_config_parse(file, &settings, &error);
    explained(config != NULL, &error);
    for (size_t i = 0; config && text[size] && i < config->source_count; i++)
        map(&config->sources[i], span_of(bytes.data + size + 1, bytes.size - size - 1));
}
