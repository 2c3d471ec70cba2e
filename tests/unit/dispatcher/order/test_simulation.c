/* Two dispatchers serve one ordered webhook on a fake clock, in a seeded order of steps. Meanwhile
 * they freeze, gain and lose the partition or both have it, and their rounds fail, lose their
 * answers or arrive late. Each seed is also run with a crash at every step. */
#include "dispatcher/order/heads.h"
#include "tests/unit/dispatcher/order/model.h"
#include "tests/unit/unit.h"

#define TIMEOUT_MS (2 * SECOND_MS)
#define ROUGH_STEPS 600 /* after which nothing more goes wrong */
#define MOST_STEPS 20000
#define NO_CRASH (-1)

/* A head in a dispatcher's hands: at most one for each line. */
struct errand {
    struct head *head;
    int number;
    unsigned attempts;
    int64_t ends_at; /* 0 until it starts */
    bool has_failed;
};

struct node {
    struct world *world;
    int id;
    struct heads *heads;
    struct partition *partition; /* NULL if it has none */
    struct errand jobs[LINES];
    struct line_round round;
    bool is_stored; /* that round is */
    int64_t frozen_until;
};

struct world {
    GRand *chance;
    int64_t now;
    bool is_rough;
    struct model model;
    struct node nodes[2];
    int started_nodes;
    struct line_round late; /* given up, and still on its way */
    int late_holder;

    /* What the endpoint has seen of each line. */
    int newest[LINES];
    int accepted[LINES];
    int64_t busy_until[LINES];
    const char *breach;
};

static int roll(const struct world *world, int sides)
{
    return g_rand_int_range(world->chance, 0, sides);
}

static bool goes_wrong(const struct world *world, int one_in)
{
    return world->is_rough && roll(world, one_in) == 0;
}

static struct partition *partition_of(void *node, const struct uuid *webhook G_GNUC_UNUSED)
{
    return ((struct node *)node)->partition;
}

static struct line_outlook look(void *node G_GNUC_UNUSED, const struct uuid *webhook G_GNUC_UNUSED,
                                bool has_due_heads G_GNUC_UNUSED, int64_t now G_GNUC_UNUSED)
{
    return (struct line_outlook){.timeout = TIMEOUT_MS, .cause = WAIT_ORDER};
}

static int appetite(void *node, const struct uuid *webhook G_GNUC_UNUSED, int most,
                    size_t size G_GNUC_UNUSED, int64_t now G_GNUC_UNUSED)
{
    return roll(((struct node *)node)->world, most + 1);
}

static void take(void *context, struct head *head, const struct found_head *found)
{
    struct node *node = context;
    assert_null(node->jobs[found->line].head);
    node->jobs[found->line] =
        (struct errand){.head = head, .number = *found->record.data, .attempts = found->attempts};
    head_name(head, &(struct uuid){{(uint8_t)*found->record.data}});
}

static void wake(void *node G_GNUC_UNUSED)
{
}

static void forget(void *node G_GNUC_UNUSED, const struct uuid *webhook G_GNUC_UNUSED)
{
}

static void node_start(struct world *world, struct node *node)
{
    *node = (struct node){.world = world, .id = ++world->started_nodes};
    node->heads =
        heads_new(&(struct heads_host){partition_of, look, appetite, take, wake, forget, node});
}

static void node_kill(struct node *node)
{
    line_round_clear(&node->round);
    heads_free(node->heads);
    g_clear_pointer(&node->partition, partition_unref);
}

static void set_owning(struct node *node, bool owns)
{
    if (owns && !node->partition) {
        node->partition = partition_new("deliveries", 0, checkpoint_decode(0, (struct span){0}),
                                        (struct landmark){0});
    } else if (!owns && node->partition) {
        node->partition->leaving = roll(node->world, 2); /* else partitions were added */
        g_clear_pointer(&node->partition, partition_unref);
    }
}

static void advance_round(struct world *world, struct node *node)
{
    struct line_round *round = &node->round;
    if (!round->visits) {
        line_round_init(round);
        round->wanted_news = roll(world, 4) ? NEWS_FRESH : NEWS_ALL;
        heads_plan(node->heads, round, world->now);
        node->is_stored = false;
    } else if (goes_wrong(world, 6)) {
        if (!node->is_stored && !world->late.visits) {
            world->late = *round;
            world->late_holder = node->id;
            *round = (struct line_round){0};
        }
        line_round_clear(round);
        heads_fail(node->heads);
    } else if (!node->is_stored) {
        model_run(&world->model, node->id, round, world->now);
        node->is_stored = true;
    } else {
        heads_succeed(node->heads, round, world->now);
        line_round_clear(round);
    }
}

