#include "common/rules/url.h"

#include "tests/unit/expect.h"

TEST(a_url_is_normalised)
{
    static const struct {
        const char *given, *text, *host;
        int port;
    } table[] = {
        {"https://a.example/x?y=%2F&z", "https://a.example/x?y=%2F&z", "a.example", 443},
        {"HTTP://A.Example", "http://a.example/", "a.example", 80},
        {"http://a_b.example.:8080/#part", "http://a_b.example.:8080/", "a_b.example.", 8080},
        {"https://Bücher.example/é?é", "https://xn--bcher-kva.example/%C3%A9?%C3%A9",
         "xn--bcher-kva.example", 443},
        {"http://0x7f.1:81/", "http://127.0.0.1:81/", "127.0.0.1", 81},
        {"http://[::1]:81/", "http://[::1]:81/", "::1", 81},
        {"http://1.example/a@b", "http://1.example/a@b", "1.example", 80},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autoptr(url_t) url = url_parse(table[i].given, NULL);
        assert_non_null(url);
        assert_string_equal(url->text, table[i].text);
        assert_string_equal(url->masked, table[i].given);
        assert_string_equal(url->host, table[i].host);
        assert_int_equal(url->port, table[i].port);
        assert_null(url->credentials);
    }
}

TEST(credentials_are_decoded_and_masked)
{
    static const char *const table[][2] = {
        {"https://ann:p%40ss:word@a.example/x@y", "ann:p@ss:word"},
        {"https://token@a.example/x@y", "token:"},
        {"https://:key@a.example/x@y", ":key"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autoptr(url_t) url = url_parse(table[i][0], NULL);
        assert_non_null(url);
        assert_string_equal(url->text, table[i][0]);
        assert_string_equal(url->credentials, table[i][1]);
        assert_string_equal(url->masked, "https://***@a.example/x@y");
    }
}

TEST(a_refusal_gives_the_cause_and_never_the_url)
{
    static const char *const table[][2] = {
        {"", "must start with http"},
        {"sesame.example/x", "must start with http"},
        {"ftp://sesame.example/", "must start with http"},
        {"http:/sesame.example", "must start with http"},
        {"http:///sesame.example", "has no host"},
        {"http://a.example/sesame street", "a space"},
        {"http://a.example/sesame\r\nX:y", "control character"},
        {"http://sesame.example\\@b.example/", "backslash"},
        {"http://a.example/sesame\xff", "UTF-8"},
        {"http://sesame.example:65536/", "ort"},
        {"http://sesame.example:0/", "ort"},
        {"http://u:sesame@a@b.example/", "host"},
        {"http://u:sesame%zz@a.example/", "bad escape"},
        {"http://u:sesame%00@a.example/", "bad escape"},
        {"http://sesame..example/", "host"},
        {"http://sesame／x.example/", "host"},
        {"http://256.0.0.1/sesame", "host"},
        {"http://1.2.3.4.5/sesame", "host"},
        {"http://08.0.0.1/sesame", "host"},
        {"http://[fe80::1%25eth0]/sesame", "network interface"},
        {"http://[::1/sesame", "not a valid URL"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        GError *error = NULL;
        if (url_parse(table[i][0], &error))
            fail_msg("%s was accepted", table[i][0]);
        assert_null(strstr(error->message, "sesame"));
        expect_error(&error, table[i][1]);
    }
}

static bool accepts(const char *before, size_t letters, const char *after)
{
    g_autofree char *filler = g_strnfill(letters, 'a');
    g_autofree char *text = g_strconcat(before, filler, after, NULL);
    g_autoptr(url_t) url = url_parse(text, NULL);
    return url != NULL;
}

TEST(limits_are_exact)
{
    assert_true(accepts("http://a.example/", URL_MAX_BYTES - 17, ""));
    assert_false(accepts("http://a.example/", URL_MAX_BYTES - 16, ""));
    assert_true(accepts("http://", 63, ".example"));
    assert_false(accepts("http://", 64, ".example"));
}

TEST(an_origin_is_a_scheme_a_host_and_a_port)
{
    static const struct {
        const char *other;
        bool is_same;
    } table[] = {
        {"HTTPS://ann:pw@A.Example:443/y?z", true}, {"http://a.example:443/x", false},
        {"https://a.example:444/x", false},         {"https://b.a.example/x", false},
        {"https://a.example@b.example/x", false},
    };
    g_autoptr(url_t) url = url_parse("https://a.example/x", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autoptr(url_t) other = url_parse(table[i].other, NULL);
        assert_int_equal(url_same_origin(url, other), table[i].is_same);
    }
}

TEST(keys_are_found_and_masked)
{
    /* What follows the origin: as given, as shown, and its keys. */
    static const char *const table[][3] = {
        {"", "", ""},
        {"/hooks/fifteen-letters/", "/hooks/fifteen-letters/", ""},
        {"/ééééééééééééééé", "/ééééééééééééééé", ""},
        {"/s/T1/0123456789abcdef", "/s/T1/***", "0123456789abcdef"},
        {"/0123456789abcdef//x/", "/***", "0123456789abcdef x"},
        {"?api_key=k1&b=k=2", "?api_key=***&b=***", "k1 k=2"},
        {"/x?k1&&azI=&aw==&=k4", "/x?***&&***&***&=***", "k1 azI= aw== k4"},
        {"/x?to=/0123456789abcdef?y", "/x?to=***", "/0123456789abcdef?y"},
        {"/x?", "/x?", ""},
        {"/x#a?b=c", "/x", ""},
    };
    const char *origin = "https://***@a-rather-long-name.example:8443";
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autofree char *text = g_strconcat(origin, table[i][0], NULL);
        g_autofree char *shown = url_mask_keys(text);
        g_auto(GStrv) keys = url_keys(text);
        g_autofree char *joined = g_strjoinv(" ", keys);
        assert_true(g_str_has_prefix(shown, origin));
        assert_string_equal(shown + strlen(origin), table[i][1]);
        assert_string_equal(joined, table[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_url_is_normalised),
        cmocka_unit_test(credentials_are_decoded_and_masked),
        cmocka_unit_test(a_refusal_gives_the_cause_and_never_the_url),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(an_origin_is_a_scheme_a_host_and_a_port),
        cmocka_unit_test(keys_are_found_and_masked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
