#include "api/rules/versions.h"
#include "common/fields/types.h"
#include "tests/unit/expect.h"

struct thing {
    int plain;
    int routed;
    unsigned kind;
};

#define AT(member) PLACE_IN(0, struct thing, member)

/* Versions before our own, so that the test holds whatever that is. */
static const struct field_choice kinds[] = {{"old", NULL}, {"new", "0.0.10"}, {0}};
static const struct field fields[] = {
    {"plain", "plain", &type_integer, AT(plain), .read_by = BY_BOTH},
    {"routed", "routed", &type_integer, AT(routed), .read_by = BY_PRODUCER, .since = "0.0.10"},
    {"kind", "kind", &type_choice, AT(kind), .read_by = BY_DISPATCHER, .fallback = "old",
     .choices = kinds},
};
static const struct field_table table = {"thing", fields, G_N_ELEMENTS(fields)};
static const struct thing blank = {0};

static bool honours(const char *process, struct thing thing)
{
    return versions_check(&table, &blank, &thing, process, NULL);
}

TEST(only_a_new_value_that_is_not_the_default_matters)
{
    const struct thing set = {.routed = 1, .kind = 1};
    assert_true(versions_matter(&table, &blank, &(struct thing){.routed = 1}));
    assert_true(versions_matter(&table, &blank, &(struct thing){.kind = 1}));
    assert_false(versions_matter(&table, &blank, &(struct thing){.plain = 1}));
    assert_false(versions_matter(&table, &set, &set));
    assert_false(versions_matter(&table, &set, &blank));
}

TEST(an_older_process_stands_in_the_way_of_what_its_role_reads)
{
    const struct thing routed = {.routed = 1};
    assert_false(honours("hookfleet 0.0.9 producer", routed));
    assert_false(honours("hookfleet 0.0.9 api", routed));
    assert_false(honours("hookfleet", routed));
    assert_true(honours("hookfleet 0.0.9 dispatcher", routed));
    assert_true(honours("hookfleet 0.0.9 status", routed));
    assert_true(honours("hookfleet 0.0.10 producer", routed));
    assert_true(honours("hookfleet", (struct thing){.plain = 1}));
}

TEST(the_refusal_names_the_field_and_the_role)
{
    GError *error = NULL;
    assert_false(versions_check(&table, &blank, &(struct thing){.kind = 1},
                                "hookfleet 0.0.9 dispatcher", &error));
    assert_int_equal(refusal_status(error), 409);
    expect_error(&error, "kind: cannot have this value yet, since an older dispatcher");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_new_value_that_is_not_the_default_matters),
        cmocka_unit_test(an_older_process_stands_in_the_way_of_what_its_role_reads),
        cmocka_unit_test(the_refusal_names_the_field_and_the_role),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
