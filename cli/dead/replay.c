/* `dead replay`: puts dead records back where they came from. A record is noted as replayed only
 * after Kafka has acknowledged it, so a replay that is cut short repeats records and loses none. */
#include "cli/dead/bridged.h"
#include "cli/dead/choice.h"
#include "cli/options.h"
#include "cli/output/progress.h"
#include "cli/servers/blocking_writer.h"
#include "cli/servers/waiting.h"
#include "common/base/log.h"
#include "common/kafka/topics.h"

#include <inttypes.h>
#include <stdlib.h>

struct replay {
    const struct settings *settings;
    struct dead_choice *choice;
    struct blocking_writer *writer;
    struct bridged_replay *bridged;
    struct progress progress;
    int64_t replayed;
    int64_t left_behind;
};

static rd_kafka_headers_t *original_headers(const struct dead_record *record)
{
    rd_kafka_headers_t *headers = rd_kafka_headers_new(record->own_headers);
    for (size_t i = 0; i < record->own_headers; i++) {
        struct span value;
        const char *name = dead_record_header(record, i, &value);
        rd_kafka_header_add(headers, name, -1, value.data, (ssize_t)value.size);
    }
    return headers;
}

/* Succeeds and sets `obstacle` for a record that cannot be replayed. */
static bool send_record(struct replay *replay, const struct dead_record *record, GError **obstacle,
                        GError **error)
{
    g_autofree char *origin = g_strndup(record->origin_topic.data, record->origin_topic.size);
    g_auto(GStrv) ours = topics_needed(replay->settings);
    if (record->cut)
        error_report(obstacle, ERROR_INVALID, "only its start was kept; emit the event again");
    else if (origin && g_strv_contains((const char *const *)ours, origin))
        return blocking_writer_send(replay->writer, origin, record->key, record->value,
                                    original_headers(record), error);
    else if (origin && record->bridge_source.data)
        return bridged_replay_send(replay->bridged, record, replay->writer, obstacle, error);
    else
        error_report(obstacle, ERROR_INVALID, "it does not come from one of this fleet's topics");
    return true;
}

static bool replay_record(void *context, struct dead_record *record, GError **error)
{
    struct replay *replay = context;
    if (!dead_choice_takes(replay->choice, record))
        return true;
    g_autoptr(GError) obstacle = NULL;
    if (!send_record(replay, record, &obstacle, error))
        return false;
    if (obstacle) {
        progress_clear(&replay->progress);
        command_fail("%s cannot be replayed: %s", record->id, obstacle->message);
        replay->left_behind++;
        return true;
    }
    record->replayed = true;
    progress_show(&replay->progress, ++replay->replayed);
    return true;
}

static bool replay_chosen(struct replay *replay, int64_t wait, GError **error)
{
    g_autoptr(dead_reader_t) reader =
        dead_reader_open(replay->settings, replay->choice->with_replayed, wait, error);
    g_autofree char *events = topic_name(replay->settings, TOPIC_EVENTS);
    g_autoptr(blocking_writer_t) writer =
        reader ? blocking_writer_open(replay->settings, events, wait, error) : NULL;
    if (!writer)
        return false;
    replay->writer = writer;
    bool done = dead_reader_scan(reader, replay_record, replay, error) &&
                blocking_writer_flush(writer, error) &&
                (replay->replayed == 0 || dead_reader_remember(reader, writer, error));
    replay->writer = NULL;
    progress_clear(&replay->progress);
    return done;
}

static int run_dead_replay(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    g_auto(dead_choice_t) choice = {0};
    int64_t wait = DEFAULT_WAIT_MS;
    if (!dead_choice_init(&choice, invocation, &error) ||
        !option_duration(invocation, "wait", &wait, &error))
        return usage_fail(error);

    log_set_role("dead");
    g_autoptr(bridged_replay_t) bridged = bridged_replay_new(invocation->settings);
    struct replay replay = {.settings = invocation->settings,
                            .bridged = bridged,
                            .choice = &choice,
                            .progress = {.what = "records replayed"}};
    if (!replay_chosen(&replay, wait, &error))
        return command_fail("%s%s", error->message,
                            replay.replayed ? "; running this again may repeat some records" : "");
    if (invocation_option(invocation, "json"))
        printf("{\"replayed\":%" PRId64 ",\"leftBehind\":%" PRId64 "}\n", replay.replayed,
               replay.left_behind);
    else
        printf("Replayed %" PRId64 " %s.\n", replay.replayed,
               replay.replayed == 1 ? "record" : "records");
    if (!dead_choice_check_found(&choice, &error))
        return command_fail("%s", error->message);
    return replay.left_behind ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command dead_replay_command = {
    .name = "dead replay",
    .operands = "[ID...]",
    .max_operands = G_MAXINT,
    .summary = "Puts dead records back on the topic they came from, as they were.\n"
               "Without ids it takes those that `dead list` shows, so each is replayed once.\n"
               "One that is still unusable comes back under a new id.\n"
               "Those of the bridge are mapped by its file as it is now, and become events.",
    .example = "hookfleet dead replay --reason 'is unknown'",
    .settings = USES_KAFKA | USES(BRIDGE_CONFIG) | USES(CA_FILE),
    .optional = USES(BRIDGE_CONFIG),
    .options = (const struct command_option[]){REASON_OPTION, WAIT_OPTION, JSON_OPTION, {0}},
    .run = run_dead_replay,
};
