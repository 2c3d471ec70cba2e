#include "dispatcher/backlog/drain.h"

#include "common/rules/retry.h"

#define WHOLE_MS (10 * SECOND_MS)

/* A cause that comes and goes is stored no more often than this. */
#define CAUSE_MS SECOND_MS

/* Rows that are only to be ended need no room in their lane. */
#define ENDING_PAGE 4000

/* Rows expire to within this time. */
#define EXPIRY_MS SECOND_MS

/* Rows that wait only for Kafka or for their deletion are in no lane, so this bounds them. */
#define MOST_IN_HAND 20000

/* What a row takes in memory beside its record. */
#define ROW_OVERHEAD 600

struct backlog {
    struct uuid webhook;
    struct drain *drain;
    struct lane *lane;
    struct partition *partition;
    GList turn;
    struct backlog_summary known; /* its count includes the rows in hand */
    struct row_place cursor;      /* zero for the oldest */
    GQueue in_hand;
    guint told_fault; /* a hash of the detail that was last stored */
    int64_t told_at;
};

struct row {
    struct backlog *backlog;
    struct partition *partition; /* NULL once it no longer holds it */
    struct row_place place;
    struct row_key key;
    unsigned holds;
    GList link;
};

struct drain {
    struct drain_host host;
    GHashTable *by_webhook;
    GQueue turns;        /* of backlogs; one that is served goes to the back */
    GPtrArray *finished; /* rows. The round under way deletes the first `deleting` */
    guint deleting;
    GPtrArray *asking; /* the backlog of each of that round's requests */
    int64_t whole_at;
    int64_t round_at;
    struct backlog_tally tally;
};

static void row_free(struct row *row)
{
    g_queue_unlink(&row->backlog->in_hand, &row->link);
    g_clear_pointer(&row->partition, partition_release);
    g_free(row);
}

void row_hold(void *row)
{
    ((struct row *)row)->holds++;
}

void row_release(void *row)
{
    struct row *self = row;
    if (--self->holds == 0)
        g_ptr_array_add(self->backlog->drain->finished, self);
}

/* After a fault the next row gets the next try, in case the fault lies with this one. */
static void start_over(struct backlog *backlog)
{
    if (!lane_fault(backlog->lane))
        backlog->cursor = (struct row_place){0};
}

void row_give_back(struct row *row)
{
    g_assert(row->holds == 1);
    start_over(row->backlog);
    row_free(row);
}

struct partition *row_partition(const struct row *row)
{
    return row->partition;
}

static void backlog_free(void *value)
{
    struct backlog *backlog = value;
    for (GList *link = backlog->in_hand.head, *next = NULL; link; link = next) {
        next = link->next;
        row_free(link->data);
    }
    g_queue_unlink(&backlog->drain->turns, &backlog->turn);
    lane_set_backlog(backlog->lane, false);
    partition_unref(backlog->partition);
    g_free(backlog);
}

struct drain *drain_new(const struct drain_host *host)
{
    struct drain *drain = g_new(struct drain, 1);
    *drain = (struct drain){
        .host = *host,
        .by_webhook = g_hash_table_new_full(uuid_hash, uuid_equal, NULL, backlog_free),
        .finished = g_ptr_array_new(),
        .asking = g_ptr_array_new(),
    };
    return drain;
}

void drain_free(struct drain *drain)
{
    g_hash_table_unref(drain->by_webhook);
    g_ptr_array_unref(drain->finished);
    g_ptr_array_unref(drain->asking);
    g_free(drain);
}

void drain_note_partitions(struct drain *drain)
{
    drain->whole_at = 0;
}

void drain_refresh(struct drain *drain)
{
    for (const GList *turn = drain->turns.head; turn; turn = turn->next)
        drain->host.lane_of(drain->host.context, &((struct backlog *)turn->data)->webhook);
}

bool drain_is_idle(const struct drain *drain)
{
    return !drain->turns.head;
}

const struct backlog_tally *drain_tally(const struct drain *drain)
{
    return &drain->tally;
}

static bool is_after(struct row_place place, struct row_place other)
{
    return place.waiting_since != other.waiting_since ? place.waiting_since > other.waiting_since
                                                      : place.position > other.position;
}

