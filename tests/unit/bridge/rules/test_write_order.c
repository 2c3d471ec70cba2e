/* The order against a model of an idempotent client and its broker, which fail at random. */
#include "bridge/rules/write_order.h"

#include "tests/unit/unit.h"

#define WRITES 200
#define KEYS 4

struct broker_model {
    struct write_order order;
    struct ordered_write writes[WRITES];
    GQueue in_flight;
    bool knows_client[KEYS]; /* each key has a partition of its own */
    bool has_gap[KEYS];
    int next_first_arrival[KEYS];
};

static void send_to_model(void *context, struct ordered_write *write)
{
    g_queue_push_tail(&((struct broker_model *)context)->in_flight, write);
}

static void answer_one(struct broker_model *model, GRand *random)
{
    struct ordered_write *write = g_queue_pop_head(&model->in_flight);
    int number = (int)(write - model->writes);
    int key = number % KEYS;
    /* A broker that does not know the client cannot see a gap. */
    bool is_refused =
        (model->has_gap[key] && model->knows_client[key]) || g_rand_int_range(random, 0, 20) == 0;
    model->has_gap[key] |= is_refused;
    if (!is_refused) {
        model->knows_client[key] = true;
        assert_true(number / KEYS <= model->next_first_arrival[key]);
        model->next_first_arrival[key] = MAX(model->next_first_arrival[key], number / KEYS + 1);
    }
    bool answer_is_lost = g_rand_int_range(random, 0, 40) == 0;
    if (is_refused || answer_is_lost)
        write_order_failed(&model->order);
    else
        write_order_written(&model->order, write);
}

static void simulate(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct broker_model model = {0};
    write_order_init(&model.order, send_to_model, &model);
    for (int added = 0; added < WRITES || model.order.unwritten.length > 0;) {
        if (added < WRITES && g_rand_int_range(random, 0, 3) > 0) {
            model.writes[added].key = span_of(&"abcd"[added % KEYS], 1);
            write_order_add(&model.order, &model.writes[added++]);
        } else if (model.in_flight.length > 0) {
            answer_one(&model, random);
        } else if (model.order.is_halted) {
            memset(model.knows_client, 0, sizeof model.knows_client);
            memset(model.has_gap, 0, sizeof model.has_gap);
            write_order_resume(&model.order);
        }
        assert_int_equal(model.order.unanswered, model.in_flight.length);
        assert_true(model.order.is_halted || model.order.unanswered > 0 ||
                    model.order.unwritten.length == 0);
    }
    for (int key = 0; key < KEYS; key++)
        assert_int_equal(model.next_first_arrival[key], WRITES / KEYS);
    assert_int_equal(g_hash_table_size(model.order.lines), 0);
    write_order_clear(&model.order);
}

TEST(first_arrivals_keep_their_order_and_none_is_lost)
{
    for (guint32 seed = 0; seed < 300; seed++)
        simulate(seed);
}

TEST(only_the_first_write_of_a_key_holds_others_back)
{
    struct broker_model model = {0};
    write_order_init(&model.order, send_to_model, &model);
    const char *keys[] = {"a", "a", "a", "b", NULL, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        model.writes[i].key = span_of_text(keys[i]);
        write_order_add(&model.order, &model.writes[i]);
    }
    assert_int_equal(model.order.unanswered, 4);
    write_order_written(&model.order, &model.writes[0]);
    assert_int_equal(model.order.unanswered, 5);
    g_queue_clear(&model.in_flight);
    write_order_clear(&model.order);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(first_arrivals_keep_their_order_and_none_is_lost),
        cmocka_unit_test(only_the_first_write_of_a_key_holds_others_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
