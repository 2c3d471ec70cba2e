#include "dispatcher/dns/search.h"

#include "common/base/clock.h"

/* How long an answer waits for the other family's. Many clusters have no route for IPv6, so IPv4
 * gets the time to be asked for twice. */
#define WAIT_FOR_V6_MS 200
#define WAIT_FOR_V4_MS 750

/* How long a name goes unanswered before the next is asked for too, and before it is given up. */
#define OWN_NAME_GRACE_MS SECOND_MS
#define GRACE_MS (3 * SECOND_MS)
#define SILENCE_MS (6 * SECOND_MS)

/* A host with many IPv4 addresses must still be reachable from a network that has only IPv6. */
#define ROOM_FOR_V6 2

enum source {
    HOSTS_FILE,
    OWN_NAME,     /* a dotted name as it stands */
    CLUSTER_NAME, /* that name completed to a Kubernetes Service's */
    INSIDE_NAME,  /* that name in any other search domain */
    SHORT_NAME,   /* a name without a dot, in a search domain or as it stands */
};

struct finding {
    enum answer_kind kind;
    int64_t at;
    int64_t ttl;
    size_t count; /* of allowed addresses */
    struct ip_address addresses[RESOLUTION_MAX_ADDRESSES];
};

struct candidate {
    char *name;
    enum source source;
    bool asked;
    int64_t asked_at;
    struct finding findings[FAMILIES];
};

struct dns_search {
    const struct networks *exempt;
    GArray *candidates;
};

enum verdict {
    OPEN,
    FOUND,
    BLOCKED,
    ABSENT,
    FAILED,
    SILENT,
};

static struct candidate *candidate_at(const struct dns_search *search, size_t index)
{
    return &g_array_index(search->candidates, struct candidate, index);
}

static void candidate_clear(void *candidate)
{
    g_free(((struct candidate *)candidate)->name);
}

/* The final dot keeps c-ares from searching by rules of its own. */
static void add_candidate(struct dns_search *search, enum source source, const char *name)
{
    bool needs_dot = source != HOSTS_FILE && !g_str_has_suffix(name, ".");
    struct candidate candidate = {.name = g_strconcat(name, needs_dot ? "." : "", NULL),
                                  .source = source};
    g_array_append_val(search->candidates, candidate);
}

struct dns_search *search_new(const char *host, char *const *domains, const struct networks *exempt)
{
    struct dns_search *search = g_new(struct dns_search, 1);
    *search = (struct dns_search){exempt, g_array_new(FALSE, FALSE, sizeof(struct candidate))};
    g_array_set_clear_func(search->candidates, candidate_clear);

    bool is_dotted = strchr(host, '.') != NULL;
    add_candidate(search, HOSTS_FILE, host);
    if (is_dotted)
        add_candidate(search, OWN_NAME, host);
    for (; *domains && !g_str_has_suffix(host, "."); domains++) {
        g_autofree char *name = g_strconcat(host, ".", *domains, NULL);
        bool is_service = strstr(name + strlen(host), ".svc.") != NULL;
        add_candidate(search,
                      !is_dotted   ? SHORT_NAME
                      : is_service ? CLUSTER_NAME
                                   : INSIDE_NAME,
                      name);
    }
    if (!is_dotted)
        add_candidate(search, SHORT_NAME, host);
    return search;
}

void search_free(struct dns_search *search)
{
    g_array_unref(search->candidates);
    g_free(search);
}

void search_note(struct dns_search *search, size_t question, enum family family,
                 const struct dns_answer *answer, int64_t now)
{
    struct candidate *candidate = candidate_at(search, question);
    struct finding *finding = &candidate->findings[family];
    *finding = (struct finding){.kind = answer->kind, .at = now, .ttl = answer->ttl};

    /* A wildcard in a search domain answers for every lapsed or mistyped name there is. So only an
     * address that the operator has listed is believed. */
    bool must_be_listed = candidate->source == INSIDE_NAME;
    for (size_t i = 0; i < answer->count && finding->count < RESOLUTION_MAX_ADDRESSES; i++) {
        const struct ip_address *address = &answer->addresses[i];
        if (must_be_listed ? networks_hold(search->exempt, address)
                           : ip_is_allowed(address, search->exempt))
            finding->addresses[finding->count++] = *address;
    }
    if (must_be_listed && answer->count > 0 && finding->count == 0)
        finding->kind = ANSWER_NO_ADDRESS;
}

static bool is_settled(const struct finding *finding)
{
    return finding->kind == ANSWER_ADDRESSES || finding->kind == ANSWER_NO_NAME ||
           finding->kind == ANSWER_NO_ADDRESS;
}

static bool is_waiting(const struct finding *first, const struct finding *other, int64_t grace,
                       int64_t now)
{
    return other->kind == ANSWER_AWAITED && now < first->at + grace;
}

