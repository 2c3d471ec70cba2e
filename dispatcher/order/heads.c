#include "dispatcher/order/heads.h"

#include "common/rules/retry.h"

#define RENEW_MS (2 * SECOND_MS)

/* For clocks that run at different rates, and a timeout that is noticed late. */
#define LEASE_MARGIN_MS SECOND_MS

/* A refusal is mostly a producer's lock, which soon ends, and otherwise another's lease. */
#define LEAST_REST_MS 4
#define MOST_REST_MS 250

/* A cause that comes and goes is stored no more often than this. */
#define CAUSE_MS SECOND_MS

#define MOST_IN_HAND 4000

/* A webhook's lines. */
struct line_set {
    struct uuid webhook;
    struct heads *heads;
    GList turn;
    struct line_summary known;
    int64_t due_at; /* of the first head that is not in hand */

    GQueue in_hand;
    GQueue finished;        /* the visit under way has the steps of the first few */
    bool needs_visit;       /* it may hold a lease that it does not know of, or does not need */
    struct partition *held; /* from a visit's start until the lease is given up */

    int64_t lease_end;
    int64_t leased_at;
    unsigned term; /* rises when the lease has lapsed */
    int64_t rest;
    int64_t rest_until;
    enum wait_cause told_cause;
    int64_t told_at;
};

struct head {
    struct line_set *set;
    GList link;
    unsigned holds;
    unsigned term;
    struct line_step step;
    int64_t due_at; /* of its retry; 0 if it has none */
};

struct heads {
    struct heads_host host;
    GHashTable *by_webhook;
    GQueue turns; /* of sets; one that is served goes to the back */
    int64_t rounds;
    int64_t planned_at;
    struct backlog_tally tally;
};

void head_name(struct head *head, const struct uuid *delivery)
{
    head->step.delivery = *delivery;
}

struct partition *head_partition(const struct head *head)
{
    return head->set->held;
}

bool head_may_start(const struct head *head, int64_t timeout, int64_t now)
{
    return head->term == head->set->term && now + timeout + LEASE_MARGIN_MS <= head->set->lease_end;
}

void head_keep(struct head *head, unsigned attempts, int64_t due_at)
{
    head->step.attempts = attempts;
    head->due_at = MAX(due_at, 1);
}

void head_hold(void *context)
{
    ((struct head *)context)->holds++;
}

void head_release(void *context)
{
    struct head *head = context;
    struct line_set *set = head->set;
    if (--head->holds > 0)
        return;
    g_queue_unlink(&set->in_hand, &head->link);
    g_queue_push_tail_link(&set->finished, &head->link);
    set->heads->host.wake(set->heads->host.context);
}

void head_give_back(struct head *head)
{
    struct line_set *set = head->set;
    g_assert(head->holds == 1);
    g_queue_unlink(&set->in_hand, &head->link);
    g_free(head);
    set->needs_visit = true;
    set->heads->host.wake(set->heads->host.context);
}

static void free_first(GQueue *heads, guint count)
{
    while (count-- > 0)
        g_free(g_queue_pop_head_link(heads)->data);
}

static void line_set_free(void *value)
{
    struct line_set *set = value;
    const struct heads_host *host = &set->heads->host;
    free_first(&set->in_hand, set->in_hand.length);
    free_first(&set->finished, set->finished.length);
    g_clear_pointer(&set->held, partition_release);
    g_queue_unlink(&set->heads->turns, &set->turn);
    host->forget(host->context, &set->webhook);
    g_free(set);
}

struct heads *heads_new(const struct heads_host *host)
{
    struct heads *heads = g_new(struct heads, 1);
    *heads = (struct heads){.host = *host,
                            .by_webhook =
                                g_hash_table_new_full(uuid_hash, uuid_equal, NULL, line_set_free)};
    return heads;
}

void heads_free(struct heads *heads)
{
    g_hash_table_unref(heads->by_webhook);
    g_free(heads);
}

bool heads_are_idle(const struct heads *heads)
{
    return !heads->turns.head;
}

