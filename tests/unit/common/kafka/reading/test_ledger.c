#include "common/kafka/reading/ledger.h"
#include "tests/unit/unit.h"

#define RECORDS 20000
#define BASE INT64_C(5000000000)

/* One partition through a series of owners, beside the plain truth about it. */
struct trial {
    GRand *random;
    struct ledger ledger;
    struct ledger_entry entries[RECORDS];
    bool exists[RECORDS]; /* offsets have gaps */
    bool finished[RECORDS];
    bool vouched_for[RECORDS]; /* finished as of the last commit */
    GPtrArray *open;
    int position;
    int64_t committed;
    char *metadata;
    bool commit_was_whole;
};

static bool claims_finished(const struct checkpoint *checkpoint, int64_t offset, guint *run)
{
    const struct offset_run *runs = (const void *)checkpoint->unfinished->data;
    while (*run < checkpoint->unfinished->len && runs[*run].end <= offset)
        ++*run;
    return offset < checkpoint->mark &&
           (*run == checkpoint->unfinished->len || offset < runs[*run].first);
}

static void commit(struct trial *trial)
{
    struct checkpoint sent = ledger_checkpoint(&trial->ledger);
    g_free(trial->metadata);
    trial->metadata = checkpoint_encode(&sent);
    trial->committed = sent.offset;
    assert_true(strlen(trial->metadata) <= CHECKPOINT_MAX_TEXT);

    struct checkpoint stored = checkpoint_decode(sent.offset, span_of_text(trial->metadata));
    assert_int_equal(stored.read_to, sent.read_to);
    trial->commit_was_whole = stored.mark == sent.mark;
    guint run = 0;
    for (int i = 0; i < RECORDS; i++) {
        trial->vouched_for[i] = claims_finished(&stored, BASE + i, &run);
        if (trial->exists[i] && (trial->vouched_for[i] || trial->commit_was_whole))
            assert_int_equal(trial->vouched_for[i], trial->finished[i]);
    }
    checkpoint_clear(&stored);
    checkpoint_clear(&sent);
}

static void change_owner(struct trial *trial)
{
    ledger_clear(&trial->ledger);
    ledger_init(&trial->ledger, checkpoint_decode(trial->committed, span_of_text(trial->metadata)));
    g_ptr_array_set_size(trial->open, 0);
    trial->position = (int)(trial->committed - BASE);
    memcpy(trial->finished, trial->vouched_for, sizeof trial->finished);
}

static void read_one(struct trial *trial)
{
    int i = trial->position++;
    if (!trial->exists[i])
        return;
    bool needs_work = ledger_read(&trial->ledger, BASE + i);
    assert_int_equal(needs_work, !trial->finished[i]);
    assert_false(ledger_read(&trial->ledger, BASE + i));
    if (needs_work) {
        ledger_open(&trial->ledger, &trial->entries[i], BASE + i);
        g_ptr_array_add(trial->open, &trial->entries[i]);
    }
}

static void finish_one(struct trial *trial)
{
    guint index = (guint)g_rand_int_range(trial->random, 0, (int)trial->open->len);
    struct ledger_entry *entry = g_ptr_array_steal_index_fast(trial->open, index);
    ledger_close(&trial->ledger, entry);
    trial->finished[entry->offset - BASE] = true;
}

