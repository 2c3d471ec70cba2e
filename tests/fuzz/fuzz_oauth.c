/* Whatever a token server answers, a token that is taken is fit for a header, and is kept for a
 * bounded time. */
#include "common/base/clock.h"
#include "common/rules/oauth.h"
#include "tests/fuzz/fuzz.h"

FUZZ
{
    GError *error = NULL;
    struct oauth_grant grant;
    if (!explained(oauth_read_grant(bytes, &grant, &error), &error))
        return;
    g_assert_true(*grant.token && g_str_is_ascii(grant.token) && !strpbrk(grant.token, "\r\n"));
    g_assert_true(grant.usable_for >= 0 && grant.usable_for < DAY_MS);
    g_free(grant.token);
}
