/* The commands that run the fleet's roles. */
#include "api/api.h"
#include "api/rules/console_config.h"
#include "api/rules/defaults.h"
#include "bridge/bridge.h"
#include "bridge/config/config.h"
#include "cli/options.h"
#include "common/process/runner.h"
#include "dispatcher/dispatcher.h"
#include "producer/producer.h"
#include "recorder/recorder.h"
#include "scheduler/scheduler.h"

#define RUNS(function, ...) \
    static int function(const struct invocation *invocation) \
    { \
        return roles_run((const struct role_type *[]){__VA_ARGS__, NULL}, invocation->settings); \
    }

RUNS(run_producer, &producer_role)
RUNS(run_dispatcher, &dispatcher_role)
RUNS(run_scheduler, &scheduler_role)
RUNS(run_recorder, &recorder_role)

/* A mistake in a setting's file is reported as one in any other setting is, before anything
 * starts. */
static int run_checked(const struct role_type *const *types, const struct settings *settings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(console_config_t) console = console_config_read(settings->console_config, &error);
    if (!console)
        g_prefix_error(&error, "HOOKFLEET_CONSOLE_CONFIG (--console-config): ");
    else if (!defaults_check(settings->webhook_defaults, &error))
        g_prefix_error(&error, "HOOKFLEET_WEBHOOK_DEFAULTS (--webhook-defaults): ");
    else if (settings->bridge_config)
        bridge_config_free(bridge_config_load(settings, &error));
    return error ? usage_fail(error) : roles_run(types, settings);
}

static int run_api(const struct invocation *invocation)
{
    return run_checked((const struct role_type *[]){&api_role, NULL}, invocation->settings);
}

static int serve(const struct invocation *invocation)
{
    const struct role_type *bridge = invocation->settings->bridge_config ? &bridge_role : NULL;
    const struct role_type *types[] = {
        &producer_role, &dispatcher_role, &scheduler_role, &recorder_role, &api_role, bridge, NULL};
    return run_checked(types, invocation->settings);
}

static int run_bridge(const struct invocation *invocation)
{
    return run_checked((const struct role_type *[]){&bridge_role, NULL}, invocation->settings);
}

const struct command serve_command = {
    .name = "serve",
    .summary = "Runs the next five roles in one process, and the bridge if it has a file.",
    .example = "hookfleet serve --kafka-brokers kafka:9092 --listen :8080",
    /* NOLINTBEGIN(misc-redundant-expression): the roles share settings */
    .settings = PRODUCER_SETTINGS | DISPATCHER_SETTINGS | SCHEDULER_SETTINGS | RECORDER_SETTINGS |
                API_SETTINGS | BRIDGE_SETTINGS,
    /* NOLINTEND(misc-redundant-expression) */
    .optional = USES(BRIDGE_CONFIG),
    .run = serve,
};

const struct command producer_command = {
    .name = "producer",
    .summary = "Turns each event into a delivery for every subscribed webhook.",
    .example = "hookfleet producer --default-account acme",
    .settings = PRODUCER_SETTINGS,
    .run = run_producer,
};

const struct command dispatcher_command = {
    .name = "dispatcher",
    .summary = "Signs deliveries and POSTs them.",
    .example = "hookfleet dispatcher --allow-networks 10.20.0.0/16",
    .settings = DISPATCHER_SETTINGS,
    .run = run_dispatcher,
};

const struct command scheduler_command = {
    .name = "scheduler",
    .summary = "Returns deliveries from the retry topics as they fall due.",
    .example = "hookfleet scheduler --ops-listen :9464",
    .settings = SCHEDULER_SETTINGS,
    .run = run_scheduler,
};

const struct command recorder_command = {
    .name = "recorder",
    .summary = "Writes history to PostgreSQL, and drops it when it is old.",
    .example = "hookfleet recorder --retention 90d",
    .settings = RECORDER_SETTINGS,
    .run = run_recorder,
};

const struct command api_command = {
    .name = "api",
    .summary = "Serves the REST API and the console.",
    .example = "hookfleet api --listen :8080",
    .settings = API_SETTINGS,
    .run = run_api,
};

const struct command bridge_command = {
    .name = "bridge",
    .summary = "Turns records on your own topics into events.",
    .example = "hookfleet bridge --bridge-config bridge.json",
    .settings = BRIDGE_SETTINGS,
    .run = run_bridge,
};
