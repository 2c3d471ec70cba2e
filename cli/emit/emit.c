/* `emit`: puts JSON events on the events topic. A file is checked whole before anything is sent;
 * a pipe, which may never end, is sent as it comes. */
#include "cli/emit/event_reader.h"
#include "cli/options.h"
#include "cli/output/progress.h"
#include "cli/servers/blocking_writer.h"
#include "cli/servers/waiting.h"
#include "common/base/log.h"
#include "common/kafka/topics.h"
#include "common/rules/event.h"
#include "common/selectors/selector.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct emission {
    const struct invocation *invocation;
    FILE *input;
    const char *input_name;
    const char *topic;
    const struct selector *selector; /* of the key; or NULL */
    const struct pointer_set *pointers;
    GString *key;                   /* the last event's */
    struct blocking_writer *writer; /* NULL while only checking */
    struct progress progress;
    int64_t count;
};

static bool select_key(struct emission *emission, const struct event *event, GError **error)
{
    if (!emission->selector)
        return true;
    struct event_parts parts = {.body = json_body_of(event->body, emission->pointers),
                                .id = event->id,
                                .type = event->type,
                                .account = event->account};
    struct json_value value = selector_get(emission->selector, &parts);
    g_string_truncate(emission->key, 0);
    if (value.kind != JSON_NULL && value.text.size <= EVENT_MAX_KEY)
        g_string_append_len(emission->key, value.text.data, (gssize)value.text.size);
    json_body_clear(&parts.body);
    return emission->key->len > 0 ||
           error_set(error, ERROR_INVALID, "the event has no key of 1 to %d bytes at %s",
                     EVENT_MAX_KEY, emission->selector->text);
}

static bool next_event(struct emission *emission, struct event_reader *reader, struct span *body,
                       bool *is_cloud_event, GError **error)
{
    if (!event_reader_next(reader, body, error))
        return false;
    if (!body->data)
        return true;
    struct event event;
    if (!event_parse(&(struct event_source){.value = *body},
                     emission->invocation->settings->default_account, &event, error)) {
        event_reader_locate(reader, error);
        return false;
    }
    *is_cloud_event = event.has_specversion;
    bool has_key = select_key(emission, &event, error);
    if (!has_key)
        event_reader_locate(reader, error);
    event_clear(&event);
    return has_key;
}

/* A file has no media type, so a CloudEvent is known by its own mark. */
static rd_kafka_headers_t *headers_for(bool is_cloud_event)
{
    if (!is_cloud_event)
        return NULL;
    rd_kafka_headers_t *headers = rd_kafka_headers_new(1);
    rd_kafka_header_add(headers, "content-type", -1, EVENT_STRUCTURED_TYPE, -1);
    return headers;
}

/* Goes through the input once, sending if there is a writer. */
static bool read_events(struct emission *emission, GError **error)
{
    g_autoptr(event_reader_t) reader = event_reader_new(emission->input);
    for (emission->count = 0;; emission->count++) {
        progress_show(&emission->progress, emission->count);
        struct span body;
        bool is_cloud_event = false;
        if (!next_event(emission, reader, &body, &is_cloud_event, error)) {
            g_prefix_error(error, "%s, ", emission->input_name);
            return false;
        }
        if (!body.data)
            return emission->count > 0 ||
                   error_set(error, ERROR_INVALID, "%s holds no event", emission->input_name);
        struct span key =
            span_of(emission->selector ? emission->key->str : NULL, emission->key->len);
        if (emission->writer && !blocking_writer_send(emission->writer, emission->topic, key, body,
                                                      headers_for(is_cloud_event), error))
            return false;
    }
}

static bool check_events(struct emission *emission, GError **error)
{
    emission->progress = (struct progress){.what = "events checked"};
    bool usable = read_events(emission, error);
    progress_clear(&emission->progress);
    return usable;
}

