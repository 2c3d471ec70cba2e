/* The first vector is Standard Webhooks' own. The others were computed with Python's hmac and
 * cryptography packages. */
#include "common/crypto/verifier.h"

#include "tests/unit/expect.h"

#define NOW INT64_C(1700000000000)
#define BODY LITERAL("{}")

#define SECRET "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
#define OTHER_SECRET "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYX"
#define PRIVATE_KEY "whsk_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
#define PUBLIC_KEY "whpk_A6EHv/POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg="
#define KEY_PAIR_BUT_ONE \
    "whsk_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8DoQe/884Qvh1w3RjnS8CZZ+TWMJulDV8d3IZkElUxu"
#define ED25519_VALUE \
    "+2H0rq47f5gtPzCzdAgZRGrfLADfpv3b7JA3XoiGTeRaIf38bfL/z0ki+Z/mIdh7XpdXnFuJfQijTxLKtw/LDQ=="

/* Under the key "sesame". */
#define TIMED_HEX "d3abd3f5600670832b9e0ff7116224a4ba4b043d1ef3a02836e89810336ec0cc"
#define BODY_HEX "9288af31519fb10ea518c62c303396c38b77e7d2a1db3cc31e7bc2894e0bd786"

#define STANDARD ((struct signature_options){.scheme = SIGNATURE_STANDARD})
#define ED25519 ((struct signature_options){.scheme = SIGNATURE_ED25519})
#define HMAC(content, format, header) \
    ((struct signature_options){SIGNATURE_HMAC, content, format, header, NULL, NULL})
#define STRIPE HMAC(NULL, "t={timestamp},v1={hex}", "Sig")
#define GITHUB HMAC("{body}", "sha256={hex}", "Sig")

static void collect(void *lines, const char *line)
{
    g_string_append_printf(lines, "%s\n", line);
}

/* The header lines. A rotation from `previous` ends at NOW. */
static char *sign(struct signature_options options, const char *secret, const char *previous,
                  const char *id, int64_t now, struct span body)
{
    struct signer *signer = signer_new(&options, secret, previous, NOW, NULL);
    assert_non_null(signer);
    GString *lines = g_string_new(NULL);
    signer_sign(signer, "an earlier event", 1, LITERAL("must leave no trace"), collect, lines);
    signer_sign(signer, id, now, body, collect, g_string_truncate(lines, 0));
    signer_free(signer);
    return g_string_free(lines, FALSE);
}

static const char *find_header(void *lines, const char *name)
{
    for (char **line = lines; *line; line++) {
        if (g_ascii_strncasecmp(*line, name, strlen(name)) == 0 && (*line)[strlen(name)] == ':')
            return *line + strlen(name) + 2;
    }
    return NULL;
}

static void expect_verdict(struct signature_options options, const char *secret_list,
                           const char *headers, int64_t now, enum verdict expected)
{
    g_auto(GStrv) secrets = g_strsplit(secret_list, ",", -1);
    g_auto(GStrv) lines = g_strsplit(headers, "\n", -1);
    struct verifier *verifier = verifier_new(&options, (const char *const *)secrets, NULL);
    assert_non_null(verifier);
    enum verdict verdict = verifier_check(verifier, now, BODY, find_header, lines);
    if (verdict != expected)
        fail_msg("verdict %d, not %d, for %s", verdict, expected, headers);
    if (expected == VERDICT_AUTHENTIC)
        assert_int_equal(verifier_check(verifier, now, LITERAL("{ }"), find_header, lines),
                         VERDICT_WRONG_KEY);
    verifier_free(verifier);
}

TEST(the_published_vector_is_reproduced)
{
    g_autofree char *lines = sign(STANDARD, SECRET, NULL, "msg_p5jXN8AQM9LWM0D4loKWxJek",
                                  INT64_C(1614265330999), LITERAL("{\"test\": 2432232314}"));
    assert_string_equal(lines,
                        "webhook-id: msg_p5jXN8AQM9LWM0D4loKWxJek\n"
                        "webhook-timestamp: 1614265330\n"
                        "webhook-signature: v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=\n");
}

static void expect_line(struct signature_options options, const char *secret, const char *receivers,
                        const char *line)
{
    g_autofree char *lines = sign(options, secret, NULL, "evt_1", NOW, BODY);
    if (!g_str_has_suffix(lines, line))
        fail_msg("expected %s in %s", line, lines);
    expect_verdict(options, receivers, lines, NOW, VERDICT_AUTHENTIC);
}

