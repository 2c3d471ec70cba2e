#include "tests/unit/dispatcher/backlog/fleet_model.h"

#include "dispatcher/backlog/drain.h"
#include "tests/unit/dispatcher/backlog/tables.h"

#define STEP_MS 50
#define DELIVERIES 30
#define WEBHOOKS 3
#define PARKED_PARTITIONS 2
#define RESUME_STEP 25
#define TWO_OWNERS_STEPS 30
#define LONGEST_STEPS 1500

/* A delivery record. Every third delivery fails its first attempt. */
struct item {
    int delivery;
    unsigned attempts;
    int requests;
};

struct parked {
    struct item *item;
    int64_t since;
    int inserts;
};

struct task {
    struct job job;
    struct item *item;
    void *receipt; /* a row if the job is recalled, else a ticket */
};

struct write {
    enum {
        RESULT,
        DELIVERY,
        PARKING
    } kind;
    struct item *item;
    bool is_stored;
    void (*release)(void *receipt); /* or NULL */
    void *receipt;
};

struct node {
    struct model *model;
    struct partition *partition;
    guint next_offset;
    int deposed_at; /* the step; 0 while the group has it as the owner */
    struct lanes *lanes;
    struct lane *lane[WEBHOOKS];
    GQueue started; /* of tasks */
    GQueue writes;

    struct drain *drain;
    struct round round;
    enum {
        BETWEEN_ROUNDS,
        PLANNED,
        CARRIED_OUT
    } stage;
    uint64_t snapshot;
    bool has_read;
    struct row_place furthest[WEBHOOKS];
};

struct model {
    GRand *random;
    enum flaw flaw;
    int step;
    struct item items[DELIVERIES][2]; /* by attempts made */
    bool is_delivered[DELIVERIES];    /* in history */

    GPtrArray *topic; /* of items */
    int64_t committed;
    char *checkpoint;
    GPtrArray *nodes; /* the owner is the last */

    struct {
        GArray *records; /* of struct parked */
        guint read_to;   /* in the recorder's memory */
        guint stored;    /* where it starts after a crash */
    } parked[PARKED_PARTITIONS];
    struct tables *tables;
    bool round_fails;
};

static int64_t now(const struct model *model)
{
    return 10 * DAY_MS + (int64_t)model->step * STEP_MS;
}

static bool chance(struct model *model, double odds)
{
    return g_rand_double(model->random) < odds;
}

static void release_receipt(struct task *task)
{
    (task->job.is_recalled ? row_release : ticket_release)(task->receipt);
    g_free(task);
}

static void send_write(struct node *node, const struct task *task, struct write write)
{
    enum flaw flaw = node->model->flaw;
    write.receipt = task->receipt;
    if (task->job.is_recalled && flaw != ROW_GOES_BEFORE_ITS_OUTCOME) {
        row_hold(task->receipt);
        write.release = row_release;
    } else if (!task->job.is_recalled &&
               (flaw != TICKET_ENDS_BEFORE_PARKING || write.kind != PARKING)) {
        ticket_hold(task->receipt);
        write.release = ticket_release;
    }
    g_queue_push_tail(&node->writes, g_memdup2(&write, sizeof write));
}

static void acknowledge(void *context)
{
    g_autofree struct write *write = context;
    if (write->release)
        write->release(write->receipt);
}

static void store_write(struct model *model, struct write *write)
{
    struct parked parked = {.item = write->item, .since = now(model)};
    write->is_stored = true;
    if (write->kind == RESULT)
        model->is_delivered[write->item->delivery] = true;
    else if (write->kind == DELIVERY)
        g_ptr_array_add(model->topic, write->item);
    else
        g_array_append_val(model->parked[write->item->delivery % PARKED_PARTITIONS].records,
                           parked);
}

static void advance_writes(struct node *node)
{
    while (node->writes.head && chance(node->model, 0.65)) {
        struct write *write = node->writes.head->data;
        if (write->is_stored)
            acknowledge(g_queue_pop_head(&node->writes));
        else
            store_write(node->model, write);
    }
}

