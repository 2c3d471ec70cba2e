#include "api/rules/fair_queue.h"
#include "tests/unit/unit.h"

#define WORKERS 8

struct pool {
    struct fair_queue *queue;
    GQueue running; /* of owners, oldest first */
};

/* An owner is a letter, and so is its work. */
static void push(struct pool *pool, const char *owners)
{
    for (; *owners; owners++)
        fair_queue_push(pool->queue, (char[]){*owners, '\0'}, (void *)owners);
}

static void assert_starts(struct pool *pool, const char *expected)
{
    g_autoptr(GString) started = g_string_new(NULL);
    struct fair_owner *owner = NULL;
    for (const char *work; (work = fair_queue_pop(pool->queue, &owner));) {
        g_string_append_c(started, *work);
        g_queue_push_tail(&pool->running, owner);
    }
    assert_string_equal(started->str, expected);
}

static void finish(struct pool *pool, guint count)
{
    for (; count > 0; count--)
        fair_queue_finish(pool->queue, g_queue_pop_head(&pool->running));
}

TEST(an_owner_leaves_as_many_workers_free_as_it_holds)
{
    struct pool pool = {.queue = fair_queue_new(WORKERS)};
    push(&pool, "aaaaaa");
    assert_starts(&pool, "aaaa");
    push(&pool, "bbbb");
    assert_starts(&pool, "bb");
    push(&pool, "c");
    assert_starts(&pool, "c");
    finish(&pool, 7);
    assert_starts(&pool, "abab");
    finish(&pool, 4);
    fair_queue_free(pool.queue);
}

TEST(when_all_are_busy_owners_take_turns)
{
    struct pool pool = {.queue = fair_queue_new(2)};
    push(&pool, "aaabbbc");
    assert_starts(&pool, "ab");
    for (const char *next = "cabab"; *next; next++) {
        finish(&pool, 1);
        assert_starts(&pool, (char[]){*next, '\0'});
    }
    finish(&pool, 2);
    fair_queue_free(pool.queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_owner_leaves_as_many_workers_free_as_it_holds),
        cmocka_unit_test(when_all_are_busy_owners_take_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
