#include "inbox/rules/rate_limit.h"

#include "common/base/clock.h"

#include <curl/curl.h>

#define LONGEST_PAUSE_MS HOUR_MS
#define SHORTEST_REFUSAL_MS SECOND_MS
#define UNSTATED_PAUSE_MS (10 * SECOND_MS)
#define UNSTATED (-1)

/* Past these, a number is no count of seconds to wait but a Unix time, in seconds or in ms. */
#define UNIX_SECONDS_FROM 1e9
#define UNIX_MS_FROM 1e12

static int64_t read_wait(const char *text, int64_t now)
{
    if (!text)
        return UNSTATED;
    double wait = 0;
    if (g_ascii_isdigit(*text)) {
        double number = g_ascii_strtod(text, NULL);
        wait = number >= UNIX_MS_FROM ? number : number * SECOND_MS;
        wait -= number >= UNIX_SECONDS_FROM ? (double)now : 0;
    } else {
        time_t date = curl_getdate(text, NULL);
        if (date < 0)
            return UNSTATED;
        wait = (double)date * SECOND_MS - (double)now;
    }
    return (int64_t)CLAMP(wait, 0, LONGEST_PAUSE_MS);
}

/* The text after one of `names` and "=" in the RateLimit header, whose drafts differ in them. */
static const char *parameter(const char *header, const char *const names[2])
{
    for (const char *at = header; at && *at; at += strcspn(at, ";,")) {
        at += strspn(at, ";, ");
        for (size_t i = 0; i < 2; i++) {
            if (g_str_has_prefix(at, names[i]) && at[strlen(names[i])] == '=')
                return at + strlen(names[i]) + 1;
        }
    }
    return NULL;
}

static const char *quota_field(const struct http_reply *reply, const char *name, const char *letter)
{
    g_autofree char *prefixed = g_strconcat("x-ratelimit-", name, NULL);
    const char *value = http_reply_header(reply, prefixed + strlen("x-"));
    value = value ? value : http_reply_header(reply, prefixed);
    return value ? value
                 : parameter(http_reply_header(reply, "ratelimit"), (const char *[]){name, letter});
}

int64_t rate_limit_pause(const struct http_reply *reply, int64_t now)
{
    bool refused = reply->status == 429;
    int64_t pause = UNSTATED;
    if (refused || reply->status == 403 || reply->status >= 500)
        pause = read_wait(http_reply_header(reply, "retry-after"), now);

    const char *remaining = quota_field(reply, "remaining", "r");
    bool spent = remaining && g_ascii_isdigit(*remaining) && g_ascii_strtod(remaining, NULL) < 1;
    if (pause == UNSTATED && (refused || spent))
        pause = read_wait(quota_field(reply, "reset", "t"), now);
    if (pause == UNSTATED)
        return refused || spent ? UNSTATED_PAUSE_MS : 0;
    return refused ? MAX(pause, SHORTEST_REFUSAL_MS) : pause;
}
