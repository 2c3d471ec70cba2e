#include "inbox/rules/state.h"

#include "tests/unit/expect.h"

#define LIST(...) ((const char *[]){__VA_ARGS__, NULL})

static struct state states[] = {
    {.name = "open", .events = LIST("order.*"), .statuses = LIST("NEW")},
    {.name = "paid", .events = LIST("order.paid"), .statuses = LIST("PAID"), .final = true},
    {.name = "closed", .events = LIST("expired"), .statuses = LIST("VOID"), .final = true},
};
static const struct source source = {.states = states, .state_count = G_N_ELEMENTS(states)};

TEST(a_state_moves_only_forward)
{
    static const struct {
        const char *current, *input, *after;
        bool is_status, advanced;
    } table[] = {
        {NULL, "order.made", "open", false, true}, {NULL, "order.paid", "paid", false, true},
        {"open", "PAID", "paid", true, true},      {"open", "PAID", "open", false, false},
        {"open", NULL, "open", false, false},      {"paid", "order.paid", "paid", false, false},
        {"paid", "NEW", "paid", true, false},      {"paid", "expired", "closed", false, true},
        {NULL, "note", "(none)", false, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        struct transition step;
        assert_true(
            state_step(&source, table[i].current, table[i].is_status, table[i].input, &step, NULL));
        assert_string_equal(step.state ? step.state->name : "(none)", table[i].after);
        assert_int_equal(step.advanced, table[i].advanced);
    }
}

TEST(a_state_of_unknown_rank_is_not_left)
{
    GError *error = NULL;
    struct transition step;
    assert_false(state_step(&source, "refunded", false, "expired", &step, &error));
    expect_error(&error, "\"refunded\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_state_moves_only_forward),
        cmocka_unit_test(a_state_of_unknown_rank_is_not_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