/* Sets where the next page starts and ends, and returns how many rows are wanted. Expired rows are
 * ended in pages of their own, or a lane that cannot keep up would be handed nothing else. */
static int choose_page(const struct backlog *backlog, struct page_request *request,
                       struct moment now)
{
    int64_t expired_by = now.wall - RETRY_MAX_HELD_MS;
    if (lane_limits(backlog->lane)->ended)
        return ENDING_PAGE;
    if (backlog->known.oldest_at <= expired_by - EXPIRY_MS) {
        request->after = (struct row_place){0};
        request->waiting_by = expired_by;
        return ENDING_PAGE;
    }
    if (request->after.waiting_since < expired_by + EXPIRY_MS)
        request->after = (struct row_place){expired_by + EXPIRY_MS, 0};
    return lane_appetite(backlog->lane, now.steady);
}

/* True if it asks for a page. */
static bool plan_page(struct drain *drain, const struct backlog *backlog, struct round *round,
                      struct moment now)
{
    const struct backlog_summary *known = &backlog->known;
    int64_t unread = known->count - backlog->in_hand.length;
    if (unread <= 0 || backlog->in_hand.length >= MOST_IN_HAND)
        return false;
    struct page_request request = {.webhook = backlog->webhook, .after = backlog->cursor};
    int wanted = choose_page(backlog, &request, now);
    if (wanted == 0)
        return false;
    /* One more than is known of, so that a short page shows the end. */
    request.limit =
        lanes_grant_recall(drain->host.lanes, backlog->lane, (int)MIN(wanted, unread + 1),
                           (size_t)(known->bytes / known->count) + ROW_OVERHEAD, now.steady);
    if (request.limit == 0)
        return false;
    /* Before the oldest there are only dead rows, and maybe millions. */
    if (request.after.waiting_since < known->oldest_at)
        request.after = (struct row_place){known->oldest_at, 0};
    for (const GList *link = backlog->in_hand.head; link; link = link->next) {
        const struct row *row = link->data;
        if (is_after(row->place, request.after))
            g_array_append_val(round->in_hand, row->place.position);
    }
    g_array_append_val(round->requests, request);
    return true;
}

static void plan_cause(struct backlog *backlog, enum wait_cause cause, struct round *round,
                       int64_t now)
{
    const char *detail = cause == WAIT_FAULT ? lane_fault(backlog->lane) : NULL;
    guint fault = detail ? g_str_hash(detail) : 0;
    bool is_stored = g_strcmp0(backlog->known.cause, wait_cause_name(cause)) == 0 &&
                     fault == backlog->told_fault;
    if (is_stored || lane_limits(backlog->lane)->unsure || now - backlog->told_at < CAUSE_MS)
        return;
    backlog->told_fault = fault;
    backlog->told_at = now;
    struct cause_update update = {backlog->webhook, wait_cause_name(cause), g_strdup(detail)};
    g_array_append_val(round->causes, update);
}

static void plan_backlogs(struct drain *drain, struct round *round, struct moment now)
{
    drain->tally = (struct backlog_tally){0};
    for (GList *turn = drain->turns.head, *next = NULL; turn; turn = next) {
        next = turn->next;
        struct backlog *backlog = turn->data;
        if (backlog->partition->leaving || backlog->known.count <= 0) {
            if (!backlog->in_hand.head)
                g_hash_table_remove(drain->by_webhook, &backlog->webhook);
            continue;
        }
        enum wait_cause cause = lane_wait_cause(backlog->lane, now.steady);
        backlog_tally_add(&drain->tally, cause, backlog->known.count, backlog->known.oldest_at);
        plan_cause(backlog, cause, round, now.steady);
        if (plan_page(drain, backlog, round, now))
            g_ptr_array_add(drain->asking, backlog);
    }
}

