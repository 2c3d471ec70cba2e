/* The input is `signedContent|signatureFormat|signatureHeader|secret|a header's value`. Whatever
 * can sign must verify, and a header that the fuzzer made up must not. */
#include "common/crypto/verifier.h"
#include "tests/fuzz/fuzz.h"

#define NOW INT64_C(1700000000000)

static void keep_header(void *headers, const char *line)
{
    g_assert_null(strpbrk(line, "\r\n"));
    const char *colon = strchr(line, ':');
    g_hash_table_insert(headers, g_ascii_strdown(line, colon - line), g_strdup(colon + 2));
}

static const char *find_header(void *headers, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_hash_table_lookup(headers, lower);
}

static void try_scheme(struct signature_options options, const char *secret, const char *made_up)
{
    GError *error = NULL;
    struct signer *signer = signer_new(&options, secret, NULL, 0, &error);
    if (!explained(signer != NULL, &error))
        return;
    g_autoptr(GHashTable) headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct span body = span_of_text(made_up);
    signer_sign(signer, *made_up ? made_up : "id", NOW, body, keep_header, headers);
    signer_free(signer);

    g_autofree char *shared = signature_secret_for_receiver(options.scheme, secret);
    struct verifier *verifier = verifier_new(&options, (const char *[]){shared, NULL}, NULL);
    g_assert_cmpint(verifier_check(verifier, NOW, body, find_header, headers), ==,
                    VERDICT_AUTHENTIC);
    const char *name = signature_options_in_effect(&options).signature_header;
    g_hash_table_insert(headers, g_ascii_strdown(name, -1), g_strdup(made_up));
    g_assert_cmpint(verifier_check(verifier, NOW, body, find_header, headers), !=,
                    VERDICT_AUTHENTIC);
    verifier_free(verifier);
}

FUZZ
{
    g_auto(GStrv) parts = g_strsplit(text, "|", 5);
    for (int scheme = 0; g_strv_length(parts) == 5 && scheme <= SIGNATURE_HMAC; scheme++)
        try_scheme((struct signature_options){scheme, parts[0], parts[1], parts[2], NULL, NULL},
                   parts[3], parts[4]);
}