static enum verdict judge(const struct candidate *candidate, int64_t now)
{
    const struct finding *v4 = &candidate->findings[FAMILY_V4];
    const struct finding *v6 = &candidate->findings[FAMILY_V6];
    if (v4->count > 0)
        return is_waiting(v4, v6, WAIT_FOR_V6_MS, now) ? OPEN : FOUND;
    if (v6->count > 0)
        return is_waiting(v6, v4, WAIT_FOR_V4_MS, now) ? OPEN : FOUND;
    if (is_settled(v4) && is_settled(v6))
        return v4->kind == ANSWER_ADDRESSES || v6->kind == ANSWER_ADDRESSES ? BLOCKED : ABSENT;
    /* Some servers deny a name when they mean only its IPv6 address, but none does so for IPv4. */
    if (v4->kind == ANSWER_NO_NAME)
        return is_waiting(v4, v6, WAIT_FOR_V6_MS, now) ? OPEN : ABSENT;
    if (v4->kind == ANSWER_AWAITED || v6->kind == ANSWER_AWAITED)
        return now < candidate->asked_at + SILENCE_MS ? OPEN : SILENT;
    return v4->kind == ANSWER_SILENCE || v6->kind == ANSWER_SILENCE ? SILENT : FAILED;
}

/* IPv4 comes first, since many clusters have no route for IPv6. */
static struct resolution resolution_of(const struct candidate *candidate, bool doubtful)
{
    const struct finding *v4 = &candidate->findings[FAMILY_V4];
    const struct finding *v6 = &candidate->findings[FAMILY_V6];
    size_t v4_count = MIN(v4->count, RESOLUTION_MAX_ADDRESSES - MIN(v6->count, ROOM_FOR_V6));
    size_t v6_count = MIN(v6->count, RESOLUTION_MAX_ADDRESSES - v4_count);
    struct resolution resolution = {.count = v4_count + v6_count,
                                    .ttl = INT64_MAX,
                                    .blocked = v4_count + v6_count == 0,
                                    .doubtful = doubtful || !is_settled(v4)};
    memcpy(resolution.addresses, v4->addresses, v4_count * sizeof *v4->addresses);
    memcpy(resolution.addresses + v4_count, v6->addresses, v6_count * sizeof *v6->addresses);
    for (const struct finding *finding = v4; finding <= v6; finding++) {
        if (finding->kind == ANSWER_ADDRESSES)
            resolution.ttl = MIN(resolution.ttl, finding->ttl);
    }
    if (doubtful || !is_settled(v4) || !is_settled(v6))
        resolution.ttl = 0;
    return resolution;
}

static struct resolution failure_of(enum verdict verdict)
{
    return (struct resolution){.failure = verdict == ABSENT ? "the host name has no address"
                                          : verdict == SILENT
                                              ? "no name server answered in time"
                                              : "the name servers failed or refused",
                               .timed_out = verdict == SILENT,
                               .doubtful = verdict != ABSENT};
}

static struct search_step ask(struct candidate *candidate, size_t index, int64_t now)
{
    candidate->asked = true;
    candidate->asked_at = now;
    return (struct search_step){.action = candidate->source == HOSTS_FILE ? SEARCH_ASK_FILE
                                                                          : SEARCH_ASK_SERVERS,
                                .question = index,
                                .name = candidate->name};
}

static bool holds_up_the_rest(const struct candidate *candidate, int64_t now)
{
    return now - candidate->asked_at <
           (candidate->source == OWN_NAME ? OWN_NAME_GRACE_MS : GRACE_MS);
}

struct search_step search_advance(struct dns_search *search, int64_t now)
{
    enum verdict doubt = ABSENT; /* about the candidates passed so far */
    bool own_name_may_exist = false;
    for (size_t i = 0; i < search->candidates->len; i++) {
        struct candidate *candidate = candidate_at(search, i);
        /* A cluster that cannot reach the world's name servers must still find its own Services.
         * Any other stand-in would get requests that are meant for the name's owner. */
        if (own_name_may_exist && candidate->source != CLUSTER_NAME)
            continue;
        if (!candidate->asked)
            return ask(candidate, i, now);

        enum verdict verdict = judge(candidate, now);
        /* Being blocked ends a delivery for good, so it must be certain. */
        if (verdict == FOUND || (verdict == BLOCKED && doubt == ABSENT))
            return (struct search_step){.action = SEARCH_DONE,
                                        .resolution = resolution_of(candidate, doubt != ABSENT)};
        if (verdict == OPEN && holds_up_the_rest(candidate, now))
            return (struct search_step){.action = SEARCH_WAIT};
        if (verdict == ABSENT || verdict == BLOCKED)
            continue;
        own_name_may_exist |= candidate->source == OWN_NAME;
        if (doubt == ABSENT || verdict == OPEN)
            doubt = verdict;
    }
    if (doubt == OPEN)
        return (struct search_step){.action = SEARCH_WAIT};
    return (struct search_step){.action = SEARCH_DONE, .resolution = failure_of(doubt)};
}