const struct backlog_tally *heads_tally(const struct heads *heads)
{
    return &heads->tally;
}

static size_t usual_size(const struct line_set *set)
{
    return (size_t)(set->known.bytes / MAX(set->known.count, 1)) + 1;
}

static void add_visit(struct line_set *set, struct line_round *round,
                      const struct line_outlook *outlook, int wanted, int64_t now)
{
    struct line_visit *visit = line_round_add_visit(round, &set->webhook);
    visit->lease = outlook->timeout + LEASE_SLACK_MS;
    visit->wanted = wanted;
    visit->most_bytes = 2 * (size_t)wanted * usual_size(set);
    visit->cause = wait_cause_name(outlook->cause);
    visit->detail = g_strdup(outlook->detail);
    for (const GList *link = set->in_hand.head; link; link = link->next)
        g_array_append_val(visit->in_hand, ((struct head *)link->data)->step.line);
    for (const GList *link = set->finished.head; link; link = link->next) {
        struct head *head = link->data;
        head->step.wait = head->due_at ? MAX(head->due_at - now, 0) : STEP_ENDED;
        g_array_append_val(visit->steps, head->step);
    }
    set->needs_visit = false;
    set->told_cause = outlook->cause;
    set->told_at = now;
}

static int count_wanted(const struct line_set *set, int64_t now)
{
    const struct heads_host *host = &set->heads->host;
    int64_t most = MIN(set->known.count, MOST_IN_HAND) - set->in_hand.length;
    /* More may have joined since the count was read. */
    return host->appetite(host->context, &set->webhook, (int)MAX(most, 1), usual_size(set), now);
}

/* Whether rows are to be ended untried, which a visit does by itself. */
static bool has_endings(const struct line_set *set, const struct line_outlook *outlook, int64_t now)
{
    return set->due_at != NEVER && (outlook->has_ended || set->due_at < now - RETRY_MAX_HELD_MS);
}

/* `partition` is NULL if it is no longer ours. Returns as heads_plan() does. */
static int64_t plan_set(struct line_set *set, struct partition *partition, struct line_round *round,
                        int64_t now)
{
    const struct heads_host *host = &set->heads->host;
    struct line_outlook outlook = host->look(host->context, &set->webhook, set->due_at <= now, now);
    if (partition)
        backlog_tally_add(&set->heads->tally, outlook.cause, set->known.count,
                          set->known.oldest_at);
    if (now < set->rest_until)
        return set->rest_until;

    bool may_be_due = set->due_at <= now || set->finished.head;
    int wanted = partition && may_be_due ? count_wanted(set, now) : 0;
    bool has_new_cause = outlook.cause != set->told_cause && now - set->told_at >= CAUSE_MS;
    if (wanted > 0 || set->finished.head || set->needs_visit ||
        (set->in_hand.head && now - set->leased_at >= RENEW_MS) ||
        (partition && (has_new_cause || has_endings(set, &outlook, now)))) {
        set->held = set->held ?: partition_hold(partition);
        add_visit(set, round, &outlook, wanted, now);
    }
    return set->due_at > now ? set->due_at : NEVER;
}

int64_t heads_plan(struct heads *heads, struct line_round *round, int64_t now)
{
    int64_t next = NEVER;
    heads->tally = (struct backlog_tally){0};
    heads->planned_at = now;
    round->number = ++heads->rounds;
    for (GList *turn = heads->turns.head, *after = NULL; turn; turn = after) {
        after = turn->next;
        struct line_set *set = turn->data;
        struct partition *partition = heads->host.partition_of(heads->host.context, &set->webhook);
        if (!set->held && (!partition || set->known.count == 0)) {
            g_hash_table_remove(heads->by_webhook, &set->webhook);
            continue;
        }
        int64_t at = plan_set(set, partition, round, now);
        next = MIN(next, at);
    }
    return next;
}

