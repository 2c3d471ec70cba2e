/* What must hold of every row, whoever adds it. */
#include "common/fields/account.h"
#include "common/fields/table.h"
#include "common/fields/types.h"
#include "common/fields/webhook.h"
#include "tests/unit/expect.h"

static void for_every_field(void (*check)(const struct field *))
{
    FOR_EACH_FIELD (field, &webhook_fields)
        check(field);
    FOR_EACH_FIELD (field, &account_fields)
        check(field);
}

static void check_row(const struct field *field)
{
    const char *name = field->name ? field->name : field->column;
    if (field->place.size != field->type->size)
        fail_msg("%s: its member is not of its type", name);
    if (field_is_settable(field) && !(field->type->check && field->placeholder && field->help))
        fail_msg("%s: can be set, so it needs a type that checks, a placeholder and help", name);
    if (field->read_by && (field->place.part || !field->column))
        fail_msg("%s: a directory reads only columns, and has no details", name);
    if (field->traits & FIELD_SECRET && field->column)
        fail_msg("%s: a secret is stored only sealed", name);
    if (field->name && field->traits & FIELD_SECRET && field->type == &type_text)
        assert_true(field->traits & FIELD_WRITE_ONLY);
    assert_int_equal(field->type == &type_choice, field->choices != NULL);
}

TEST(every_row_is_whole)
{
    for_every_field(check_row);
}

static void check_default(const struct field *field)
{
    if (!field->fallback || !field_is_settable(field))
        return;
    g_autoptr(json_object) shown = field_show(field, field->fallback);
    g_autofree char *stored = field->type->check(field, shown, NULL);
    assert_string_equal(stored ? stored : "(refused)", field->fallback);
}

TEST(every_default_passes_its_own_check)
{
    for_every_field(check_default);
}

TEST(an_unknown_choice_keeps_its_name_through_a_copy)
{
    const struct field *signature = field_named(&webhook_fields, "signature");
    g_autoptr(webhook_t) webhook = webhook_new_default();
    assert_true(webhook_can_be_signed(webhook));
    field_set(signature, webhook, "rsa");
    g_autoptr(webhook_t) copy = webhook_copy(webhook);
    g_autofree char *stored = field_get(signature, copy);
    assert_string_equal(stored, "rsa");
    assert_false(webhook_can_be_signed(copy));
}

TEST(no_waits_differ_from_the_policys_waits)
{
    const struct field *waits = field_named(&webhook_fields, "retryDelays");
    g_autoptr(webhook_t) plain = webhook_new_default();
    g_autoptr(webhook_t) once = webhook_new_default();
    g_autoptr(json_object) none = json_object_new_array();
    assert_true(field_apply(waits, once, none, NULL));
    assert_true(once->retry.has_own_waits);
    assert_true(field_differs(waits, plain, once));
    assert_true(field_apply(waits, once, NULL, NULL));
    assert_false(field_differs(waits, plain, once));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_is_whole),
        cmocka_unit_test(every_default_passes_its_own_check),
        cmocka_unit_test(an_unknown_choice_keeps_its_name_through_a_copy),
        cmocka_unit_test(no_waits_differ_from_the_policys_waits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