TEST(the_other_schemes_match_independent_code)
{
    expect_line(ED25519, PRIVATE_KEY, PUBLIC_KEY, "webhook-signature: v1a," ED25519_VALUE "\n");
    expect_line(ED25519, KEY_PAIR_BUT_ONE "A==", PUBLIC_KEY, "v1a," ED25519_VALUE "\n");
    expect_line(HMAC(NULL, NULL, NULL), "sesame", "sesame",
                "X-Webhook-Timestamp: 1700000000\nX-Webhook-Signature: " TIMED_HEX "\n");
    expect_line(STRIPE, "sesame", "sesame", "Sig: t=1700000000,v1=" TIMED_HEX "\n");
    expect_line(GITHUB, "sesame", "sesame", "Sig: sha256=" BODY_HEX "\n");
    expect_line(HMAC("{id}|{body}|{timestamp}", "({base64});{timestamp}", "Sig"), "sesame",
                "sesame", "Sig: (OBTvZTeBBKmGNVxxBpb+OmyDhsxD/efs4tUBzyaKJoI=);1700000000\n");
}

TEST(the_id_is_encoded_and_signed_as_sent)
{
    g_autofree char *lines = sign(STANDARD, SECRET, NULL, "a.b é%_:-", NOW, BODY);
    assert_true(g_str_has_prefix(lines, "webhook-id: a%2Eb%20%C3%A9%25_:-\n"));
    expect_verdict(STANDARD, SECRET, lines, NOW, VERDICT_AUTHENTIC);
    lines[strlen("webhook-id: ")] = 'b';
    expect_verdict(STANDARD, SECRET, lines, NOW, VERDICT_WRONG_KEY);
}

TEST(a_rotation_overlaps_where_the_scheme_can)
{
    for (int scheme = SIGNATURE_STANDARD; scheme <= SIGNATURE_HMAC; scheme++) {
        struct signature_options options = {.scheme = scheme};
        g_autofree char *old = signature_secret_generate(scheme);
        g_autofree char *new = signature_secret_generate(scheme);
        g_autofree char *old_shared = signature_secret_for_receiver(scheme, old);
        g_autofree char *new_shared = signature_secret_for_receiver(scheme, new);
        g_autofree char *during = sign(options, new, old, "i", NOW - 1, BODY);
        g_autofree char *after = sign(options, new, old, "i", NOW, BODY);
        expect_verdict(options, old_shared, during, NOW, VERDICT_AUTHENTIC);
        expect_verdict(options, new_shared, during, NOW,
                       scheme == SIGNATURE_HMAC ? VERDICT_WRONG_KEY : VERDICT_AUTHENTIC);
        expect_verdict(options, old_shared, after, NOW, VERDICT_WRONG_KEY);
        expect_verdict(options, new_shared, after, NOW, VERDICT_AUTHENTIC);
    }
}

TEST(five_minutes_either_way_are_allowed)
{
    g_autofree char *lines = sign(STANDARD, SECRET, NULL, "i", NOW, BODY);
    expect_verdict(STANDARD, OTHER_SECRET "," SECRET, lines, NOW + 300000, VERDICT_AUTHENTIC);
    expect_verdict(STANDARD, SECRET "," OTHER_SECRET, lines, NOW - 300000, VERDICT_AUTHENTIC);
    expect_verdict(STANDARD, SECRET, lines, NOW + 301000, VERDICT_STALE);
    expect_verdict(STANDARD, SECRET, lines, NOW - 301000, VERDICT_STALE);
    expect_verdict(STANDARD, OTHER_SECRET, lines, NOW + 301000, VERDICT_WRONG_KEY);
    expect_verdict(GITHUB, "sesame", "Sig: sha256=" BODY_HEX, 0, VERDICT_AUTHENTIC);
}

