/* Runs two roles behind a real ops server, on a steady clock that the test can move. */
#include "common/base/clock.h"
#include "common/http/client.h"
#include "common/process/process.h"
#include "common/process/runner.h"
#include "tests/unit/unit.h"

#include <arpa/inet.h>
#include <stdatomic.h>
#include <unistd.h>

static _Atomic int64_t steady_ms;
static struct settings settings;
static GAsyncQueue *started;
static GThread *process;
static struct role *first;
static struct role *second;

/* Takes the place of GLib's, which clock_steady() calls. */
gint64 g_get_monotonic_time(void)
{
    return steady_ms * 1000;
}

static bool run(struct role *role, const struct settings *unused G_GNUC_UNUSED,
                GError **error G_GNUC_UNUSED)
{
    *(strcmp(role_name(role), "first") == 0 ? &first : &second) = role;
    g_async_queue_push(started, role);
    while (process_sleep(MINUTE_MS))
        continue;
    return true;
}

static void *run_process(void *unused G_GNUC_UNUSED)
{
    static const struct role_type types[] = {{"first", run}, {"second", run}};
    roles_run((const struct role_type *[]){&types[0], &types[1], NULL}, &settings);
    return NULL;
}

static int start(void **state G_GNUC_UNUSED)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, size) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) != 0)
        return -1;
    close(fd);
    settings.ops_listen = g_strdup_printf("127.0.0.1:%d", ntohs(address.sin_port));
    started = g_async_queue_new();
    process = g_thread_new("process", run_process, NULL);
    g_async_queue_pop(started);
    g_async_queue_pop(started);
    return 0;
}

static int stop(void **state G_GNUC_UNUSED)
{
    process_stop();
    g_thread_join(process);
    return 0;
}

static struct http_reply *get(const char *path)
{
    g_autoptr(http_client_t) client = http_client_new(NULL);
    g_autofree char *url = g_strconcat("http://", settings.ops_listen, path, NULL);
    struct http_reply *reply = http_client_call(client, &(struct http_call){.url = url}, NULL);
    assert_non_null(reply);
    return reply;
}

static void expect_answer(const char *path, int status, const char *body)
{
    g_autoptr(http_reply_t) reply = get(path);
    assert_string_equal(reply->body->str, body);
    assert_int_equal(reply->status, status);
}

static void expect_metric(const char *line)
{
    g_autoptr(http_reply_t) reply = get("/metrics");
    if (!strstr(reply->body->str, line))
        fail_msg("expected %s in:\n%s", line, reply->body->str);
}

TEST(readiness_names_each_role_that_is_not_ready_and_why)
{
    expect_answer("/readyz", 503, "first: starting\nsecond: starting\n");
    role_started(first);
    role_started(second);
    expect_answer("/readyz", 200, "ok\n");

    role_lacks(second, "Kafka", "connection refused");
    expect_answer("/readyz", 503, "second: waiting for Kafka: connection refused\n");
    expect_metric("hookfleet_role_ready{role=\"first\"} 1\n");
    expect_metric("hookfleet_role_ready{role=\"second\"} 0\n");
    expect_metric("hookfleet_role_up{role=\"second\"} 1\n");
    role_has(second, "Kafka");
    expect_answer("/readyz", 200, "ok\n");
}

TEST(health_fails_while_one_loop_has_been_still_for_over_a_minute)
{
    role_beat(second);
    steady_ms += MINUTE_MS;
    role_beat(first);
    expect_answer("/healthz", 200, "ok\n");

    steady_ms += SECOND_MS;
    expect_answer("/healthz", 503, "second: its loop has not turned for 61 s\n");
    expect_metric("hookfleet_role_silence_seconds{role=\"second\"} 61\n");
    role_beat(second);
    expect_answer("/healthz", 200, "ok\n");
}

TEST(health_holds_however_long_a_server_is_away)
{
    role_lacks(first, "Kafka", "connection refused");
    role_lacks(second, "PostgreSQL", "connection refused");
    steady_ms += DAY_MS;
    role_beat(first);
    role_beat(second);
    expect_answer("/healthz", 200, "ok\n");
    role_has(first, "Kafka");
    role_has(second, "PostgreSQL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readiness_names_each_role_that_is_not_ready_and_why),
        cmocka_unit_test(health_fails_while_one_loop_has_been_still_for_over_a_minute),
        cmocka_unit_test(health_holds_however_long_a_server_is_away),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
