/* An attempt moves through three lines: resolving, running, ended. Its host is looked up
 * (dns/resolver.h), its request is aimed at one address (exchange.h) and runs in the pool (pool.h),
 * and the bell reports its response on the loop's next turn. With PROXY_RESOLVES, a name goes
 * straight to running. One with TLS of its own may first wait for a connection (handshakes.h).
 *
 * Each way to fail ends in a response too. failure.h tells apart those of a transfer.
 *
 *   no address, or none in time              dns
 *   only addresses that the guard refuses    blocked
 *   an address cannot be reached             the next is tried; after the last, network or timeout
 *   TLS is refused, in or after a handshake  tls
 *   the connection ends without an answer    network. The request may have arrived, so it is not
 *                                            sent again within this attempt
 *   no status line by the deadline           timeout
 *   anything after a final status line       that status stands
 *   no socket or port, no tunnel because of  our fault, which spends no attempt
 *   the proxy, unusable secrets, or a stop
 */
#include "dispatcher/http/transport.h"

#include "common/rules/names.h"
#include "dispatcher/dns/resolver.h"
#include "dispatcher/http/pool.h"

#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAX_SPARES 512
#define EXPIRY_TICK_MS 50

/* Connections are kept alive up to this many times MAX_SOCKETS, and within the limit on open files,
 * less what the multi handles, Kafka and the rest of the process need. */
#define KEPT_PER_SOCKET 3
#define RESERVED_FILES 1024

static const struct response cut_short = {.detail = "the process is stopping", .our_fault = true};

struct transport {
    struct transport_options options;
    struct outbound outbound;
    bool proxy_resolves;
    bool is_stopping;
    struct resolver *resolver;
    struct pool *pool;
    struct alarm *expiry;
    struct bell *bell;
    struct handshakes handshakes;
    GQueue resolving; /* each of these four holds attempts */
    GQueue running;
    GQueue ended;
    GQueue spare;
};

struct attempt {
    struct dns_lookup lookup;
    GList link;
    GQueue *line;
    struct transport *transport;
    struct exchange *exchange;
    transport_answer *answered; /* NULL for `responded` */
    void *tag;
    const char *host;
    unsigned hash; /* for the pool */
    int64_t deadline;
    struct handshake_turn turn; /* `own` is NULL without TLS of its own */
    struct resolution resolution;
    size_t tried; /* addresses */
    CURL *easy;
    unsigned place;
    struct response response;
    char *own_detail;
};

static void move(struct attempt *attempt, GQueue *line)
{
    if (attempt->line)
        g_queue_unlink(attempt->line, &attempt->link);
    attempt->line = line;
    g_queue_push_head_link(line, &attempt->link);
}

static void end(struct attempt *attempt, struct response response)
{
    attempt->response = response;
    if (!attempt->transport->ended.head)
        bell_ring(attempt->transport->bell);
    move(attempt, &attempt->transport->ended);
}

static void start_transfer(struct attempt *attempt, const struct ip_address *address, bool is_last)
{
    int64_t left = attempt->deadline - clock_steady();
    /* An address that never answers must leave time for the next. */
    attempt->easy = exchange_aim(attempt->exchange, address, left, is_last ? 0 : MAX(left / 2, 1));
    attempt->place = pool_add(attempt->transport->pool, attempt->easy, attempt->hash);
    move(attempt, &attempt->transport->running);
}

static void try_next_address(struct attempt *attempt)
{
    const struct ip_address *address = &attempt->resolution.addresses[attempt->tried++];
    start_transfer(attempt, address, attempt->tried == attempt->resolution.count);
}

static void on_transfer_ended(void *transfer, CURLcode code)
{
    struct attempt *attempt = transfer;
    if (code != CURLE_OK && attempt->tried > 0 && exchange_missed(attempt->exchange, code)) {
        resolver_demote(attempt->transport->resolver, attempt->host,
                        &attempt->resolution.addresses[attempt->tried - 1]);
        if (attempt->tried < attempt->resolution.count && clock_steady() < attempt->deadline) {
            try_next_address(attempt);
            return;
        }
    }
    end(attempt, exchange_response(attempt->exchange, code));
}