bool drain_plan(struct drain *drain, struct round *round, struct moment now)
{
    g_ptr_array_set_size(drain->asking, 0);
    round->max_bytes = lanes_begin_recall(drain->host.lanes);
    plan_backlogs(drain, round, now);
    drain->deleting = drain->finished->len;
    for (guint i = 0; i < drain->deleting; i++)
        g_array_append_val(round->finished, ((struct row *)drain->finished->pdata[i])->key);
    round->is_whole = now.steady >= drain->whole_at;
    if (round->is_whole)
        drain->whole_at = now.steady + WHOLE_MS;
    else if (!round->requests->len && !round->finished->len && !round->causes->len &&
             now.steady - drain->round_at < DRAIN_IDLE_MS - DRAIN_TICK_MS / 2)
        return false;
    drain->round_at = now.steady;
    return true;
}

void drain_fail(struct drain *drain)
{
    drain->whole_at = 0;
    for (guint i = 0; i < drain->finished->len; i++) {
        struct row *row = drain->finished->pdata[i];
        if (row->partition && row->partition->leaving)
            g_clear_pointer(&row->partition, partition_release);
    }
}

static void take_row(struct backlog *backlog, const struct found_row *found, int64_t now)
{
    const struct drain_host *host = &backlog->drain->host;
    struct row *row = g_new(struct row, 1);
    *row = (struct row){
        backlog, partition_hold(backlog->partition), found->place, found->key, 1, {.data = row}};
    g_queue_push_tail_link(&backlog->in_hand, &row->link);
    backlog->cursor = found->place;
    host->take(host->context, row, found->record,
               found->place.waiting_since <= now - RETRY_MAX_HELD_MS);
}

/* Takes the rows of one request, and returns the index of the next request's first. */
static guint take_page(struct drain *drain, const struct round *round, guint index, guint first,
                       int64_t now)
{
    const struct page_request *request =
        &g_array_index(round->requests, struct page_request, index);
    struct backlog *backlog = drain->asking->pdata[index];
    const struct found_row *rows = (const struct found_row *)round->rows->data;
    bool is_cut = false;
    guint end = first;
    for (; end < round->rows->len && rows[end].request == index; end++) {
        is_cut |= !rows[end].record.data || backlog->partition->leaving;
        if (!is_cut)
            take_row(backlog, &rows[end], now);
    }
    if (is_cut && !rows[first].record.data)
        return end; /* it keeps its turn */
    g_queue_unlink(&drain->turns, &backlog->turn);
    g_queue_push_tail_link(&drain->turns, &backlog->turn);
    if (!is_cut && end - first < (guint)request->limit)
        backlog->cursor = (struct row_place){0};
    return end;
}

static void take_summary(struct drain *drain, const struct backlog_summary *summary, int64_t now)
{
    const struct drain_host *host = &drain->host;
    struct partition *partition = host->partition_of(host->context, &summary->webhook);
    if (!partition)
        return;
    struct backlog *backlog = g_hash_table_lookup(drain->by_webhook, &summary->webhook);
    if (!backlog) {
        backlog = g_new(struct backlog, 1);
        *backlog = (struct backlog){.webhook = summary->webhook,
                                    .drain = drain,
                                    .lane = host->lane_of(host->context, &summary->webhook),
                                    .turn.data = backlog,
                                    .told_at = now}; /* it may be gone by then */
        lane_set_backlog(backlog->lane, true);
        g_hash_table_insert(drain->by_webhook, &backlog->webhook, backlog);
        g_queue_push_head_link(&drain->turns, &backlog->turn);
    }
    partition_ref(partition);
    g_clear_pointer(&backlog->partition, partition_unref);
    backlog->partition = partition;
    backlog->known = *summary;
}

void drain_succeed(struct drain *drain, const struct round *round, struct moment now)
{
    for (guint index = 0, first = 0; index < round->requests->len; index++)
        first = take_page(drain, round, index, first, now.wall);

    for (guint i = 0; i < drain->deleting; i++) {
        struct row *row = drain->finished->pdata[i];
        row->backlog->known.count--;
        row_free(row);
    }
    g_ptr_array_remove_range(drain->finished, 0, drain->deleting);

    for (GList *turn = drain->turns.head; round->is_whole && turn; turn = turn->next) {
        struct backlog *backlog = turn->data;
        backlog->known.count = 0;
        start_over(backlog);
    }
    for (guint i = 0; i < round->summaries->len; i++)
        take_summary(drain, &g_array_index(round->summaries, struct backlog_summary, i),
                     now.steady);
}
