/* `status`: the fleet at a glance. It asks Kafka and PostgreSQL, so no role needs to be running. */
#include "cli/options.h"
#include "cli/output/print.h"
#include "cli/status/screen.h"
#include "cli/status/sources.h"
#include "cli/status/webhooks.h"
#include "common/base/clock.h"
#include "common/kafka/lag/lag.h"
#include "common/process/process.h"

#include <stdlib.h>
#include <unistd.h>

#define STATEMENT_MS (10 * SECOND_MS)
#define DEFAULT_INTERVAL_MS (5 * SECOND_MS)
#define CLEAR_SCREEN "\033[H\033[2J"

static json_object *show_group(const struct group_lag *lag)
{
    json_object *group = json_object_new_object();
    json_set_text(group, "group", lag->name);
    json_object_object_add(group, "consumers",
                           lag->members < 0 ? NULL : json_object_new_int(lag->members));
    json_set_int(group, "unreadRecords", lag->unread.records);
    json_set_int(group, "unreadSeconds", lag->unread.age / SECOND_MS);
    json_set_int(group, "unfinishedSeconds", lag->unfinished_age / SECOND_MS);
    json_set_int(group, "transactionBlockedRecords", lag->blocked.records);
    json_set_int(group, "transactionBlockedSeconds", lag->blocked.age / SECOND_MS);
    return group;
}

static void add_group(void *list, const struct group_lag *lag)
{
    json_object_array_add(list, show_group(lag));
}

static json_object *show_groups(const struct lag_report *report)
{
    json_object *list = json_object_new_array();
    for (int group = 0; group < LAG_GROUPS; group++)
        add_group(list, &report->groups[group]);
    return list;
}

static json_object *show_retries(const struct lag_report *report)
{
    json_object *list = json_object_new_array();
    for (guint i = 0; i < report->retries->len; i++) {
        const struct retry_lag *lag = &g_array_index(report->retries, struct retry_lag, i);
        json_object *topic = json_object_new_object();
        json_set_text(topic, "topic", lag->topic);
        json_set_int(topic, "waitingRecords", lag->waiting);
        json_set_int(topic, "overdueRecords", lag->overdue.records);
        json_set_int(topic, "overdueSeconds", lag->overdue.age / SECOND_MS);
        json_object_array_add(list, topic);
    }
    return list;
}

static bool add_lag(struct lag_meter *meter, json_object *status, GError **error)
{
    g_autoptr(lag_report) report = lag_measure(meter, error);
    if (!report)
        return false;
    lag_count_members(meter, report);
    json_object_object_add(status, "groups", show_groups(report));
    json_object_object_add(status, "retryTopics", show_retries(report));
    return true;
}

/* False if a part is missing. */
static bool show_status(const struct invocation *invocation, struct lag_meter *meter, struct db *db)
{
    g_autoptr(json_object) status = json_object_new_object();
    g_autoptr(GError) kafka = NULL;
    g_autoptr(GError) database = NULL;
    const char *account = invocation_option(invocation, "account");
    if (!status_add_webhooks(db, account, status, &database) && account &&
        database->code == ERROR_INVALID) {
        command_fail("%s", database->message);
        return false;
    }
    json_set_text(status, "kafkaError", add_lag(meter, status, &kafka) ? NULL : kafka->message);
    g_autoptr(GError) bridge = NULL;
    if (!kafka && invocation->settings->bridge_config)
        status_measure_sources(invocation->settings, add_group,
                               json_object_object_get(status, "groups"), &bridge);
    json_set_text(status, "bridgeError", bridge ? bridge->message : NULL);
    json_set_text(status, "databaseError", database ? database->message : NULL);
    json_set_time(status, "at", clock_now());

    if (invocation_option(invocation, "json")) {
        print_json(status);
    } else if (invocation_option(invocation, "watch")) {
        printf("%s", isatty(STDOUT_FILENO) ? CLEAR_SCREEN : "");
        status_print_screen(status);
        putchar('\n');
    } else {
        status_print_screen(status);
    }
    return !kafka && !bridge && !database;
}

static int run_status(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    int64_t interval = DEFAULT_INTERVAL_MS;
    if (!option_duration(invocation, "interval", &interval, &error))
        return usage_fail(error);
    bool watching = invocation_option(invocation, "watch") != NULL;
    if (watching)
        process_catch_signals();

    g_autoptr(lag_meter) meter = lag_meter_new(invocation->settings, &error);
    if (!meter)
        return usage_fail(error);
    g_autoptr(db_t) db = db_new(invocation->settings->database_url, STATEMENT_MS);
    db_accept_standby(db);
    bool whole = show_status(invocation, meter, db);
    while (watching && fflush(stdout) == 0 && process_sleep(interval))
        show_status(invocation, meter, db);
    return whole || watching ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command status_command = {
    .name = "status",
    .summary = "Shows lag, waiting retries, and the webhooks in most trouble.\n"
               "No role needs to be running. Without Kafka or PostgreSQL, it shows the rest and "
               "exits with 1.",
    .example = "hookfleet status --account acme --watch",
    .settings = USES_KAFKA | USES(DATABASE_URL) | USES(BRIDGE_CONFIG),
    .optional = USES(BRIDGE_CONFIG),
    .options =
        (const struct command_option[]){
            {"account", "ID", "show what this account's deliveries wait for, and since when"},
            {"watch", NULL, "show it again and again, until interrupted"},
            {"interval", "DURATION", "the pause between them (default: 5s)"},
            JSON_OPTION,
            {0},
        },
    .run = run_status,
};
