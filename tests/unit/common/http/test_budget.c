#include "common/http/budget.h"

#include "tests/unit/unit.h"

#define STEP BUDGET_STEP
#define HOLDING(name) struct holding name = {.link.data = &(name)}

TEST(a_client_that_trickles_gives_way_to_one_that_began_earlier_and_keeps_moving)
{
    struct budget budget = {.limit = 20 * STEP};
    HOLDING(moving);
    HOLDING(trickling);
    budget_hold_upload(&budget, &moving, 2 * STEP, 0);
    budget_hold_upload(&budget, &trickling, 8 * STEP, 100);
    budget_hold_upload(&budget, &moving, 12 * STEP, 900);
    assert_null(budget_find_costliest(&budget, NULL, 900));
    budget_hold_upload(&budget, &trickling, 8 * STEP + 1, 1000);
    assert_ptr_equal(budget_find_costliest(&budget, NULL, 1000), &trickling);

    budget_hold(&budget, &trickling, 0);
    assert_null(budget_find_costliest(&budget, NULL, 1000));
    assert_int_equal(budget_reserve(&budget, &trickling, 0, SIZE_MAX), 4 * STEP);
}

TEST(an_unread_answer_gives_way_to_an_upload)
{
    struct budget budget = {.limit = 10 * STEP};
    HOLDING(answer);
    HOLDING(upload);
    budget_hold_answer(&budget, &answer, 4 * STEP, 0);
    budget_hold_upload(&budget, &upload, 8 * STEP, 50);
    assert_ptr_equal(budget_find_costliest(&budget, NULL, 50), &answer);
}

TEST(what_is_small_or_waits_for_the_server_never_gives_way)
{
    struct budget budget = {.limit = 10 * STEP};
    HOLDING(handled);
    HOLDING(small);
    HOLDING(last);
    budget_hold_upload(&budget, &handled, 10 * STEP, 0);
    budget_hold(&budget, &handled, 10 * STEP);
    budget_hold_upload(&budget, &small, STEP, 0);
    assert_null(budget_find_costliest(&budget, NULL, 9000));

    budget_hold_answer(&budget, &last, STEP + 1, 9000);
    assert_ptr_equal(budget_find_costliest(&budget, NULL, 9000), &last);
    assert_null(budget_find_costliest(&budget, &last, 9000));
}

TEST(an_owner_that_holds_much_gets_small_pages_and_gives_way_first)
{
    struct budget budget = {.limit = 100 * STEP};
    HOLDING(neighbour);
    budget_set_owner(&budget, &neighbour, "small");
    struct holding many[20] = {0};
    for (int i = 0; i < 20; i++) {
        many[i].link.data = &many[i];
        budget_set_owner(&budget, &many[i], "large");
    }
    assert_int_equal(budget_reserve(&budget, &many[0], STEP, 40 * STEP), 40 * STEP);
    assert_int_equal(budget_reserve(&budget, &many[1], STEP, 40 * STEP), 10 * STEP);
    assert_int_equal(budget_reserve(&budget, &many[2], STEP, 40 * STEP), STEP);
    assert_int_equal(budget_reserve(&budget, &neighbour, STEP, 20 * STEP), 20 * STEP);

    budget_hold_answer(&budget, &neighbour, 10 * STEP, 0);
    for (int i = 0; i < 20; i++)
        budget_hold_answer(&budget, &many[i], 5 * STEP, 100 + i);
    assert_ptr_equal(budget_find_costliest(&budget, NULL, 200), &many[0]);

    for (int i = 0; i < 20; i++)
        budget_release(&budget, &many[i]);
    assert_int_equal(budget_reserve(&budget, &neighbour, 0, SIZE_MAX), 40 * STEP);
    budget_release(&budget, &neighbour);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_client_that_trickles_gives_way_to_one_that_began_earlier_and_keeps_moving),
        cmocka_unit_test(an_unread_answer_gives_way_to_an_upload),
        cmocka_unit_test(what_is_small_or_waits_for_the_server_never_gives_way),
        cmocka_unit_test(an_owner_that_holds_much_gets_small_pages_and_gives_way_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