static void on_start(void *node, struct job *job)
{
    ((struct task *)job)->item->requests++;
    g_queue_push_tail(&((struct node *)node)->started, job);
}

static void answer(struct node *node, struct task *task)
{
    bool fails = task->item->attempts == 0 && task->item->delivery / WEBHOOKS % 3 == 0;
    lanes_finish(node->lanes, &task->job, fails ? LANE_FAILED : LANE_SUCCEEDED, now(node->model));
    send_write(node, task,
               (struct write){.kind = fails ? DELIVERY : RESULT, .item = task->item + fails});
    release_receipt(task);
}

/* Leaves an untried task to be read again. */
static void put_back(struct node *node, struct task *task, struct write write)
{
    if (task->job.is_recalled) {
        row_give_back(task->receipt);
        g_free(task);
    } else {
        write.item = task->item;
        send_write(node, task, write);
        release_receipt(task);
    }
}

static void on_park(void *node, struct job *job, enum wait_cause cause G_GNUC_UNUSED)
{
    put_back(node, (struct task *)job, (struct write){.kind = PARKING});
}

static void hand_over(void *node, struct job *job)
{
    put_back(node, (struct task *)job, (struct write){.kind = DELIVERY});
}

static bool is_any(struct job *job G_GNUC_UNUSED)
{
    return true;
}

static void offer(struct node *node, struct item *item, void *receipt, bool is_recalled)
{
    struct task *task = g_new(struct task, 1);
    *task = (struct task){{.weight = 1000, .is_recalled = is_recalled}, item, receipt};
    lanes_offer(node->lanes, node->lane[item->delivery % WEBHOOKS], &task->job, now(node->model));
}

static struct partition *partition_of(void *node, const struct uuid *webhook G_GNUC_UNUSED)
{
    struct partition *partition = ((struct node *)node)->partition;
    return partition->leaving ? NULL : partition;
}

static struct lane *lane_of(void *node, const struct uuid *webhook)
{
    return ((struct node *)node)->lane[id_number(webhook)];
}

static void take_row(void *node, struct row *row, struct span record,
                     bool has_expired G_GNUC_UNUSED)
{
    offer(node, (struct item *)record.data, row, true);
}

static void set_limits(struct node *node)
{
    const struct lane_limits limits[WEBHOOKS] = {
        {4, .paused = node->model->step < RESUME_STEP},
        {1, .rate = node->model->step < 2 * RESUME_STEP ? 1 : 10},
        {2, .paused = node->model->step < 3 * RESUME_STEP && node->model->step % 20 < 10},
    };
    for (int i = 0; i < WEBHOOKS; i++)
        lanes_set_limits(node->lanes, node->lane[i], limits[i], now(node->model));
}

static void add_owner(struct model *model)
{
    struct node *node = g_new0(struct node, 1);
    node->model = model;
    node->partition = partition_new(
        "deliveries", 0, checkpoint_decode(model->committed, span_of_text(model->checkpoint)),
        (struct landmark){0});
    node->next_offset = (guint)model->committed;
    node->lanes =
        lanes_new(&(struct lanes_options){100, 1 << 20, 1 << 20, 1 << 20, on_start, on_park, node});
    for (int i = 0; i < WEBHOOKS; i++) {
        node->lane[i] = lane_new(NULL);
        lanes_set_account(node->lanes, node->lane[i], "acme", now(model));
    }
    node->drain =
        drain_new(&(struct drain_host){node->lanes, partition_of, lane_of, take_row, node});
    g_ptr_array_add(model->nodes, node);
}

static void drop_task(void *unused G_GNUC_UNUSED, struct job *job)
{
    release_receipt((struct task *)job);
}

/* Nothing that it releases here reaches Kafka or PostgreSQL. */
static void node_free(void *context)
{
    struct node *node = context;
    lanes_withdraw(node->lanes, is_any, drop_task, now(node->model));
    g_queue_clear_full(&node->started, (GDestroyNotify)release_receipt);
    g_queue_clear_full(&node->writes, acknowledge);
    round_clear(&node->round);
    drain_free(node->drain);
    for (int i = 0; i < WEBHOOKS; i++)
        lane_free(node->lane[i]);
    lanes_free(node->lanes);
    partition_unref(node->partition);
    g_free(node);
}

