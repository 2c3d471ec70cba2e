/* `bridge check`: shows how the bridge's file was read, and what it would make of real records. */
#include "cli/bridge/sample.h"
#include "cli/options.h"
#include "cli/output/print.h"
#include "cli/output/table.h"
#include "common/base/clock.h"
#include "common/kafka/reading/consumer.h"

#include <stdlib.h>

#define MOST_SAMPLED 1000
#define BODY_SHOWN 2000

static json_object *show_source(const struct bridge_source *source)
{
    json_object *shown = json_object_new_object();
    g_autofree char *topics = g_strjoinv(",", (char **)source->topics);
    json_set_text(shown, "source", source->name);
    json_set_text(shown, "topics", topics);
    json_set_text(shown, "brokers", source->brokers);
    json_set_text(shown, "format", source_format_names[source->format]);
    json_set_text(shown, "account", source->account->text);
    json_set_text(shown, "type", source->type->text);
    json_set_text(shown, "id", source->id ? source->id->text : NULL);
    json_set_text(shown, "body", source->body ? source->body->text : NULL);
    json_set_text(shown, "contentType", source->content_type);
    json_set_bool(shown, "filtered", source->filter != NULL);
    if (source->start_at > 0)
        json_set_time(shown, "startAt", source->start_at);
    else
        json_set_text(shown, "startAt",
                      source->start_at == START_AT_LATEST ? "latest" : "earliest");
    return shown;
}

static void print_body(json_object *record)
{
    g_autoptr(GBytes) body = json_get_bytes(record, "body");
    struct span bytes = span_of_bytes(body);
    print_block(span_of(bytes.data, MIN(bytes.size, BODY_SHOWN)));
    if (bytes.size > BODY_SHOWN)
        print_line("    ... %zu bytes in all", bytes.size);
}

static void print_record(json_object *record)
{
    const char *outcome = json_get_text(record, "outcome");
    g_autofree char *place =
        g_strdup_printf("%s [%s] at %s", json_get_text(record, "topic"),
                        json_get_text(record, "partition"), json_get_text(record, "offset"));
    if (json_get_text(record, "reason")) {
        print_line("%s would go to the dead topic: %s", place, json_get_text(record, "reason"));
    } else if (json_get_text(record, "id")) {
        print_line("%s: %s for account %s, with id %s, as %s", place, json_get_text(record, "type"),
                   json_get_text(record, "account"), json_get_text(record, "id"),
                   json_get_text(record, "contentType"));
        print_body(record);
    } else {
        print_line("%s would be passed over (%s)", place, outcome);
    }
}

static void print_sample(const char *source, json_object *sample)
{
    json_object *missing = json_object_object_get(sample, "missingTopics");
    json_object *records = json_object_object_get(sample, "records");
    putchar('\n');
    for (size_t i = 0; i < json_object_array_length(missing); i++)
        print_line("Source %s has no topic %s yet.", source,
                   json_object_get_string(json_object_array_get_idx(missing, i)));
    if (json_object_array_length(records) == 0)
        print_line("Source %s has no records.", source);
    else
        print_line("The newest records of source %s:", source);
    for (size_t i = 0; i < json_object_array_length(records); i++)
        print_record(json_object_array_get_idx(records, i));
}

static void print_sources(json_object *sources)
{
    static const struct column columns[] = {
        {"SOURCE", "source"},   {"TOPICS", "topics"}, {"FORMAT", "format"},
        {"ACCOUNT", "account"}, {"TYPE", "type"},     {"ID", "id"},
        {"BODY", "body"},       {"START", "startAt"}, {0}};
    print_rows(sources, columns, "");
    for (size_t i = 0; i < json_object_array_length(sources); i++) {
        json_object *source = json_object_array_get_idx(sources, i);
        json_object *sample = json_object_object_get(source, "sample");
        if (sample)
            print_sample(json_get_text(source, "source"), sample);
    }
}

static int run_check(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    int64_t count = 0;
    g_autoptr(bridge_config_t) config = bridge_config_load(invocation->settings, &error);
    if (!config || !option_number(invocation, "sample", 1, MOST_SAMPLED, &count, &error))
        return usage_fail(error);

    int status = EXIT_SUCCESS;
    g_autoptr(json_object) sources = json_object_new_array();
    for (size_t i = 0; i < config->source_count; i++) {
        const struct bridge_source *source = &config->sources[i];
        json_object *shown = show_source(source);
        json_object_array_add(sources, shown);
        if (count > 0)
            json_object_object_add(shown, "sample",
                                   sample_take(source, invocation->settings, count, &error));
        if (error)
            status = command_fail("cannot sample source %s: %s", source->name, error->message);
        g_clear_error(&error);
    }
    if (invocation_option(invocation, "json"))
        print_json(sources);
    else
        print_sources(sources);
    return status;
}

static setting_set needless(const struct invocation *invocation)
{
    return invocation_option(invocation, "sample")
               ? 0
               : USES(KAFKA_BROKERS) | USES(KAFKA_CONFIG) | USES(KAFKA_TOKEN_FILE) | USES(CA_FILE);
}

const struct command bridge_check_command = {
    .name = "bridge check",
    .summary = "Checks the bridge's file, and shows how it was read.\n"
               "It commits nothing, and emits nothing.",
    .example = "hookfleet bridge check --bridge-config bridge.json --sample 5",
    .settings = USES_KAFKA | USES(BRIDGE_CONFIG) | USES(CA_FILE),
    .needless = needless,
    .options =
        (const struct command_option[]){
            {"sample", "N", "also show what each source's newest N records would become"},
            JSON_OPTION,
            {0},
        },
    .run = run_check,
};
