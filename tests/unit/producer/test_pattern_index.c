#include "common/rules/event.h"
#include "producer/pattern_index.h"
#include "tests/unit/unit.h"

#define OWNERS 40

/* From so few characters that patterns overlap and match often. */
static char *any_text(GRand *chance, int longest)
{
    static const char *const pieces[] = {"a", "a", "b", ".", "*", "*", "!", "é"};
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(chance, 1, longest + 1); left > 0; left--)
        g_string_append(text, pieces[g_rand_int_range(chance, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static char **any_list(GRand *chance)
{
    int count = g_rand_int_range(chance, -1, 5);
    char **list = count < 0 ? NULL : g_new0(char *, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        list[i] = any_text(chance, 6);
    return list;
}

static void assert_agrees(struct pattern_index *index, char **const *lists, const char *type)
{
    int times_found[OWNERS] = {0};
    const GArray *found = pattern_index_match(index, type);
    for (guint i = 0; i < found->len; i++)
        times_found[g_array_index(found, guint, i)]++;
    for (int owner = 0; owner < OWNERS; owner++) {
        bool matches = !lists[owner];
        for (char **pattern = lists[owner]; pattern && *pattern; pattern++)
            matches |= event_type_matches(*pattern, type);
        assert_int_equal(times_found[owner], matches);
    }
}

TEST(it_finds_just_what_trying_each_pattern_finds)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        char **lists[OWNERS];
        for (int owner = 0; owner < OWNERS; owner++)
            lists[owner] = any_list(chance);
        struct pattern_index *index = pattern_index_new(lists, OWNERS);
        for (int i = 0; i < 100; i++) {
            g_autofree char *type = any_text(chance, 9);
            assert_agrees(index, lists, type);
        }
        pattern_index_free(index);
        for (int owner = 0; owner < OWNERS; owner++)
            g_strfreev(lists[owner]);
    }
}

TEST(many_stars_do_not_multiply_the_work)
{
    char *patterns[] = {"*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b", NULL};
    struct pattern_index *index = pattern_index_new((char **[]){patterns}, 1);
    g_autofree char *type = g_strnfill(NAME_MAX_BYTES, 'a');
    assert_int_equal(pattern_index_match(index, type)->len, 0);
    type[NAME_MAX_BYTES - 1] = 'b';
    assert_int_equal(pattern_index_match(index, type)->len, 1);
    pattern_index_free(index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_just_what_trying_each_pattern_finds),
        cmocka_unit_test(many_stars_do_not_multiply_the_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
