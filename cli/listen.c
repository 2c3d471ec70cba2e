/* `listen`: a local endpoint that verifies and prints what it gets, and can fail or stall. */
#include "cli/options.h"
#include "cli/output/print.h"
#include "cli/output/table.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/crypto/verifier.h"
#include "common/http/server.h"
#include "common/process/process.h"
#include "common/rules/event.h"

#include <stdlib.h>

#define DEFAULT_ADDRESS "127.0.0.1:8081"
#define MAX_HELD ((size_t)256 * 1024 * 1024)

/* Past this many ids, --times forgets them all and starts again. */
#define MAX_COUNTED_IDS 100000

/* Only the server's one thread changes it. */
struct listener {
    struct verifier *verifier; /* NULL if there is no secret */
    bool as_json;
    int64_t fail_status; /* 0 for none */
    int64_t stall;
    int64_t times;      /* 0 means always */
    GHashTable *counts; /* webhook-id -> requests so far */
    GThreadPool *staller;
};

struct stalled {
    struct http_request *request;
    int status;
    int64_t due;
};

static const struct {
    const char *name;
    const char *words;
} verdicts[] = {
    [VERDICT_AUTHENTIC] = {"verified", "signature verified"},
    [VERDICT_UNSIGNED] = {"missing", "SIGNATURE MISSING"},
    [VERDICT_WRONG_KEY] = {"wrong", "SIGNATURE WRONG"},
    [VERDICT_STALE] = {"stale", "SIGNATURE STALE"},
};

struct arrival {
    struct http_request *request;
    const char *id;
    enum verdict verdict;
    int status;
    bool stalls;
};

static void print_as_json(const struct listener *listener, const struct arrival *arrival)
{
    g_autoptr(json_object) line = json_object_new_object();
    json_set_time(line, "receivedAt", clock_now());
    json_set_text(line, "method", http_request_method(arrival->request));
    json_set_text(line, "path", http_request_path(arrival->request));
    json_set_text(line, "id", arrival->id);
    json_set_text(line, "signature",
                  listener->verifier ? verdicts[arrival->verdict].name : "unchecked");
    json_set_int(line, "status", arrival->status);
    json_set_bytes(line, "body", http_request_body(arrival->request));
    print_json(line);
}

static void print_as_text(const struct listener *listener, const struct arrival *arrival)
{
    print_line("%s  %s %s  id %s  %s  %s %d", time_format(clock_now()).text,
               http_request_method(arrival->request), http_request_path(arrival->request),
               arrival->id ? arrival->id : "-",
               listener->verifier ? verdicts[arrival->verdict].words : "signature not checked",
               arrival->stalls ? "stalling, then answering" : "answered", arrival->status);
    print_block(http_request_body(arrival->request));
}

static bool takes_turn_to_misbehave(struct listener *listener, const char *id)
{
    if (listener->times == 0)
        return true;
    if (g_hash_table_size(listener->counts) >= MAX_COUNTED_IDS)
        g_hash_table_remove_all(listener->counts);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(listener->counts, id));
    if (count >= listener->times)
        return false;
    g_hash_table_insert(listener->counts, g_strdup(id), GINT_TO_POINTER(count + 1));
    return true;
}

static const char *header_of(void *request, const char *name)
{
    return http_request_header(request, name);
}

static void answer(struct http_request *request, int status)
{
    http_respond(request, status, "text/plain",
                 span_of_text(status == 200 ? "ok\n" : "refused by hookfleet listen\n"));
}

/* Every stall is as long as the next, so one thread can answer them all in turn. */
static void answer_when_due(gpointer data, gpointer unused G_GNUC_UNUSED)
{
    g_autofree struct stalled *stalled = data;
    process_sleep(stalled->due - clock_steady());
    answer(stalled->request, stalled->status);
}

static void handle_request(void *context, struct http_request *request)
{
    struct listener *listener = context;
    struct arrival arrival = {request, http_request_header(request, "webhook-id"),
                              VERDICT_AUTHENTIC, 200, false};
    if (listener->verifier)
        arrival.verdict = verifier_check(listener->verifier, clock_now(),
                                         http_request_body(request), header_of, request);
    if (arrival.verdict != VERDICT_AUTHENTIC) {
        arrival.status = 401;
    } else if (takes_turn_to_misbehave(listener, arrival.id ? arrival.id : "")) {
        arrival.status = listener->fail_status ? (int)listener->fail_status : 200;
        arrival.stalls = listener->stall > 0;
    }
    (listener->as_json ? print_as_json : print_as_text)(listener, &arrival);
    if (fflush(stdout) != 0)
        process_stop(); /* whoever read the output has gone */

    struct stalled stalled = {request, arrival.status, clock_steady() + listener->stall};
    if (arrival.stalls)
        g_thread_pool_push(listener->staller, g_memdup2(&stalled, sizeof stalled), NULL);
    else
        answer(request, arrival.status);
}

