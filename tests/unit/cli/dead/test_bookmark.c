#include "cli/dead/bookmark.h"
#include "tests/unit/unit.h"

/* `pattern` has an x for each record that is dealt with, from offset 10. */
static char *written_for(const char *pattern, int64_t *next, bool *whole)
{
    struct bookmark bookmark;
    bookmark_init(&bookmark, 10, (struct span){0});
    for (int64_t i = 0; pattern[i]; i++)
        bookmark_note(&bookmark, 10 + i, pattern[i] == 'x');
    char *metadata = bookmark_metadata(&bookmark, whole);
    *next = bookmark.next;
    bookmark_clear(&bookmark);
    return metadata;
}

TEST(the_stored_form_is_an_offset_and_runs)
{
    int64_t next = 0;
    bool whole = false;
    g_autofree char *metadata = written_for("xx.xxx..x", &next, &whole);
    assert_int_equal(next, 12);
    assert_string_equal(metadata, "13-15,18-18");
    assert_true(whole);
}

TEST(what_does_not_fit_is_forgotten_and_nothing_is_made_up)
{
    g_autofree char *pattern = g_strnfill(3000, '.');
    for (int i = 1; i < 3000; i += 3)
        pattern[i] = 'x';
    int64_t next = 0;
    bool whole = true;
    g_autofree char *metadata = written_for(pattern, &next, &whole);
    assert_false(whole);
    assert_in_range(strlen(metadata), 3000, 4096);

    struct bookmark bookmark;
    bookmark_init(&bookmark, next, span_of_text(metadata));
    for (int i = 0; i < 3000; i++) {
        if (i < 1000 || pattern[i] == '.')
            assert_int_equal(bookmark_has(&bookmark, 10 + i), pattern[i] == 'x');
    }
    bookmark_clear(&bookmark);
}

TEST(metadata_from_another_tool_marks_nothing)
{
    struct bookmark bookmark;
    bookmark_init(&bookmark, 3, span_of_text("reset-by-hand,-,5-"));
    assert_true(bookmark_has(&bookmark, 2));
    assert_false(bookmark_has(&bookmark, 3));
    assert_false(bookmark_has(&bookmark, 5));
    bookmark_clear(&bookmark);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stored_form_is_an_offset_and_runs),
        cmocka_unit_test(what_does_not_fit_is_forgotten_and_nothing_is_made_up),
        cmocka_unit_test(metadata_from_another_tool_marks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