/* c-ares reports having no socket as it does a name server that is down. */
static bool is_out_of_files(void)
{
    int fd = eventfd(0, EFD_CLOEXEC);
    return fd < 0 || close(fd) != 0;
}

static void on_resolved(struct dns_lookup *lookup, const struct resolution *resolution)
{
    struct attempt *attempt = (struct attempt *)lookup;
    if (resolution->count > 0) {
        attempt->resolution = *resolution;
        if (attempt->line == &attempt->transport->resolving)
            bell_ring(attempt->transport->bell); /* nobody else is about to flush */
        try_next_address(attempt);
    } else if (resolution->blocked) {
        end(attempt, (struct response){.error = ATTEMPT_ERROR(BLOCKED),
                                       .detail = "the host has no public address"});
    } else {
        end(attempt, (struct response){.error = ATTEMPT_ERROR(DNS),
                                       .detail = resolution->failure,
                                       .timed_out = resolution->timed_out,
                                       .our_fault = is_out_of_files()});
    }
}

static void begin(void *context)
{
    struct attempt *attempt = context;
    struct transport *transport = attempt->transport;
    struct ip_address literal;
    if (transport->is_stopping)
        end(attempt, cut_short);
    else if (transport->proxy_resolves && !ip_parse(attempt->host, &literal))
        start_transfer(attempt, NULL, true);
    else
        resolver_find(transport->resolver, attempt->host, &attempt->lookup);
    if (!attempt->line) {
        move(attempt, &transport->resolving);
        alarm_within(transport->expiry, EXPIRY_TICK_MS);
    }
}

static void on_expiry_tick(void *context)
{
    struct transport *transport = context;
    int64_t now = clock_steady();
    handshakes_release(&transport->handshakes, now, begin);
    pool_flush(transport->pool);
    for (GList *link = transport->resolving.head, *next = NULL; link; link = next) {
        next = link->next;
        struct attempt *attempt = link->data;
        if (now < attempt->deadline)
            continue;
        resolver_cancel(&attempt->lookup);
        end(attempt, (struct response){.error = ATTEMPT_ERROR(DNS),
                                       .detail = "no name server answered in time",
                                       .timed_out = true});
    }
    if (transport->resolving.head || transport->handshakes.waiting.head)
        alarm_within(transport->expiry, EXPIRY_TICK_MS);
}

static struct attempt *attempt_new(struct transport *transport, void *tag)
{
    GList *spare = g_queue_pop_head_link(&transport->spare);
    struct attempt *attempt = spare ? spare->data : g_new(struct attempt, 1);
    struct exchange *exchange =
        spare ? attempt->exchange : exchange_new(&transport->outbound, attempt);
    *attempt = (struct attempt){.lookup.done = on_resolved,
                                .link.data = attempt,
                                .transport = transport,
                                .exchange = exchange,
                                .tag = tag};
    return attempt;
}

static void trim_spares(struct transport *transport, guint keep)
{
    while (transport->spare.length > keep) {
        struct attempt *attempt = g_queue_pop_tail_link(&transport->spare)->data;
        exchange_free(attempt->exchange);
        g_free(attempt);
    }
}

void transport_send(struct transport *transport, const struct post *post, int64_t deadline,
                    transport_answer *answered, void *tag)
{
    struct attempt *attempt = attempt_new(transport, tag);
    attempt->answered = answered;
    if (transport->is_stopping) {
        end(attempt, cut_short);
        return;
    }
    const struct endpoint *endpoint = post->endpoint;
    attempt->host = endpoint->url->host;
    attempt->hash = endpoint->tls ? endpoint->tls->hash : g_str_hash(attempt->host);
    attempt->deadline = deadline;
    exchange_prepare(attempt->exchange, post, clock_now());
    if (endpoint->tls)
        attempt->turn =
            (struct handshake_turn){.own = &endpoint->tls->connections, .request = attempt};
    if (!endpoint->tls ||
        handshakes_enter(&transport->handshakes, &attempt->turn, clock_steady(), deadline))
        begin(attempt);
    else
        alarm_within(transport->expiry, EXPIRY_TICK_MS);
}

