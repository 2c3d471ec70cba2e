#include "dispatcher/dns/name_service.h"

#include "common/base/clock.h"
#include "common/process/poller.h"

#include <ares.h>
#include <resolv.h>

/* The first wait is short, so that a dead name server is soon passed over. It doubles with each
 * round. Current c-ares shortens it to 250 ms, and the rounds must still outlast a slow answer. */
#define FIRST_WAIT_MS 500
#define ROUNDS 5
#define UDP_BYTES 1232 /* beyond 512, so that a long answer needs no TCP */
#define TICK_MS 50

/* c-ares searches for ever for a free id, of which there are 65,536. */
#define MAX_QUESTIONS 32768

struct name_service {
    ares_channel file;
    ares_channel servers;
    GStrv domains;
    const struct networks *exempt;
    void (*found)(void *tag, const struct resolution *resolution);
    struct poller poller;
    struct alarm *tick;
    GQueue inquiries;
    int questions;
};

/* A search under way. c-ares cannot take a question back, so each holds a reference. */
struct inquiry {
    struct name_service *service;
    struct dns_search *search;
    void *tag;
    GList link;
};

struct question {
    struct inquiry *inquiry;
    struct search_step step;
    int asked; /* AF_INET, AF_INET6 or AF_UNSPEC */
};

static void inquiry_clear(void *inquiry)
{
    search_free(((struct inquiry *)inquiry)->search);
}

static void inquiry_end(struct inquiry *inquiry)
{
    g_queue_unlink(&inquiry->service->inquiries, &inquiry->link);
    g_rc_box_release_full(inquiry, inquiry_clear);
}

static enum answer_kind kind_of_error(int status)
{
    switch (status) {
    case ARES_ENOTFOUND:
    case ARES_EBADNAME: /* too long, with its search domain */
        return ANSWER_NO_NAME;
    case ARES_SUCCESS:
    case ARES_ENODATA:
        return ANSWER_NO_ADDRESS;
    case ARES_ETIMEOUT:
        return ANSWER_SILENCE;
    default:
        return ANSWER_FAILURE;
    }
}

/* Adds the addresses to `addresses`, and returns the TTL. An alias expires as an address does. */
static int64_t read_records(const struct ares_addrinfo *records, enum family family,
                            GArray *addresses)
{
    int seconds = INT_MAX;
    for (const struct ares_addrinfo_cname *alias = records->cnames; alias; alias = alias->next)
        seconds = MIN(seconds, alias->ttl);
    for (const struct ares_addrinfo_node *node = records->nodes; node; node = node->ai_next) {
        struct ip_address address;
        if ((node->ai_family == AF_INET) == (family == FAMILY_V4) &&
            ip_from_socket(node->ai_addr, &address))
            g_array_append_val(addresses, address);
        seconds = MIN(seconds, node->ai_ttl);
    }
    return seconds * SECOND_MS;
}

static void note(const struct question *question, enum family family, int status,
                 const struct ares_addrinfo *records)
{
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(struct ip_address));
    struct dns_answer answer = {
        .ttl = status == ARES_SUCCESS ? read_records(records, family, addresses) : 0};
    answer.addresses = (const void *)addresses->data;
    answer.count = addresses->len;
    answer.kind = answer.count > 0                           ? ANSWER_ADDRESSES
                  : question->step.action == SEARCH_ASK_FILE ? ANSWER_NO_NAME
                                                             : kind_of_error(status);
    search_note(question->inquiry->search, question->step.question, family, &answer,
                clock_steady());
}

static void on_answer(void *context, int status, int timeouts G_GNUC_UNUSED,
                      struct ares_addrinfo *records)
{
    struct question *question = context;
    if (question->asked != AF_INET6)
        note(question, FAMILY_V4, status, records);
    if (question->asked != AF_INET)
        note(question, FAMILY_V6, status, records);
    ares_freeaddrinfo(records);
    question->inquiry->service->questions--;
    g_rc_box_release_full(question->inquiry, inquiry_clear);
    g_free(question);
}

static void ask(struct inquiry *inquiry, const struct search_step *step, ares_channel channel,
                int asked)
{
    struct question *question = g_new(struct question, 1);
    *question = (struct question){g_rc_box_acquire(inquiry), *step, asked};
    /* Sorting would connect a socket to each address, allowed or not. */
    const struct ares_addrinfo_hints hints = {
        .ai_flags = ARES_AI_NOSORT, .ai_family = asked, .ai_socktype = SOCK_STREAM};
    if (++inquiry->service->questions > MAX_QUESTIONS && step->action == SEARCH_ASK_SERVERS)
        on_answer(question, ARES_ETIMEOUT, 0, NULL);
    else
        ares_getaddrinfo(channel, step->name, NULL, &hints, on_answer, question);
}

