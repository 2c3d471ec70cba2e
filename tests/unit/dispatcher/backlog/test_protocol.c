#include "tests/unit/dispatcher/backlog/fleet_model.h"
#include "tests/unit/unit.h"

#define SEEDS 4

static void add(struct verdict *total, struct verdict one)
{
    total->lost += one.lost;
    total->stranded += one.stranded;
    total->revived += one.revived;
    total->repeated += one.repeated;
    total->parked += one.parked;
}

/* A run for each step of each seed, with the mishap at that step. */
static struct verdict suffer_at_every_step(enum mishap mishap, enum flaw flaw, guint32 seeds)
{
    struct verdict total = {0};
    for (guint32 seed = 0; seed < seeds; seed++) {
        for (int step = 0; step < MODEL_STEPS; step++) {
            struct model *model = model_new(seed, flaw);
            model_run(model, step);
            model_suffer(model, mishap);
            add(&total, model_finish(model));
        }
    }
    return total;
}

static void assert_sound(struct verdict verdict)
{
    assert_true(verdict.parked > 1000);
    assert_int_equal(verdict.lost, 0);
    assert_int_equal(verdict.stranded, 0);
    assert_int_equal(verdict.revived, 0);
}

TEST(a_crash_or_a_second_owner_at_any_step_costs_only_repeats)
{
    for (enum mishap mishap = DISPATCHER_CRASHES; mishap <= TWO_OWNERS; mishap++) {
        struct verdict verdict = suffer_at_every_step(mishap, NO_FLAW, SEEDS);
        assert_sound(verdict);
        assert_true(verdict.repeated > 0);
    }
}

TEST(the_other_mishaps_at_any_step_repeat_nothing)
{
    for (enum mishap mishap = RECORDER_CRASHES; mishap < MISHAPS; mishap++) {
        struct verdict verdict = suffer_at_every_step(mishap, NO_FLAW, SEEDS);
        assert_sound(verdict);
        assert_int_equal(verdict.repeated, 0);
    }
}

TEST(mishaps_on_top_of_each_other_cost_only_repeats)
{
    struct verdict total = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint32 seed = 0; seed < 300; seed++) {
        struct model *model = model_new(seed, NO_FLAW);
        for (int count = 0; count < 20; count++) {
            model_run(model, g_rand_int_range(random, 0, 15));
            model_suffer(model, (enum mishap)g_rand_int_range(random, 0, MISHAPS));
        }
        add(&total, model_finish(model));
    }
    assert_sound(total);
}

TEST(planted_flaws_are_found)
{
    assert_true(suffer_at_every_step(DISPATCHER_CRASHES, ROW_GOES_BEFORE_ITS_OUTCOME, 1).lost > 0);
    assert_true(suffer_at_every_step(DISPATCHER_CRASHES, TICKET_ENDS_BEFORE_PARKING, 1).lost > 0);
    assert_true(suffer_at_every_step(RECORDER_CRASHES, POSITION_IS_KEPT_APART, 1).revived > 0);
    assert_true(suffer_at_every_step(REBALANCE, NEW_OWNER_READS_ONLY_NEWS, 1).stranded > 0);
    assert_true(suffer_at_every_step(ROUND_FAILS, CURSOR_NEVER_GOES_BACK, 1).stranded > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_or_a_second_owner_at_any_step_costs_only_repeats),
        cmocka_unit_test(the_other_mishaps_at_any_step_repeat_nothing),
        cmocka_unit_test(mishaps_on_top_of_each_other_cost_only_repeats),
        cmocka_unit_test(planted_flaws_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
