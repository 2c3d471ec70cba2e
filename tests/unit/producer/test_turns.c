#include "producer/turns.h"
#include "tests/unit/unit.h"

#define MIB ((size_t)1024 * 1024)

static const int partitions[2];

static struct job *add(struct turns *turns, struct job *job, const char *account, int64_t offset,
                       size_t bytes)
{
    *job = (struct job){.partition = partitions, .offset = offset, .bytes = bytes};
    turns_add(turns, account, job);
    return job;
}

static struct job *step(struct turns *turns, int64_t cost)
{
    bool starts = false;
    struct job *job = turns_next(turns, &starts);
    if (job)
        turns_charge(turns, cost);
    return job;
}

TEST(a_small_account_waits_one_turn_behind_a_burst)
{
    struct turns *turns = turns_new();
    g_autofree struct job *burst = g_new(struct job, 5000);
    for (int i = 0; i < 5000; i++)
        add(turns, &burst[i], "large", i, 100);
    assert_false(turns_are_full(turns));
    struct job small;
    add(turns, &small, "small", 5000, 100);
    for (int i = 0; i < TURN_COST / 10; i++)
        assert_ptr_equal(step(turns, 10), &burst[i]);
    assert_ptr_equal(step(turns, 10), &small);
    turns_free(turns);
}

TEST(accounts_get_equal_time_however_dear_their_steps)
{
    struct turns *turns = turns_new();
    struct job jobs[11];
    for (int i = 0; i < 11; i++)
        add(turns, &jobs[i], i > 0 ? "dear" : "cheap", i, 100);
    int64_t spent[2] = {0};
    const int64_t costs[2] = {5, 5000};
    for (int i = 0; i < 100000; i++) {
        bool starts = false;
        struct job *job = turns_next(turns, &starts);
        int account = job > jobs;
        turns_charge(turns, costs[account]);
        spent[account] += costs[account];
        turns_resume(turns, job);
    }
    assert_in_range(spent[1], spent[0] - costs[1] - TURN_COST, spent[0] + costs[1] + TURN_COST);
    turns_free(turns);
}

TEST(an_account_starts_no_more_than_it_leaves_free_and_one_event_always)
{
    struct turns *turns = turns_new();
    struct job large[6];
    for (int i = 0; i < 6; i++)
        add(turns, &large[i], "large", i, MIB);
    for (int i = 0; i < 4; i++)
        assert_ptr_equal(step(turns, 1), &large[i]);
    assert_null(step(turns, 1));
    turns_end(turns, &large[0]);
    assert_ptr_equal(step(turns, 1), &large[4]);

    turns_grow(turns, &large[4], TURNS_MOST_BYTES);
    assert_true(turns_are_full(turns));
    struct job small[2];
    add(turns, &small[0], "small", 6, 100);
    add(turns, &small[1], "small", 7, 100);
    assert_ptr_equal(step(turns, 1), &small[0]);
    assert_null(step(turns, 1));
    turns_end(turns, &small[0]);
    assert_ptr_equal(step(turns, 1), &small[1]);
    turns_free(turns);
}

TEST(reading_stops_before_a_commit_could_not_list_what_waits)
{
    struct turns *turns = turns_new();
    g_autofree struct job *jobs = g_new(struct job, TURNS_MOST_RUNS);
    for (int i = 0; i < TURNS_MOST_RUNS; i++) {
        assert_false(turns_are_full(turns));
        add(turns, &jobs[i], i % 2 ? "odd" : "even", i, 100);
    }
    assert_true(turns_are_full(turns));
    assert_non_null(step(turns, 1));
    assert_false(turns_are_full(turns));

    assert_int_equal(turns_withdraw(turns, &partitions[1]).length, 0);
    assert_int_equal(turns_withdraw(turns, partitions).length, TURNS_MOST_RUNS - 1);
    assert_null(step(turns, 1));
    turns_free(turns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_account_waits_one_turn_behind_a_burst),
        cmocka_unit_test(accounts_get_equal_time_however_dear_their_steps),
        cmocka_unit_test(an_account_starts_no_more_than_it_leaves_free_and_one_event_always),
        cmocka_unit_test(reading_stops_before_a_commit_could_not_list_what_waits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