static void advance(struct inquiry *inquiry, int64_t now)
{
    struct name_service *service = inquiry->service;
    struct search_step step;
    while ((step = search_advance(inquiry->search, now)).action != SEARCH_DONE) {
        if (step.action == SEARCH_WAIT)
            return;
        if (step.action == SEARCH_ASK_FILE) {
            ask(inquiry, &step, service->file, AF_UNSPEC);
        } else {
            ask(inquiry, &step, service->servers, AF_INET);
            ask(inquiry, &step, service->servers, AF_INET6);
        }
    }
    service->found(inquiry->tag, &step.resolution);
    inquiry_end(inquiry);
}

void name_service_find(struct name_service *service, const char *host, void *tag)
{
    struct inquiry *inquiry = g_rc_box_new(struct inquiry);
    *inquiry = (struct inquiry){.service = service,
                                .search = search_new(host, service->domains, service->exempt),
                                .tag = tag,
                                .link.data = inquiry};
    g_queue_push_tail_link(&service->inquiries, &inquiry->link);
    alarm_within(service->tick, TICK_MS);
    advance(inquiry, clock_steady());
}

static void on_tick(void *context)
{
    struct name_service *service = context;
    ares_process_fd(service->servers, ARES_SOCKET_BAD, ARES_SOCKET_BAD);
    int64_t now = clock_steady();
    for (GList *link = service->inquiries.head, *next = NULL; link; link = next) {
        next = link->next;
        advance(link->data, now);
    }
    if (service->questions > 0)
        alarm_within(service->tick, TICK_MS);
}

static void on_socket_state(void *service, ares_socket_t socket, int read, int write)
{
    /* A socket that cannot be watched makes its question time out. */
    poller_watch(&((struct name_service *)service)->poller, socket, 0, read, write);
}

static void on_socket_ready(void *service, int socket, uint32_t tag G_GNUC_UNUSED, uint32_t events)
{
    ares_process_fd(((struct name_service *)service)->servers,
                    events & ~(uint32_t)EPOLLOUT ? socket : ARES_SOCKET_BAD,
                    events & EPOLLOUT ? socket : ARES_SOCKET_BAD);
}

/* Current c-ares does not tell which it has read. */
static GStrv search_domains(void)
{
    g_autoptr(GStrvBuilder) domains = g_strv_builder_new();
    struct __res_state state = {0};
    if (res_ninit(&state) == 0) {
        for (char **domain = state.dnsrch; *domain; domain++) {
            if (**domain && **domain != '.')
                g_strv_builder_add(domains, *domain);
        }
        res_nclose(&state);
    }
    return g_strv_builder_end(domains);
}

static int open_channels(struct name_service *service, const char *servers)
{
    int status =
        ares_init_options(&service->file, &(struct ares_options){.lookups = "f"}, ARES_OPT_LOOKUPS);
    struct ares_options options = {.lookups = "b",
                                   .flags = ARES_FLAG_EDNS,
                                   .ednspsz = UDP_BYTES,
                                   .timeout = FIRST_WAIT_MS,
                                   .tries = ROUNDS,
                                   .sock_state_cb = on_socket_state,
                                   .sock_state_cb_data = service};
    int given = ARES_OPT_LOOKUPS | ARES_OPT_FLAGS | ARES_OPT_EDNSPSZ | ARES_OPT_TIMEOUTMS |
                ARES_OPT_TRIES | ARES_OPT_SOCK_STATE_CB;
#ifdef ARES_OPT_QUERY_CACHE
    given |= ARES_OPT_QUERY_CACHE; /* with a size of 0: it would keep an answer for up to an hour */
#endif
    if (status == ARES_SUCCESS)
        status = ares_init_options(&service->servers, &options, given);
    if (status == ARES_SUCCESS && servers)
        status = ares_set_servers_ports_csv(service->servers, servers);
    return status;
}

static void close_channels(struct name_service *service)
{
    g_clear_pointer(&service->file, ares_destroy);
    g_clear_pointer(&service->servers, ares_destroy);
}

struct name_service *name_service_new(uv_loop_t *loop, const struct settings *settings,
                                      void (*found)(void *tag, const struct resolution *resolution),
                                      GError **error)
{
    g_autofree struct name_service *service = g_new0(struct name_service, 1);
    int status = open_channels(service, settings->dns_servers);
    if (status != ARES_SUCCESS) {
        close_channels(service);
        error_report(error, ERROR_INVALID, "HOOKFLEET_DNS_SERVERS (--dns-servers): %s",
                     ares_strerror(status));
        return NULL;
    }
    service->domains = search_domains();
    service->exempt = settings->allow_networks;
    service->found = found;
    service->poller =
        (struct poller){.ready = on_socket_ready, .done = on_tick, .context = service};
    poller_open(&service->poller, loop);
    service->tick = alarm_new(loop, (struct callback){on_tick, service});
    return g_steal_pointer(&service);
}

void name_service_free(struct name_service *service)
{
    close_channels(service);
    while (service->inquiries.head)
        inquiry_end(service->inquiries.head->data);
    poller_close(&service->poller);
    g_strfreev(service->domains);
    g_free(service);
}
