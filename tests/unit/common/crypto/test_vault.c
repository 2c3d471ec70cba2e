#include "common/crypto/vault.h"

#include "common/crypto/key.h"
#include "tests/unit/expect.h"

#define OLD_KEY "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
#define NEW_KEY "BBECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
#define OWNER LITERAL("row 1")

TEST(a_value_opens_only_whole_and_for_its_owner)
{
    struct vault *vault = vault_parse(OLD_KEY, NULL);
    g_autoptr(GBytes) sealed = vault_seal(vault, OWNER, LITERAL("sesame"));
    g_autoptr(GBytes) again = vault_seal(vault, OWNER, LITERAL("sesame"));
    assert_false(g_bytes_equal(sealed, again));
    struct span bytes = span_of_bytes(sealed);
    assert_true(bytes.data && !memmem(bytes.data, bytes.size, "sesame", 6));
    g_autoptr(GBytes) plain = vault_open(vault, OWNER, bytes, NULL);
    expect_span(span_of_bytes(plain), "sesame");

    GError *error = NULL;
    assert_null(vault_open(vault, LITERAL("row 2"), bytes, &error));
    expect_error(&error, "another row");
    for (size_t i = 0; i < bytes.size; i++) {
        g_autofree char *changed = g_memdup2(bytes.data, bytes.size);
        changed[i] ^= 1;
        assert_null(vault_open(vault, OWNER, span_of(changed, bytes.size), NULL));
        assert_null(vault_open(vault, OWNER, span_of(bytes.data, i), NULL));
    }
    vault_free(vault);
}

TEST(an_empty_value_is_still_authenticated)
{
    struct vault *vault = vault_parse(OLD_KEY, NULL);
    g_autoptr(GBytes) sealed = vault_seal(vault, OWNER, span_of(NULL, 0));
    g_autoptr(GBytes) plain = vault_open(vault, OWNER, span_of_bytes(sealed), NULL);
    assert_non_null(plain);
    assert_int_equal(g_bytes_get_size(plain), 0);
    assert_null(vault_open(vault, LITERAL("row 2"), span_of_bytes(sealed), NULL));
    vault_free(vault);
}

TEST(a_list_seals_with_the_first_key_and_opens_with_any)
{
    struct vault *old = vault_parse(OLD_KEY, NULL);
    struct vault *both = vault_parse(NEW_KEY ", " OLD_KEY, NULL);
    g_autoptr(GBytes) before = vault_seal(old, OWNER, LITERAL("a"));
    g_autoptr(GBytes) after = vault_seal(both, OWNER, LITERAL("b"));
    g_autoptr(GBytes) plain = vault_open(both, OWNER, span_of_bytes(before), NULL);
    expect_span(span_of_bytes(plain), "a");
    assert_false(vault_is_current(both, span_of_bytes(before)));
    assert_true(vault_is_current(both, span_of_bytes(after)));

    GError *error = NULL;
    assert_null(vault_open(old, OWNER, span_of_bytes(after), &error));
    expect_error(&error, "not in HOOKFLEET_SECRET_KEY");
    vault_free(old);
    vault_free(both);
}

TEST(a_bad_key_is_named_by_its_place)
{
    static const char *const table[][2] = {
        {"", "key 1 "}, {"c2hvcnQ=", "key 1 "}, {OLD_KEY ",", "key 2 "}, {OLD_KEY "!", "key 1 "}};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        GError *error = NULL;
        assert_null(vault_parse(table[i][0], &error));
        expect_error(&error, table[i][1]);
    }
}

TEST(base64_is_strict_but_for_its_padding)
{
    static const char *const good[][2] = {
        {"YQ==", "a"}, {"YQ", "a"}, {"YWI=", "ab"}, {"YWI", "ab"}, {"YWJj", "abc"}};
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        g_autoptr(GBytes) key = key_from_base64(good[i][0]);
        expect_span(span_of_bytes(key), good[i][1]);
    }
    static const char *const bad[] = {"", "Y", "Y===", "YQ=", "YWJj=", "YQ==YQ==", "YW Jj", "YW-_"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_null(key_from_base64(bad[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_opens_only_whole_and_for_its_owner),
        cmocka_unit_test(an_empty_value_is_still_authenticated),
        cmocka_unit_test(a_list_seals_with_the_first_key_and_opens_with_any),
        cmocka_unit_test(a_bad_key_is_named_by_its_place),
        cmocka_unit_test(base64_is_strict_but_for_its_padding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
