/* The search for one host's addresses: which names are asked for, in what order, and when enough is
 * known to go on. No I/O; times are on a steady clock.
 *
 * The hosts file comes first. Then a name with a dot is asked for as it stands, whatever `ndots`
 * says, and after that in each search domain. A name without one is asked for the other way round.
 * IPv4 and IPv6 are asked for apart, so that neither is lost with the other. */
#pragma once

#include "common/rules/address.h"

#define RESOLUTION_MAX_ADDRESSES 8

enum family {
    FAMILY_V4,
    FAMILY_V6,
    FAMILIES,
};

enum answer_kind {
    ANSWER_AWAITED,
    ANSWER_ADDRESSES,
    ANSWER_NO_NAME,
    ANSWER_NO_ADDRESS, /* the name has none of this family */
    ANSWER_FAILURE,
    ANSWER_SILENCE,
};

struct dns_answer {
    enum answer_kind kind;
    const struct ip_address *addresses;
    size_t count;
    int64_t ttl;
};

struct resolution {
    size_t count; /* of allowed addresses, best first */
    struct ip_address addresses[RESOLUTION_MAX_ADDRESSES];
    int64_t ttl;
    bool blocked;        /* there were addresses, but none is allowed */
    const char *failure; /* if there were none, why */
    bool timed_out;
    bool doubtful; /* a question that could have changed all this got no proper answer */
};

struct dns_search;

/* `domains` ends with NULL. `exempt` may be NULL, and must outlive the search. */
struct dns_search *search_new(const char *host, char *const *domains,
                              const struct networks *exempt);
void search_free(struct dns_search *search);

struct search_step {
    enum {
        SEARCH_ASK_FILE,
        SEARCH_ASK_SERVERS,
        SEARCH_WAIT,
        SEARCH_DONE,
    } action;
    size_t question;              /* to note an answer to, for each family */
    const char *name;             /* in that question; lasts as long as the search */
    struct resolution resolution; /* when done */
};

/* What to do next. After a wait, call it again at each answer, and every so often. */
struct search_step search_advance(struct dns_search *search, int64_t now);

void search_note(struct dns_search *search, size_t question, enum family family,
                 const struct dns_answer *answer, int64_t now);
