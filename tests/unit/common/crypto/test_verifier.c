/* Other senders' ways to sign. The signatures were computed with Python's hmac package, over the
 * body {} and under the key "sesame". */
#include "common/crypto/verifier.h"

#include "tests/unit/expect.h"

#define NOW INT64_C(1700000000000)
#define OTHER "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define IN_SECONDS "d3abd3f5600670832b9e0ff7116224a4ba4b043d1ef3a02836e89810336ec0cc"
#define IN_MS "969c9be4ade07f4d22bd1bf13b2d0768a209e2315913152b0f05e67b61691120"
#define RFC_TIME "2023-11-14T23:13:20.5+01:00"
#define IN_RFC_TIME "eee44d56826bd90d232c778ef8f1095ef082fbf722fbb19aa11ccc892aef8b9b"
#define WITH_ID "90d23c62f5d21152d51afa4a4afce589c584f279b832d62291da442327a1220c"
#define STANDARD "lW5a97wnFXgCzBQ7jV/wSfostdcAQ0E42rMQIt+1+n4="
#define OTHER_BASE64 "NG63TKnvijTp127kXE7hyIiC6O2Vk125Ehn0QQdB91w="
#define SHA1_BASE64 "jT4+/PZsh1KTCUJnMddjUTaQW9w="
#define SHA512_HEX \
    "079abba737094c5233a1da78a564319f5fd36057efdadb9932399e53e5802078" \
    "1e4b21094a1079f44a9cd56e1fa3f408e50aca9fa6d576187d7df1f5ba95d593"

static const char *find_header(void *lines, const char *name)
{
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, name) && (*line)[strlen(name)] == ':')
            return *line + strlen(name) + 2;
    }
    return NULL;
}

static struct signature_layout hmac(const char *content, const char *format)
{
    return signature_layout_of(&(struct signature_options){.scheme = SIGNATURE_HMAC,
                                                           .signed_content = content,
                                                           .signature_format = format,
                                                           .signature_header = "Sig"});
}

static void expect_verdict(struct signature_layout layout, const char *headers, int64_t now,
                           enum verdict expected)
{
    const char *secret = layout.options.scheme == SIGNATURE_HMAC ? "sesame" : "whsec_c2VzYW1l";
    struct verifier *verifier = verifier_for_layout(&layout, (const char *[]){secret, NULL}, NULL);
    g_auto(GStrv) lines = g_strsplit(headers, "\n", -1);
    enum verdict verdict = verifier_check(verifier, now, LITERAL("{}"), find_header, lines);
    if (verdict != expected)
        fail_msg("verdict %d, not %d, for %s", verdict, expected, headers);
    assert_int_not_equal(verifier_check(verifier, now, LITERAL("{ }"), find_header, lines),
                         VERDICT_AUTHENTIC);
    verifier_free(verifier);
}

TEST(a_time_may_be_seconds_milliseconds_or_rfc_3339)
{
    static const char *const table[][2] = {
        {"1700000000", IN_SECONDS}, {"1700000000123", IN_MS}, {RFC_TIME, IN_RFC_TIME}};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autofree char *inside = g_strdup_printf("Sig: t=%s, v1=%s", table[i][0], table[i][1]);
        g_autofree char *beside =
            g_strdup_printf("X-Webhook-Timestamp: %s\nSig: %s", table[i][0], table[i][1]);
        for (int64_t off = -301000; off <= 301000; off += 301000) {
            enum verdict expected = off ? VERDICT_STALE : VERDICT_AUTHENTIC;
            expect_verdict(hmac(NULL, "t={timestamp},v1={hex}"), inside, NOW + off, expected);
            expect_verdict(hmac(NULL, NULL), beside, NOW + off, expected);
        }
    }
}

TEST(several_signatures_verify_whatever_their_separators_and_order)
{
    static const char *const formats[] = {"t={timestamp},v1={hex}", "t={timestamp};v1={hex}",
                                          "t={timestamp}, v1={hex}", "v1={hex} t={timestamp}"};
    static const char *const separators[] = {",", ", ", " ", ";", " ; ", "|", "&", "\t"};
    static const char *const lists[][5] = {
        {"t=1700000000", "v1=" IN_SECONDS, "v1=" OTHER},
        {"t=1700000000", "v1=" OTHER, "v1=" IN_SECONDS},
        {"v1=" OTHER, "v1=" IN_SECONDS, "t=1700000000"},
        {"t=1700000000", "v1=" OTHER, IN_SECONDS},
        {"t=1700000001", "v1=" OTHER, "t=1700000000", "v1=" IN_SECONDS},
    };
    struct signature_layout standard = signature_layout_of(&(struct signature_options){0});
    for (size_t s = 0; s < G_N_ELEMENTS(separators); s++) {
        for (size_t n = 0; n < G_N_ELEMENTS(lists) * G_N_ELEMENTS(formats); n++) {
            g_autofree char *value =
                g_strjoinv(separators[s], (char **)lists[n / G_N_ELEMENTS(formats)]);
            g_autofree char *header = g_strconcat("Sig: ", value, NULL);
            expect_verdict(hmac(NULL, formats[n % G_N_ELEMENTS(formats)]), header, NOW,
                           VERDICT_AUTHENTIC);
        }
        g_autofree char *headers = g_strjoin(separators[s],
                                             "webhook-id: e1\nwebhook-timestamp: 1700000000\n"
                                             "webhook-signature: v1," OTHER_BASE64,
                                             "v1," STANDARD, "v1," OTHER_BASE64, NULL);
        expect_verdict(standard, headers, NOW, VERDICT_AUTHENTIC);
    }
}