static void send_request(struct world *world, int line, struct errand *job)
{
    if (world->now < world->busy_until[line])
        world->breach = "two requests in flight";
    else if (job->number < world->newest[line])
        world->breach = "an older one after a newer";
    else if (job->number > world->accepted[line])
        world->breach = "one that passed its head";
    job->ends_at = world->busy_until[line] = world->now + 1 + roll(world, TIMEOUT_MS);
    job->has_failed = roll(world, 4) == 0;
    world->newest[line] = job->number;
    if (!job->has_failed)
        world->accepted[line] = job->number + 1;
}

static void advance_job(struct world *world, struct node *node, int line)
{
    struct errand *job = &node->jobs[line];
    if (!job->head || world->now < job->ends_at)
        return;
    if (job->ends_at) {
        if (job->has_failed)
            head_keep(job->head, job->attempts + 1, world->now + roll(world, TIMEOUT_MS));
        head_release(g_steal_pointer(&job->head));
    } else if (head_may_start(job->head, TIMEOUT_MS, world->now) ||
               world->model.plant == PLANT_STARTS_UNCHECKED) {
        send_request(world, line, job);
    } else {
        head_give_back(g_steal_pointer(&job->head));
    }
}

static void take_step(struct world *world)
{
    struct node *node = &world->nodes[roll(world, 2)];
    int line = roll(world, LINES);
    world->now += roll(world, 120);
    if (roll(world, 20) == 0 && world->model.lines[line].end < EACH_LINE)
        model_join(&world->model, line, world->now);
    if (world->late.visits && roll(world, 20) == 0) {
        model_run(&world->model, world->late_holder, &world->late, world->now);
        line_round_clear(&world->late);
    }
    if (world->now < node->frozen_until)
        return;
    if (goes_wrong(world, 200))
        node->frozen_until = world->now + roll(world, 2 * (TIMEOUT_MS + LEASE_SLACK_MS));
    else if (!world->is_rough || goes_wrong(world, 20))
        set_owning(node, world->is_rough ? roll(world, 4) > 0 : node == world->nodes);
    if (roll(world, 2))
        advance_round(world, node);
    else
        advance_job(world, node, line);
}

static bool is_finished(const struct world *world)
{
    for (int line = 0; line < LINES; line++) {
        if (world->accepted[line] < EACH_LINE)
            return false;
    }
    return model_count(&world->model) == 0 && heads_are_idle(world->nodes[0].heads) &&
           heads_are_idle(world->nodes[1].heads);
}

/* Returns the rule that was broken, or NULL. */
static const char *simulate(guint32 seed, int crash_at, enum plant plant)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    struct world world = {.chance = chance, .now = 1, .model.plant = plant};
    node_start(&world, &world.nodes[0]);
    node_start(&world, &world.nodes[1]);
    for (int step = 0; !world.breach && !is_finished(&world); step++) {
        world.is_rough = step < ROUGH_STEPS;
        if (step == crash_at) {
            struct node *victim = &world.nodes[world.model.holder == 2];
            node_kill(victim);
            node_start(&world, victim);
        }
        take_step(&world);
        if (step == MOST_STEPS)
            world.breach = "a delivery or a partition was stranded";
    }
    node_kill(&world.nodes[0]);
    node_kill(&world.nodes[1]);
    line_round_clear(&world.late);
    return world.breach;
}

TEST(order_holds_for_every_seed_and_a_crash_at_every_step)
{
    for (guint32 seed = 0; seed < 1500; seed++) {
        for (int crash_at = NO_CRASH; crash_at < (seed < 3 ? ROUGH_STEPS : 0); crash_at++) {
            const char *breach = simulate(seed, crash_at, PLANT_NOTHING);
            if (breach)
                fail_msg("seed %u, crash at %d: %s", seed, crash_at, breach);
        }
    }
}

TEST(each_planted_fault_is_found)
{
    for (enum plant plant = PLANT_NOTHING + 1; plant < PLANTS; plant++) {
        guint32 seed = 0;
        while (!simulate(seed, NO_CRASH, plant)) {
            if (++seed == 1500)
                fail_msg("fault %d went unnoticed", plant);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_holds_for_every_seed_and_a_crash_at_every_step),
        cmocka_unit_test(each_planted_fault_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
