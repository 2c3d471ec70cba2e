#include "inbox/rules/rate_limit.h"

#include "tests/unit/unit.h"

/* Sun, 09 Sep 2001 01:46:40 GMT */
#define NOW INT64_C(1000000000000)

TEST(a_reply_says_how_long_to_pause)
{
    static const struct {
        int status;
        int64_t pause;
        const char *headers[5];
    } table[] = {
        {200, 0, {NULL}},
        {200, 0, {"retry-after", "9"}},
        {200, 0, {"ratelimit-remaining", "1", "ratelimit-reset", "9"}},
        {200, 9000, {"ratelimit-remaining", "0", "ratelimit-reset", "9"}},
        {200, 30000, {"x-ratelimit-remaining", "0", "x-ratelimit-reset", "1000000030"}},
        {200, 250, {"x-ratelimit-remaining", "0", "x-ratelimit-reset", "1000000000250"}},
        {200, 7000, {"ratelimit", "limit=10, remaining=0, reset=7"}},
        {200, 8000, {"ratelimit", "\"burst\";r=0;t=8"}},
        {200, 0, {"ratelimit", "\"burst\";r=5;t=8"}},
        {503, 4000, {"retry-after", "4"}},
        {503, 0, {NULL}},
        {429, 10000, {NULL}},
        {429, 10000, {"retry-after", "soon"}},
        {429, 1000, {"retry-after", "0"}},
        {429, 1500, {"retry-after", "1.5"}},
        {429, 20000, {"retry-after", "Sun, 09 Sep 2001 01:47:00 GMT"}},
        {429, 3000, {"retry-after", "3", "ratelimit-reset", "60"}},
        {429, 60000, {"ratelimit-reset", "60"}},
        {429, 3600000, {"retry-after", "1e999"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autoptr(GHashTable) headers = g_hash_table_new(g_str_hash, g_str_equal);
        for (const char *const *pair = table[i].headers; *pair; pair += 2)
            g_hash_table_insert(headers, (char *)pair[0], (char *)pair[1]);
        struct http_reply reply = {.status = table[i].status, .headers = headers};
        assert_int_equal(rate_limit_pause(&reply, NOW), table[i].pause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_reply_says_how_long_to_pause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