/* Returns how many commits had to lower their mark. */
static int run_trial(guint32 seed, guint most_open)
{
    g_autofree struct trial *trial = g_new0(struct trial, 1);
    trial->random = g_rand_new_with_seed(seed);
    trial->open = g_ptr_array_new();
    for (int i = 0; i < RECORDS; i++)
        trial->exists[i] = g_rand_int_range(trial->random, 0, 20) > 0;
    ledger_init(&trial->ledger, checkpoint_decode(BASE, span_of(NULL, 0)));
    commit(trial);

    int lowered = 0;
    int changes_left = 8;
    while (trial->position < RECORDS || trial->open->len > 0) {
        if (trial->position < RECORDS && trial->open->len < most_open)
            read_one(trial);
        else
            finish_one(trial);
        if (g_rand_int_range(trial->random, 0, 1000) == 0) {
            commit(trial);
            lowered += !trial->commit_was_whole;
        }
        if (g_rand_int_range(trial->random, 0, 5000) == 0 && changes_left-- > 0)
            change_owner(trial);
    }
    ledger_skip_to(&trial->ledger, BASE + RECORDS);
    commit(trial);
    assert_int_equal(trial->committed, BASE + RECORDS);

    ledger_clear(&trial->ledger);
    g_ptr_array_unref(trial->open);
    g_rand_free(trial->random);
    g_free(trial->metadata);
    return lowered;
}

TEST(a_new_owner_repeats_exactly_what_was_unfinished_at_the_last_commit)
{
    for (guint32 seed = 0; seed < 12; seed++)
        assert_int_equal(run_trial(seed, 1U << (seed % 11)), 0);
}

TEST(too_many_unfinished_records_lower_the_mark_and_lose_nothing)
{
    for (guint32 seed = 0; seed < 3; seed++)
        assert_true(run_trial(seed, 7000) > 0);
}

TEST(a_pin_holds_the_commit_back_but_not_the_reading_position)
{
    struct ledger ledger;
    ledger_init(&ledger, checkpoint_decode(10, span_of(NULL, 0)));
    ledger.pin = 12;
    struct ledger_entry entry;
    for (int64_t offset = 10; offset < 20; offset++)
        assert_true(ledger_read(&ledger, offset));
    ledger_open(&ledger, &entry, 19);

    struct checkpoint checkpoint = ledger_checkpoint(&ledger);
    assert_int_equal(checkpoint.offset, 12);
    assert_int_equal(checkpoint.mark, 12);
    assert_int_equal(checkpoint.read_to, 20);
    checkpoint_clear(&checkpoint);

    ledger_restart(&ledger, 12);
    ledger_close(&ledger, &entry);
    assert_true(ledger_read(&ledger, 12));
    ledger_clear(&ledger);
}

/* Commits outlive releases, so this text must always read the same. */
TEST(the_stored_form_is_pinned)
{
    const char *stored = "1:6AfoBwUAEwM=";
    struct checkpoint checkpoint = checkpoint_decode(1000, span_of_text(stored));
    assert_int_equal(checkpoint.mark, 2000);
    assert_int_equal(checkpoint.read_to, 2005);
    const struct offset_run runs[] = {{1000, 1001}, {1010, 1013}};
    assert_int_equal(checkpoint.unfinished->len, 2);
    assert_memory_equal(checkpoint.unfinished->data, runs, sizeof runs);
    g_autofree char *again = checkpoint_encode(&checkpoint);
    assert_string_equal(again, stored);
    checkpoint_clear(&checkpoint);
}

TEST(metadata_that_is_not_ours_claims_nothing)
{
    const char *texts[] = {"", "hello", "1:", "2:6AfoBwUAEwM=", "1:6AfoBwUAEw==", "1:6QfoBwUAEwM="};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        struct checkpoint checkpoint = checkpoint_decode(1000, span_of_text(texts[i]));
        assert_true(checkpoint.mark == 1000 && checkpoint.read_to == 1000);
        assert_int_equal(checkpoint.unfinished->len, 0);
        checkpoint_clear(&checkpoint);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_owner_repeats_exactly_what_was_unfinished_at_the_last_commit),
        cmocka_unit_test(too_many_unfinished_records_lower_the_mark_and_lose_nothing),
        cmocka_unit_test(a_pin_holds_the_commit_back_but_not_the_reading_position),
        cmocka_unit_test(the_stored_form_is_pinned),
        cmocka_unit_test(metadata_that_is_not_ours_claims_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
