/* An accepted URL must mean the same when it is read again, and the resolver's own reading of its
 * host must find no address that the guard would not see. Nothing here opens a socket. */
#include "common/rules/address.h"
#include "common/rules/url.h"
#include "tests/fuzz/fuzz.h"

#include <arpa/inet.h>

FUZZ
{
    GError *error = NULL;
    g_autoptr(url_t) url = url_parse(text, &error);
    if (!explained(url != NULL, &error))
        return;
    g_assert_true(g_str_is_ascii(url->text));
    g_assert_true(url->port >= 1 && url->port <= 65535);

    g_autofree char *shown = url_mask_keys(url->masked);
    g_auto(GStrv) keys = url_keys(shown);
    for (char **key = keys; *key; key++)
        g_assert_cmpstr(*key, ==, MASK);

    struct ip_address address;
    struct in_addr lenient;
    g_assert_true(ip_parse(url->host, &address) || !inet_aton(url->host, &lenient));

    if (strlen(url->text) > URL_MAX_BYTES)
        return;
    g_autoptr(url_t) again = url_parse(url->text, NULL);
    g_assert_nonnull(again);
    g_assert_cmpstr(again->host, ==, url->host);
    g_assert_cmpint(again->port, ==, url->port);
    g_assert_cmpstr(again->credentials, ==, url->credentials);
}