/* A visit was refused, or may have been. One that is no longer ours stops trying. */
static void give_up_if_gone(struct line_set *set)
{
    const struct heads_host *host = &set->heads->host;
    set->needs_visit = true;
    if (set->in_hand.head || host->partition_of(host->context, &set->webhook))
        return;
    free_first(&set->finished, set->finished.length);
    g_clear_pointer(&set->held, partition_release);
}

void heads_fail(struct heads *heads)
{
    for (const GList *turn = heads->turns.head; turn; turn = turn->next) {
        struct line_set *set = turn->data;
        if (set->held)
            give_up_if_gone(set);
    }
}

static void note_summary(struct line_set *set, const struct line_summary *summary, int64_t now)
{
    set->known = *summary;
    set->due_at = summary->due_in == NEVER ? NEVER : now + summary->due_in;
}

static void take_news(struct heads *heads, const struct line_summary *summary, int64_t now)
{
    if (!heads->host.partition_of(heads->host.context, &summary->webhook))
        return;
    struct line_set *set = g_hash_table_lookup(heads->by_webhook, &summary->webhook);
    if (!set) {
        set = g_new(struct line_set, 1);
        *set = (struct line_set){.webhook = summary->webhook,
                                 .heads = heads,
                                 .turn.data = set,
                                 .told_cause = WAIT_CAUSES,
                                 .told_at = now};
        g_hash_table_insert(heads->by_webhook, &set->webhook, set);
        g_queue_push_head_link(&heads->turns, &set->turn);
    }
    note_summary(set, summary, now);
}

/* A producer's lock is waited out, so that a handover repeats nothing. */
static void take_refusal(struct line_set *set, int64_t now)
{
    set->rest = CLAMP(set->rest + set->rest / 4, LEAST_REST_MS, MOST_REST_MS);
    set->rest_until = now + set->rest;
    set->needs_visit = true;
    if (now >= set->lease_end)
        give_up_if_gone(set);
}

static void take_lease(struct line_set *set, const struct line_visit *visit, int64_t now)
{
    set->term += now >= set->lease_end;
    set->rest = 0;
    /* The database counts from later than this. */
    set->leased_at = set->heads->planned_at;
    bool is_kept = visit->summary.count > 0 && (visit->in_hand->len || visit->heads->len);
    set->lease_end = is_kept ? set->leased_at + visit->lease : 0;
}

static void take_visit(struct heads *heads, struct line_set *set, const struct line_visit *visit,
                       int64_t now)
{
    take_lease(set, visit, now);
    note_summary(set, &visit->summary, now);
    free_first(&set->finished, visit->steps->len);
    for (guint i = 0; i < visit->heads->len; i++) {
        const struct found_head *found = &g_array_index(visit->heads, struct found_head, i);
        struct head *head = g_new(struct head, 1);
        *head = (struct head){set, {.data = head}, 1, set->term, {.line = found->line}, 0};
        g_queue_push_tail_link(&set->in_hand, &head->link);
        if (set->held->leaving)
            head_give_back(head);
        else
            heads->host.take(heads->host.context, head, found);
    }
    if (!set->in_hand.head && !set->finished.head && !set->needs_visit)
        g_clear_pointer(&set->held, partition_release);
    g_queue_unlink(&heads->turns, &set->turn);
    g_queue_push_tail_link(&heads->turns, &set->turn);
}

void heads_succeed(struct heads *heads, const struct line_round *round, int64_t now)
{
    for (GList *turn = heads->turns.head; turn && round->wanted_news == NEWS_ALL; turn = turn->next)
        note_summary(turn->data, &(struct line_summary){.due_in = NEVER}, now);
    for (guint i = 0; i < round->news->len; i++)
        take_news(heads, &g_array_index(round->news, struct line_summary, i), now);

    for (guint i = 0; i < round->visits->len; i++) {
        const struct line_visit *visit = &g_array_index(round->visits, struct line_visit, i);
        struct line_set *set = g_hash_table_lookup(heads->by_webhook, &visit->webhook);
        if (visit->is_refused)
            take_refusal(set, now);
        else
            take_visit(heads, set, visit, now);
    }
}
