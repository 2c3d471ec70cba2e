#include "dispatcher/task.h"
#include "tests/unit/unit.h"

static void hold(void *holds)
{
    ++*(int *)holds;
}

static void release(void *holds)
{
    --*(int *)holds;
}

static struct task_source counting = {.hold = hold, .release = release};

static struct task *task_with(int *holds)
{
    delivery_t *delivery = hookfleet__v1__delivery__unpack(NULL, 0, (const uint8_t *)"");
    return task_new(delivery, 0, &counting, holds);
}

TEST(a_source_keeps_a_delivery_until_what_follows_is_durable)
{
    int holds = 1;
    struct task *task = task_with(&holds);
    struct callback written = task_hold(task);
    task_end(task);
    assert_int_equal(holds, 1);
    callback_run(written);
    assert_int_equal(holds, 0);
}

TEST(a_task_has_an_account_once_its_webhook_is_known)
{
    int holds = 1;
    struct task *task = task_with(&holds);
    struct destination destination = {0};
    task->destination = &destination;
    assert_string_equal(task_account(task), "");
    destination.webhook = &(struct webhook){.account = "acme"};
    assert_string_equal(task_account(task), "acme");
    task_end(task);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_source_keeps_a_delivery_until_what_follows_is_durable),
        cmocka_unit_test(a_task_has_an_account_once_its_webhook_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