TEST(a_recent_time_beside_an_old_signature_does_not_renew_it)
{
    struct signature_layout layout = hmac(NULL, "t={timestamp},v1={hex}");
    int64_t later = NOW + 900000;
    expect_verdict(layout, "Sig: t=1700000000,t=1700000900,v1=" IN_SECONDS, later, VERDICT_STALE);
    expect_verdict(layout, "Sig: t=1700000900,t=1700000000,v1=" IN_SECONDS, later,
                   VERDICT_WRONG_KEY);
}

TEST(the_id_and_the_time_come_from_the_named_headers)
{
    struct signature_layout layout = hmac("{id}.{body}", NULL);
    layout.id_header = "X-Id";
    expect_verdict(layout, "webhook-id: e2\nX-Id: e1\nSig: " WITH_ID, NOW, VERDICT_AUTHENTIC);
    expect_verdict(layout, "webhook-id: e1\nX-Id: e2\nSig: " WITH_ID, NOW, VERDICT_WRONG_KEY);
    expect_verdict(layout, "webhook-id: e1\nSig: " WITH_ID, NOW, VERDICT_UNSIGNED);

    layout = hmac(NULL, "t={timestamp},v1={hex}");
    layout.options.timestamp_header = "X-Time";
    expect_verdict(layout, "X-Time: 1700000000\nSig: v1=" IN_SECONDS, NOW, VERDICT_AUTHENTIC);
}

TEST(each_algorithm_takes_only_its_own_signatures)
{
    struct signature_layout base64 = hmac("{body}", "{base64}");
    struct signature_layout hex = hmac("{body}", "sha512={hex}");
    expect_verdict(base64, "Sig: " SHA1_BASE64, NOW, VERDICT_UNSIGNED);
    expect_verdict(hex, "Sig: sha512=" SHA512_HEX, NOW, VERDICT_UNSIGNED);
    base64.algorithm = HMAC_SHA1;
    hex.algorithm = HMAC_SHA512;
    expect_verdict(base64, "Sig: " SHA1_BASE64, NOW, VERDICT_AUTHENTIC);
    expect_verdict(hex, "Sig: sha512=" SHA512_HEX, NOW, VERDICT_AUTHENTIC);
}

static void keep_line(void *lines, const char *line)
{
    g_strv_builder_add(lines, line);
}

TEST(a_secret_of_128_bytes_signs_and_verifies)
{
    guchar key[129];
    memset(key, 'k', sizeof key);
    g_autofree char *encoded = g_base64_encode(key, 128);
    g_autofree char *longest = g_strconcat("whsec_", encoded, NULL);
    struct signer *signer = signer_new(&(struct signature_options){0}, longest, NULL, 0, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    signer_sign(signer, "e1", NOW, LITERAL("{}"), keep_line, builder);
    signer_free(signer);
    g_auto(GStrv) lines = g_strv_builder_end(builder);
    assert_string_equal(find_header(lines, "webhook-signature"),
                        "v1,+v2ePu5o9kxtiFHwosVvyYUqWGECOhiSR15OJXXA41A=");

    struct verifier *verifier =
        verifier_new(&(struct signature_options){0}, (const char *[]){longest, NULL}, NULL);
    assert_int_equal(verifier_check(verifier, NOW, LITERAL("{}"), find_header, lines),
                     VERDICT_AUTHENTIC);
    verifier_free(verifier);

    g_autofree char *more = g_base64_encode(key, sizeof key);
    g_autofree char *too_long = g_strconcat("whsec_", more, NULL);
    GError *error = NULL;
    assert_false(signature_secret_check(SIGNATURE_STANDARD, too_long, &error));
    expect_error(&error, "24 to 128 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_time_may_be_seconds_milliseconds_or_rfc_3339),
        cmocka_unit_test(several_signatures_verify_whatever_their_separators_and_order),
        cmocka_unit_test(a_recent_time_beside_an_old_signature_does_not_renew_it),
        cmocka_unit_test(the_id_and_the_time_come_from_the_named_headers),
        cmocka_unit_test(each_algorithm_takes_only_its_own_signatures),
        cmocka_unit_test(a_secret_of_128_bytes_signs_and_verifies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