static void carry_out_round(struct node *node)
{
    struct model *model = node->model;
    struct round *round = &node->round;
    struct page_request *requests = (struct page_request *)round->requests->data;
    for (guint i = 0; model->flaw == CURSOR_NEVER_GOES_BACK && i < round->requests->len; i++)
        requests[i].after = node->furthest[id_number(&requests[i].webhook)];
    round->is_whole &= model->flaw != NEW_OWNER_READS_ONLY_NEWS;
    tables_run(model->tables, round, &node->snapshot);
    if (model->flaw == NEW_OWNER_READS_ONLY_NEWS && !node->has_read)
        g_array_set_size(round->summaries, 0);
    node->has_read = true;
    for (guint i = 0; i < round->rows->len; i++) {
        const struct found_row *found = &g_array_index(round->rows, struct found_row, i);
        node->furthest[id_number(&requests[found->request].webhook)] = found->place;
    }
}

static void advance_round(struct node *node)
{
    struct model *model = node->model;
    struct moment moment = {now(model), now(model)};
    if (node->stage == BETWEEN_ROUNDS) {
        round_clear(&node->round);
        round_init(&node->round);
        node->stage = drain_plan(node->drain, &node->round, moment) ? PLANNED : BETWEEN_ROUNDS;
    } else if (model->round_fails) {
        model->round_fails = false;
        drain_fail(node->drain);
        node->stage = BETWEEN_ROUNDS;
    } else if (node->stage == PLANNED) {
        carry_out_round(node);
        node->stage = CARRIED_OUT;
    } else {
        drain_succeed(node->drain, &node->round, moment);
        node->stage = BETWEEN_ROUNDS;
    }
}

static void commit(struct node *node)
{
    if (node->deposed_at)
        return;
    g_free(node->model->checkpoint);
    node->model->checkpoint = partition_commit(node->partition, &node->model->committed);
}

static void start_leaving(struct node *node)
{
    node->partition->leaving = true;
    lanes_withdraw(node->lanes, is_any, hand_over, now(node->model));
}

static void advance_node(struct node *node)
{
    struct model *model = node->model;
    if (node->deposed_at && model->step == node->deposed_at + TWO_OWNERS_STEPS)
        start_leaving(node);
    set_limits(node);
    while (!node->partition->leaving && node->next_offset < model->topic->len &&
           chance(model, 0.8)) {
        guint offset = node->next_offset++;
        if (partition_read(node->partition, offset, 0))
            offer(node, model->topic->pdata[offset], ticket_new(node->partition, offset), false);
    }
    lanes_review(node->lanes, (struct lanes_news){.accounts = 1}, now(model));
    lanes_start(node->lanes, INT_MAX, now(model));
    while (node->started.head && chance(model, 0.6))
        answer(node, g_queue_pop_head(&node->started));
    advance_writes(node);
    if (chance(model, 0.8))
        advance_round(node);
    if (chance(model, 0.4))
        commit(node);
}

/* One partition is loaded much later than the other, so rows land behind the cursor. */
static void advance_recorder(struct model *model, int number)
{
    typeof(model->parked[0]) *partition = &model->parked[number];
    if (!chance(model, number == 0 ? 0.5 : 0.08))
        return;
    if (model->flaw == POSITION_IS_KEPT_APART)
        partition->stored = partition->read_to;
    for (; partition->read_to < partition->records->len; partition->read_to++) {
        struct parked *parked =
            &g_array_index(partition->records, struct parked, partition->read_to);
        struct item *item = parked->item;
        parked->inserts +=
            tables_insert(model->tables, numbered_id(item->delivery % WEBHOOKS),
                          (struct row_key){numbered_id(item->delivery), item->attempts},
                          parked->since, span_of(item, sizeof *item));
    }
    if (model->flaw != POSITION_IS_KEPT_APART)
        partition->stored = partition->read_to;
}

