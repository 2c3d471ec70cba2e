#include "common/kafka/lag/arrears.h"

#include "common/base/clock.h"
#include "tests/unit/expect.h"

#define NOW (20000 * DAY_MS)
#define PARTITIONS 2
#define RECORDS 4
#define GRACE_MS SECOND_MS

/* Each partition holds offsets 0 to 3, with these ages. */
struct topic {
    int64_t ages[PARTITIONS][RECORDS];
    int questions;
    int failing_question;
};

static bool find(void *context, int64_t instant, int64_t *offsets, GError **error)
{
    struct topic *topic = context;
    assert_true(instant > 0); /* Kafka gives other meanings to negative ones */
    if (++topic->questions == topic->failing_question)
        return error_set(error, ERROR_UNAVAILABLE, "no leader");
    for (int partition = 0; partition < PARTITIONS; partition++) {
        offsets[partition] = -1;
        for (int i = RECORDS - 1; i >= 0 && NOW - topic->ages[partition][i] >= instant; i--)
            offsets[partition] = i;
    }
    return true;
}

static struct arrears measure(struct topic *topic, struct stretch first, struct stretch second,
                              int64_t delay)
{
    struct stretch stretches[] = {first, second};
    struct arrears_query query = {stretches, PARTITIONS, NOW - delay, GRACE_MS, find, topic};
    struct arrears arrears;
    assert_true(arrears_measure(&query, &arrears, NULL));
    return arrears;
}

static void expect_age(int64_t measured, int64_t real)
{
    assert_in_range(measured, real - MAX(100, real / 50), real);
}

TEST(a_reader_at_the_end_costs_no_question)
{
    struct topic topic = {.ages = {{9000, 8000, 7000, 6000}, {9000, 8000, 7000, 6000}}};
    struct arrears arrears = measure(&topic, (struct stretch){4, 4}, (struct stretch){4, 4}, 0);
    assert_int_equal(arrears.records, 0);
    assert_int_equal(arrears.age, 0);
    assert_int_equal(topic.questions, 0);
}

TEST(records_within_the_grace_do_not_count)
{
    struct topic topic = {.ages = {{9000, 900, 10, 0}, {9000, 8000, 7000, 250}}};
    struct arrears arrears = measure(&topic, (struct stretch){1, 4}, (struct stretch){3, 4}, 0);
    assert_int_equal(arrears.records, 0);
    assert_int_equal(arrears.age, 0);
    assert_int_equal(topic.questions, 1);
}

TEST(the_age_is_that_of_the_oldest_record_before_the_reader)
{
    struct topic topic = {.ages = {{DAY_MS, 5000, 4000, 10}, {DAY_MS, HOUR_MS, 70000, 3000}}};
    struct arrears arrears = measure(&topic, (struct stretch){1, 4}, (struct stretch){2, 4}, 0);
    assert_int_equal(arrears.records, 4);
    expect_age(arrears.age, 70000);
}

TEST(records_past_the_end_that_was_read_do_not_count)
{
    struct topic topic = {.ages = {{9000, 8000, 7000, 10}, {9000, 8000, 7000, 6000}}};
    assert_int_equal(measure(&topic, (struct stretch){0, 1}, (struct stretch){1, 2}, 0).records, 2);
}

TEST(a_delay_is_not_lateness)
{
    int64_t delay = 6 * HOUR_MS;
    struct topic topic = {.ages = {{delay + 3000, delay + 500, HOUR_MS, 0}, {delay, 9, 9, 9}}};
    assert_int_equal(measure(&topic, (struct stretch){1, 4}, (struct stretch){0, 4}, delay).age, 0);

    struct arrears arrears = measure(&topic, (struct stretch){0, 4}, (struct stretch){0, 4}, delay);
    assert_int_equal(arrears.records, 1);
    expect_age(arrears.age, 3000);
}

TEST(any_age_is_found_closely_and_in_few_questions)
{
    for (int64_t age = GRACE_MS + 1; age < 30 * DAY_MS; age += age / 7) {
        struct topic topic = {.ages = {{age}}};
        expect_age(measure(&topic, (struct stretch){0, 4}, (struct stretch){0, 4}, 0).age, age);
        assert_in_range(topic.questions, 1, 20);
    }
}

TEST(the_search_ends_for_a_record_without_a_time)
{
    struct topic topic = {.ages = {{NOW + 1}}};
    assert_true(measure(&topic, (struct stretch){0, 4}, (struct stretch){0, 4}, 0).age >
                365 * DAY_MS);
}

TEST(a_failed_question_gives_no_figure)
{
    for (int question = 1; question <= 3; question++) {
        struct topic topic = {.ages = {{HOUR_MS}}, .failing_question = question};
        struct stretch stretches[] = {{0, 4}, {0, 4}};
        struct arrears_query query = {stretches, PARTITIONS, NOW, GRACE_MS, find, &topic};
        struct arrears arrears;
        GError *error = NULL;
        assert_false(arrears_measure(&query, &arrears, &error));
        expect_error(&error, "no leader");
    }
}

TEST(a_position_that_the_partition_does_not_hold_means_its_beginning)
{
    static const int64_t table[][2] = {{-1001, 10}, {3, 10},  {10, 10},
                                       {15, 15},    {20, 20}, {21, 10}};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        struct stretch stretch = stretch_from(table[i][0], (struct stretch){10, 20});
        assert_int_equal(stretch.first, table[i][1]);
        assert_int_equal(stretch.end, 20);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_at_the_end_costs_no_question),
        cmocka_unit_test(records_within_the_grace_do_not_count),
        cmocka_unit_test(the_age_is_that_of_the_oldest_record_before_the_reader),
        cmocka_unit_test(records_past_the_end_that_was_read_do_not_count),
        cmocka_unit_test(a_delay_is_not_lateness),
        cmocka_unit_test(any_age_is_found_closely_and_in_few_questions),
        cmocka_unit_test(the_search_ends_for_a_record_without_a_time),
        cmocka_unit_test(a_failed_question_gives_no_figure),
        cmocka_unit_test(a_position_that_the_partition_does_not_hold_means_its_beginning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