void transport_post(struct transport *transport, const struct endpoint *endpoint,
                    const delivery_t *delivery, void *tag)
{
    transport_send(transport, &(struct post){.endpoint = endpoint, .delivery = delivery},
                   clock_steady() + endpoint->webhook->timeout, NULL, tag);
}

void transport_refuse(struct transport *transport, const char *why, void *tag)
{
    struct attempt *attempt = attempt_new(transport, tag);
    attempt->own_detail = g_strdup(why);
    end(attempt, (struct response){.detail = attempt->own_detail, .our_fault = true});
}

void transport_flush(struct transport *transport)
{
    pool_flush(transport->pool);
}

static void report_ended(struct transport *transport)
{
    while (transport->ended.tail) {
        struct attempt *attempt = transport->ended.tail->data;
        struct attempt *successor =
            attempt->turn.own ? handshakes_leave(&transport->handshakes, attempt->turn.own) : NULL;
        if (successor)
            begin(successor);
        if (attempt->answered)
            attempt->answered(attempt->tag, &attempt->response);
        else
            transport->options.responded(transport->options.context, attempt->tag,
                                         &attempt->response);
        g_free(attempt->own_detail);
        move(attempt, &transport->spare);
    }
}

static void on_bell(void *context)
{
    struct transport *transport = context;
    pool_flush(transport->pool);
    report_ended(transport);
    callback_run(transport->options.settled);
    trim_spares(transport, MAX_SPARES);
}

int64_t transport_work_us(const struct transport *transport)
{
    return pool_work_us(transport->pool);
}

static int connection_budget(int max_sockets)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    int64_t allowed = (int64_t)MIN(files.rlim_cur, INT32_MAX);
    return (int)MIN(MAX(allowed - RESERVED_FILES, allowed / 4),
                    MAX((int64_t)KEPT_PER_SOCKET * max_sockets, RESERVED_FILES));
}

struct transport *transport_new(uv_loop_t *loop, const struct settings *settings,
                                const struct transport_options *options, GError **error)
{
    struct resolver *resolver = resolver_new(loop, settings, error);
    if (!resolver)
        return NULL;
    struct wire *wire = wire_new(WIRE_OVERHEAD_BYTES);
    struct transport *transport = g_new(struct transport, 1);
    *transport = (struct transport){
        .options = *options,
        .outbound = {.roots = settings->roots ? settings->roots : trust_system(),
                     .wire = wire,
                     .proxy = settings->proxy,
                     .max_sockets = connection_budget(settings->max_sockets)},
        .proxy_resolves = settings->proxy_resolves,
        .resolver = resolver,
        .pool = pool_new(loop, wire, on_transfer_ended),
        .expiry = alarm_new(loop, (struct callback){on_expiry_tick, transport}),
        .bell = bell_new(loop, (struct callback){on_bell, transport}),
    };
    return transport;
}

void transport_free(struct transport *transport)
{
    transport->is_stopping = true;
    handshakes_release(&transport->handshakes, INT64_MAX, begin);
    for (struct attempt *attempt; (attempt = g_queue_peek_head(&transport->resolving));) {
        resolver_cancel(&attempt->lookup);
        end(attempt, cut_short);
    }
    for (struct attempt *attempt; (attempt = g_queue_peek_head(&transport->running));) {
        pool_cancel(transport->pool, attempt->easy, attempt->place);
        end(attempt, cut_short);
    }
    report_ended(transport);
    trim_spares(transport, 0);
    pool_free(transport->pool);
    wire_free(transport->outbound.wire);
    resolver_free(transport->resolver);
    g_free(transport);
}