static bool check_if_file(struct emission *emission, GError **error)
{
    struct stat status;
    if (fstat(fileno(emission->input), &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    off_t start = ftello(emission->input);
    return check_events(emission, error) &&
           (fseeko(emission->input, start, SEEK_SET) == 0 ||
            error_set(error, ERROR_INTERNAL, "%s: %s", emission->input_name, g_strerror(errno)));
}

static int report_success(const struct emission *emission)
{
    const char *noun = emission->count == 1 ? "event" : "events";
    if (invocation_option(emission->invocation, "json"))
        printf("{\"%s\":%" PRId64 "}\n", emission->writer ? "emitted" : "checked", emission->count);
    else if (emission->writer)
        printf("Emitted %" PRId64 " %s to %s.\n", emission->count, noun, emission->topic);
    else
        printf("Checked %" PRId64 " %s and emitted nothing.\n", emission->count, noun);
    return EXIT_SUCCESS;
}

static int send_events(struct emission *emission)
{
    emission->progress = (struct progress){.what = "events sent", .total = emission->count};
    if (isatty(fileno(emission->input))) {
        fputs("Type or paste events; Ctrl-D ends.\n", stderr);
        emission->progress.next_draw = INT64_MAX;
    }
    g_autoptr(GError) read_error = NULL;
    g_autoptr(GError) kafka_error = NULL;
    bool all_read = read_events(emission, &read_error);
    bool all_acknowledged = blocking_writer_flush(emission->writer, &kafka_error);
    progress_clear(&emission->progress);
    if (all_read && all_acknowledged)
        return report_success(emission);
    int64_t acknowledged = blocking_writer_acknowledged(emission->writer);
    if (!all_acknowledged)
        return command_fail("%s; it has acknowledged %" PRId64 ", and others may have arrived too",
                            kafka_error->message, acknowledged);
    if (acknowledged == 0)
        return command_fail("%s; nothing was emitted", read_error->message);
    return command_fail("%s; the %" PRId64 " before it %s emitted, and none after",
                        read_error->message, acknowledged, acknowledged == 1 ? "was" : "were");
}

static int emit_input(struct emission *emission, int64_t wait)
{
    g_autoptr(GError) error = NULL;
    if (invocation_option(emission->invocation, "check"))
        return check_events(emission, &error) ? report_success(emission)
                                              : command_fail("%s", error->message);
    if (!check_if_file(emission, &error))
        return command_fail("%s; nothing was emitted", error->message);
    g_autoptr(blocking_writer_t) writer =
        blocking_writer_open(emission->invocation->settings, emission->topic, wait, &error);
    if (!writer)
        return command_fail("%s; nothing was emitted", error->message);
    emission->writer = writer;
    int status = send_events(emission);
    emission->writer = NULL;
    return status;
}

static int run_emit(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    int64_t wait = DEFAULT_WAIT_MS;
    if (!option_duration(invocation, "wait", &wait, &error))
        return usage_fail(error);
    const char *key_option = invocation_option(invocation, "key");
    g_autoptr(selector_t) selector =
        key_option ? selector_parse(key_option, SELECT_POINTER | SELECT_NAMES, &error) : NULL;
    if (key_option && !selector) {
        g_prefix_error(&error, "--key ");
        return usage_fail(error);
    }
    g_autoptr(pointer_set_t) pointers = pointer_set_new();
    pointer_set_add(pointers, selector ? selector->pointer : NULL);
    g_autoptr(GString) key = g_string_new(NULL);

    log_set_role("emit");
    g_autofree char *topic = topic_name(invocation->settings, TOPIC_EVENTS);
    struct emission emission = {.invocation = invocation,
                                .input = stdin,
                                .input_name = "standard input",
                                .topic = topic,
                                .selector = selector,
                                .pointers = pointers,
                                .key = key};
    if (invocation->operand_count == 0 || strcmp(invocation->operands[0], "-") == 0)
        return emit_input(&emission, wait);

    emission.input_name = invocation->operands[0];
    emission.input = fopen(emission.input_name, "rbe");
    if (!emission.input)
        return command_fail("%s: %s", emission.input_name, g_strerror(errno));
    int status = emit_input(&emission, wait);
    fclose(emission.input);
    return status;
}

static setting_set needless_settings(const struct invocation *invocation)
{
    return invocation_option(invocation, "check") ? USES(KAFKA_BROKERS) | USES(KAFKA_CONFIG) : 0;
}

const struct command emit_command = {
    .name = "emit",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "Puts JSON events on the events topic, from a file or standard input.\n"
               "It takes one object, JSON Lines or an array, and sends each object's own bytes.\n"
               "If the fleet has a default account, give emit the same one.",
    .example = "echo '{\"type\": \"invoice.paid\", \"accountId\": \"acme\"}' | hookfleet emit",
    .settings = (USES_KAFKA & ~USES(RETRY_DELAYS)) | USES(DEFAULT_ACCOUNT),
    .needless = needless_settings,
    .options =
        (const struct command_option[]){
            {"key", "SELECTOR", "each event's Kafka key, such as /data/id, for ordered webhooks"},
            {"check", NULL, "only check the events"},
            WAIT_OPTION,
            JSON_OPTION,
            {0},
        },
    .run = run_emit,
};
