/* The commands that run the fleet's roles. */
#include "api/api.h"
#include "cli/command.h"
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

RUNS(serve, &producer_role, &dispatcher_role, &scheduler_role, &recorder_role, &api_role)
RUNS(run_producer, &producer_role)
RUNS(run_dispatcher, &dispatcher_role)
RUNS(run_scheduler, &scheduler_role)
RUNS(run_recorder, &recorder_role)
RUNS(run_api, &api_role)

const struct command serve_command = {
    .name = "serve",
    .summary = "Runs the next five roles in one process.",
    .example = "hookfleet serve --kafka-brokers kafka:9092 --listen :8080",
    /* NOLINTNEXTLINE(misc-redundant-expression): the roles share settings */
    .settings = PRODUCER_SETTINGS | DISPATCHER_SETTINGS | SCHEDULER_SETTINGS | RECORDER_SETTINGS |
                API_SETTINGS,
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
