#include "common/kafka/reading/partition.h"
#include "tests/unit/unit.h"

#define THEN INT64_C(1790000000123)

static int64_t diverges_at(int64_t first_newer, int64_t end)
{
    return position_diverges_at((struct position){50, {40, THEN}},
                                (struct sighting){first_newer, end});
}

TEST(a_position_holds_while_its_partition_only_grows_and_expires)
{
    assert_int_equal(diverges_at(-1, 50), OFFSET_NONE);
    assert_int_equal(diverges_at(40, 50), OFFSET_NONE);
    assert_int_equal(diverges_at(900, 1000), OFFSET_NONE);
}

TEST(a_topic_made_anew_is_read_from_its_start_however_far_it_has_grown)
{
    assert_int_equal(diverges_at(-1, 0), 0);
    assert_int_equal(diverges_at(0, 10), 0);
    assert_int_equal(diverges_at(0, 50), 0);
    assert_int_equal(diverges_at(0, 1000), 0);
}

TEST(a_partition_that_lost_its_end_is_read_from_where_it_may_differ)
{
    assert_int_equal(diverges_at(-1, 30), 30);
    assert_int_equal(diverges_at(30, 1000), 30);
    assert_int_equal(diverges_at(40, 45), 40);
    assert_int_equal(position_diverges_at((struct position){50, {0}}, (struct sighting){-1, 45}),
                     0);
}

/* 10 and 13 to 15 are unfinished, and all else below 20 is finished. */
static struct partition *scattered(void)
{
    struct checkpoint checkpoint = checkpoint_decode(10, (struct span){0});
    checkpoint.mark = checkpoint.read_to = 20;
    g_array_append_vals(checkpoint.unfinished, (struct offset_run[]){{10, 11}, {13, 16}}, 2);
    return partition_new("t", 0, checkpoint, (struct landmark){18, THEN});
}

TEST(a_commit_carries_its_landmark_where_a_reader_of_checkpoints_does_not_see_it)
{
    struct partition *partition = scattered();
    int64_t offset = 0;
    g_autofree char *metadata = partition_commit(partition, &offset);
    assert_string_equal(metadata, "1:CgoAAAUD,\").\"(*!!!!!!!\"#$");

    struct landmark landmark = landmark_find(span_of_text(metadata));
    assert_int_equal(landmark.offset, 18);
    assert_int_equal(landmark.time, THEN);
    struct checkpoint checkpoint = checkpoint_decode(offset, span_of_text(metadata));
    assert_int_equal(checkpoint.mark, 20);
    assert_int_equal(checkpoint.unfinished->len, 2);
    checkpoint_clear(&checkpoint);
    partition_unref(partition);
}

TEST(other_metadata_has_no_landmark)
{
    const char *texts[] = {NULL, "", "1:CgoAAAUD", "3-4,7-9", ",.", ",\".", ",!.\"", "a,b.c"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_int_equal(landmark_find(span_of_text(texts[i])).offset, 0);
}

TEST(a_cut_keeps_what_was_finished_below_it_and_nothing_above)
{
    struct partition *old = scattered();
    struct partition *fresh = partition_cut(old, 14);
    assert_int_equal(fresh->landmark.offset, 14);
    for (int64_t offset = 10; offset < 22; offset++)
        assert_int_equal(partition_read(fresh, offset, THEN), offset == 10 || offset >= 13);
    partition_unref(fresh);
    partition_unref(old);
}

TEST(records_that_expire_once_they_are_finished_are_not_lost)
{
    struct partition *partition = scattered();
    assert_int_equal(ledger_unfinished_below(&partition->ledger, 15), 3);
    assert_int_equal(ledger_unfinished_below(&partition->ledger, 25), 9);
    partition_unref(partition);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_position_holds_while_its_partition_only_grows_and_expires),
        cmocka_unit_test(a_topic_made_anew_is_read_from_its_start_however_far_it_has_grown),
        cmocka_unit_test(a_partition_that_lost_its_end_is_read_from_where_it_may_differ),
        cmocka_unit_test(
            a_commit_carries_its_landmark_where_a_reader_of_checkpoints_does_not_see_it),
        cmocka_unit_test(other_metadata_has_no_landmark),
        cmocka_unit_test(a_cut_keeps_what_was_finished_below_it_and_nothing_above),
        cmocka_unit_test(records_that_expire_once_they_are_finished_are_not_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