static bool read_verifier(const struct invocation *invocation, struct verifier **verifier,
                          GError **error)
{
    g_autofree char *secret = NULL;
    if (!option_secret(invocation, "secret", &secret, error))
        return false;
    const char *scheme = invocation_option(invocation, "signature");
    if (!secret)
        return !scheme || error_set(error, ERROR_INVALID, "--signature needs --secret");
    struct signature_options options = {
        .scheme = g_str_has_prefix(secret, "whpk_") ? SIGNATURE_ED25519 : SIGNATURE_STANDARD,
        .signed_content = invocation_option(invocation, "signed-content"),
        .signature_format = invocation_option(invocation, "signature-format"),
        .signature_header = invocation_option(invocation, "signature-header"),
        .timestamp_header = invocation_option(invocation, "timestamp-header"),
    };
    if (scheme && !signature_scheme_parse(scheme, &options.scheme))
        return error_set(error, ERROR_INVALID, "--signature: must be standard, ed25519 or hmac");
    if (!signature_options_check(&options, error))
        return false;
    *verifier = verifier_new(&options, (const char *[]){secret, NULL}, error);
    return *verifier != NULL;
}

static bool read_options(const struct invocation *invocation, struct listener *listener,
                         GError **error)
{
    listener->as_json = invocation_option(invocation, "json") != NULL;
    if (!option_number(invocation, "fail", 300, 599, &listener->fail_status, error) ||
        !option_duration(invocation, "stall", &listener->stall, error) ||
        !option_number(invocation, "times", 1, 1000, &listener->times, error))
        return false;
    if (listener->times && !listener->fail_status && !listener->stall)
        return error_set(error, ERROR_INVALID, "--times needs --fail or --stall");
    return read_verifier(invocation, &listener->verifier, error);
}

static int serve_until_stopped(struct listener *listener, const char *address)
{
    g_autoptr(GError) error = NULL;
    struct http_server_options options = {
        /* A body that was given its id is a little longer than the limit. */
        .listen = address,
        .max_body = 2 * EVENT_MAX_BODY,
        .max_held = MAX_HELD,
        .handler = handle_request,
        .context = listener};
    struct http_server *server = http_server_start(&options, &error);
    if (!server)
        return command_fail("--listen: %s", error->message);
    log_info("listening on http://%s/", address);
    while (process_sleep(HOUR_MS))
        continue;
    http_server_stop(server);
    return EXIT_SUCCESS;
}

static int run_listen(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    struct listener listener = {0};
    if (!read_options(invocation, &listener, &error))
        return usage_fail(error);

    log_set_role("listen");
    process_catch_signals();
    listener.counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    listener.staller = g_thread_pool_new(answer_when_due, NULL, 1, TRUE, NULL);
    const char *address = invocation_option(invocation, "listen");
    int status = serve_until_stopped(&listener, address ? address : DEFAULT_ADDRESS);
    g_thread_pool_free(listener.staller, FALSE, TRUE);
    g_hash_table_unref(listener.counts);
    g_clear_pointer(&listener.verifier, verifier_free);
    return status;
}

const struct command listen_command = {
    .name = "listen",
    .summary = "Runs a local endpoint that verifies and prints what it gets.\n"
               "It answers 200, or 401 if the signature does not verify.",
    .example = "hookfleet listen --secret-file secret.txt --fail 503 --times 2",
    .options =
        (const struct command_option[]){
            {"listen", "HOST:PORT", "where to take requests (default: " DEFAULT_ADDRESS ")"},
            {"secret", "SECRET",
             "the webhook's secret or whpk_ key; without it nothing is verified"},
            {"secret-file", "FILE", "the same, from a file"},
            {"signature", "SCHEME", "standard, ed25519 or hmac (default: by the secret's prefix)"},
            {"signed-content", "TEMPLATE", "for hmac, as in the webhook"},
            {"signature-format", "TEMPLATE", "for hmac, as in the webhook"},
            {"signature-header", "NAME", "for hmac, as in the webhook"},
            {"timestamp-header", "NAME", "for hmac, as in the webhook"},
            {"fail", "STATUS", "answer with this status, from 300 to 599"},
            {"stall", "DURATION", "wait this long before answering"},
            {"times", "N", "fail or stall only on the first N requests of each event"},
            {"json", NULL, "print a line of JSON for each request"},
            {0},
        },
    .run = run_listen,
};
