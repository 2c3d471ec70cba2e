/* The input is an answer, and its first word is a header that was sent. Masking may only turn bytes
 * into asterisks, and must leave no long stretch of that word. */
#include "common/rules/mask.h"
#include "tests/fuzz/fuzz.h"

FUZZ
{
    g_autofree char *secret = g_strndup(text, strcspn(text, " *"));
    g_autoptr(mask_t) mask = mask_new();
    mask_add_header(mask, "X-Key", secret);
    g_autoptr(GString) snippet = g_string_new_len(bytes.data, (gssize)bytes.size);
    mask_snippet(mask, snippet, MASK_MAX_SNIPPET);

    g_assert_cmpuint(snippet->len, ==, MIN(bytes.size, MASK_MAX_SNIPPET));
    for (size_t i = 0; i < snippet->len; i++)
        g_assert_true(snippet->str[i] == bytes.data[i] || snippet->str[i] == '*');
    for (const char *at = secret; strnlen(at, 8) == 8; at++)
        g_assert_null(memmem(snippet->str, snippet->len, at, 8));
}