TEST(fields_may_be_added_repeated_and_reordered)
{
    static const struct {
        const char *header;
        enum verdict verdict;
    } table[] = {
        {"Sig: t=1700000000,v1=" BODY_HEX ",v1=" TIMED_HEX ",v0=x", VERDICT_AUTHENTIC},
        {"Sig: v1=" TIMED_HEX ", t=1700000000", VERDICT_AUTHENTIC},
        {"Sig: t=1700000001,v1=" TIMED_HEX, VERDICT_WRONG_KEY},
        {"Sig: t=1700000000,v0=" TIMED_HEX, VERDICT_UNSIGNED},
        {"Sig: t=1700000000,xv1=" TIMED_HEX, VERDICT_UNSIGNED},
        {"Sig: t=1700000000,v1=" TIMED_HEX "00", VERDICT_UNSIGNED},
        {"Sig: t=1700000000,v1=", VERDICT_UNSIGNED},
        {"Sig: t=99999999999999999999,v1=" TIMED_HEX, VERDICT_UNSIGNED},
        {"Sig: v1=" TIMED_HEX "\nX-Webhook-Timestamp: 1700000000", VERDICT_UNSIGNED},
        {"Sig: \xff", VERDICT_UNSIGNED},
        {"", VERDICT_UNSIGNED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        expect_verdict(STRIPE, "sesame", table[i].header, NOW, table[i].verdict);

#define ID "webhook-id: evt_1\n"
#define TIME "webhook-timestamp: 1700000000\n"
#define SIGNED "webhook-signature: v1,abc v2,x v1a," ED25519_VALUE
    expect_verdict(ED25519, PUBLIC_KEY, ID TIME SIGNED, NOW, VERDICT_AUTHENTIC);
    expect_verdict(ED25519, PUBLIC_KEY, TIME SIGNED, NOW, VERDICT_UNSIGNED);
    expect_verdict(ED25519, PUBLIC_KEY, ID SIGNED, NOW, VERDICT_UNSIGNED);
    expect_verdict(STANDARD, SECRET, ID TIME SIGNED, NOW, VERDICT_UNSIGNED);
}

static void expect_bad_options(struct signature_options options, const char *words)
{
    GError *error = NULL;
    assert_false(signature_options_check(&options, &error));
    expect_error(&error, words);
}

TEST(a_bad_option_is_named)
{
    expect_bad_options(HMAC("{timestamp}", NULL, NULL), "signedContent must hold {body} once");
    expect_bad_options(HMAC("{time}.{body}", NULL, NULL), "signedContent has a placeholder");
    expect_bad_options(HMAC(NULL, "v1", NULL), "signatureFormat must hold");
    expect_bad_options(HMAC(NULL, "{hex}{base64}", NULL), "signatureFormat must hold");
    expect_bad_options(HMAC(NULL, "{hex}{body}", NULL), "signatureFormat has a placeholder");
    expect_bad_options(HMAC(NULL, "{hex}\r\nX: y", NULL), "signatureFormat must be printable");
    expect_bad_options(HMAC(NULL, NULL, "X: y"), "signatureHeader must be a header name");
    expect_bad_options(HMAC(NULL, NULL, "content-LENGTH"), "signatureHeader cannot be");
    expect_bad_options(HMAC(NULL, NULL, "x-webhook-timestamp"), "timestampHeader must differ");
    assert_true(signature_sets_header(&STANDARD, "Webhook-Signature"));
    assert_false(signature_sets_header(&GITHUB, "Webhook-Signature"));
}

TEST(a_secret_must_suit_its_scheme)
{
    assert_false(signature_secret_check(SIGNATURE_STANDARD, "whsec_c2hvcnQ=", NULL));
    assert_false(signature_secret_check(SIGNATURE_STANDARD, SECRET "!", NULL));
    assert_false(signature_secret_check(SIGNATURE_STANDARD, PRIVATE_KEY, NULL));
    assert_false(signature_secret_check(SIGNATURE_ED25519, PUBLIC_KEY, NULL));
    assert_false(signature_secret_check(SIGNATURE_ED25519, KEY_PAIR_BUT_ONE "Q==", NULL));
    assert_false(signature_secret_check(SIGNATURE_HMAC, "", NULL));
    assert_false(signature_secret_check(SIGNATURE_HMAC, "sesame\n", NULL));
    g_autofree char *shown = signature_secret_for_receiver(SIGNATURE_ED25519, PRIVATE_KEY);
    assert_string_equal(shown, PUBLIC_KEY);

    GError *error = NULL;
    assert_null(verifier_new(&ED25519, (const char *[]){PUBLIC_KEY, PRIVATE_KEY, NULL}, &error));
    expect_error(&error, "secret 2 must be whpk_");
    assert_null(signer_new(&STANDARD, SECRET, "bad", NOW, &error));
    expect_error(&error, "secret must be whsec_");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_published_vector_is_reproduced),
        cmocka_unit_test(the_other_schemes_match_independent_code),
        cmocka_unit_test(the_id_is_encoded_and_signed_as_sent),
        cmocka_unit_test(a_rotation_overlaps_where_the_scheme_can),
        cmocka_unit_test(five_minutes_either_way_are_allowed),
        cmocka_unit_test(fields_may_be_added_repeated_and_reordered),
        cmocka_unit_test(a_bad_option_is_named),
        cmocka_unit_test(a_secret_must_suit_its_scheme),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