static void step(struct model *model)
{
    if (model->step % 2 == 0 && model->step / 2 < DELIVERIES)
        g_ptr_array_add(model->topic, model->items[model->step / 2]);
    model->step++;
    for (guint i = model->nodes->len; i-- > 0;) {
        struct node *node = model->nodes->pdata[i];
        advance_node(node);
        if (!node->partition->leaving || node->partition->tickets > 0)
            continue;
        commit(node);
        if (!node->deposed_at)
            add_owner(model);
        g_ptr_array_remove_index(model->nodes, i);
    }
    for (int number = 0; number < PARKED_PARTITIONS; number++)
        advance_recorder(model, number);
}

struct model *model_new(guint32 seed, enum flaw flaw)
{
    struct model *model = g_new(struct model, 1);
    *model = (struct model){.random = g_rand_new_with_seed(seed),
                            .flaw = flaw,
                            .topic = g_ptr_array_new(),
                            .nodes = g_ptr_array_new_with_free_func(node_free),
                            .tables = tables_new()};
    for (int i = 0; i < DELIVERIES * 2; i++)
        model->items[i / 2][i % 2] = (struct item){.delivery = i / 2, .attempts = (unsigned)i % 2};
    for (int number = 0; number < PARKED_PARTITIONS; number++)
        model->parked[number].records = g_array_new(FALSE, FALSE, sizeof(struct parked));
    add_owner(model);
    return model;
}

void model_run(struct model *model, int steps)
{
    while (steps-- > 0)
        step(model);
}

void model_suffer(struct model *model, enum mishap mishap)
{
    struct node *owner = model->nodes->pdata[model->nodes->len - 1];
    if (mishap == DISPATCHER_CRASHES)
        g_ptr_array_remove(model->nodes, owner);
    if (mishap == TWO_OWNERS)
        owner->deposed_at = MAX(model->step, 1);
    if (mishap == DISPATCHER_CRASHES || mishap == TWO_OWNERS)
        add_owner(model);
    for (int number = 0; mishap == RECORDER_CRASHES && number < PARKED_PARTITIONS; number++)
        model->parked[number].read_to = model->parked[number].stored;
    model->round_fails |= mishap == ROUND_FAILS;
    if (mishap == REBALANCE)
        start_leaving(owner);
}

static bool is_at_rest(const struct model *model)
{
    const struct node *owner = model->nodes->pdata[0];
    for (int number = 0; number < PARKED_PARTITIONS; number++) {
        if (model->parked[number].read_to < model->parked[number].records->len)
            return false;
    }
    return model->step > 2 * DELIVERIES && model->nodes->len == 1 && !owner->writes.head &&
           model->committed == model->topic->len && tables_rows(model->tables) == 0;
}

static struct verdict judge(const struct model *model)
{
    struct verdict verdict = {.stranded = (int)tables_rows(model->tables)};
    for (int i = 0; i < DELIVERIES; i++) {
        verdict.lost += !model->is_delivered[i];
        verdict.repeated += (model->items[i][0].requests > 1) + (model->items[i][1].requests > 1);
    }
    verdict.lost = MAX(verdict.lost - verdict.stranded, 0);
    for (int number = 0; number < PARKED_PARTITIONS; number++) {
        const GArray *records = model->parked[number].records;
        verdict.parked += (int)records->len;
        for (guint i = 0; i < records->len; i++)
            verdict.revived += g_array_index(records, struct parked, i).inserts > 1;
    }
    return verdict;
}

struct verdict model_finish(struct model *model)
{
    for (int steps = 0; steps < LONGEST_STEPS && !is_at_rest(model); steps++)
        step(model);
    struct verdict verdict = judge(model);
    g_ptr_array_unref(model->nodes);
    for (int number = 0; number < PARKED_PARTITIONS; number++)
        g_array_unref(model->parked[number].records);
    tables_free(model->tables);
    g_ptr_array_unref(model->topic);
    g_free(model->checkpoint);
    g_rand_free(model->random);
    g_free(model);
    return verdict;
}
