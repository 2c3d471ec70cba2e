#include "inbox/rules/refusal.h"

const struct refusal_kind refusal_kinds[REFUSAL_COUNT] = {
    [REFUSAL_UNSIGNED] = {401, "unsigned", "a signature header is missing or malformed"},
    [REFUSAL_WRONG_KEY] = {401, "wrong_key", "the signature does not match"},
    [REFUSAL_CLOCK_SKEW] = {401, "clock_skew", "the timestamp is more than 5 minutes from now"},
    [REFUSAL_VERIFY_TOKEN] = {403, "verify_token", "hub.verify_token is not the source's"},
    [REFUSAL_NO_SOURCE] = {404, "no_source", "there is no such source; POST to /in/{source}"},
    [REFUSAL_METHOD] = {405, "method", "a source takes only POST"},
    [REFUSAL_TOO_SLOW] = {408, "too_slow", "the request took too long to arrive"},
    [REFUSAL_TOO_LARGE] = {413, "too_large", "the body is over maxBodyBytes"},
    [REFUSAL_HEADERS_TOO_LARGE] = {431, "headers_too_large", "the headers are too large"},
    [REFUSAL_BUSY] = {503, "busy", "the inbox is overloaded or stopping; send it again"},
    [REFUSAL_NOT_STORED] = {503, "not_stored", "the event could not be stored; send it again"},
};

enum refusal refusal_of_server(int status)
{
    switch (status) {
    case 408:
        return REFUSAL_TOO_SLOW;
    case 413:
        return REFUSAL_TOO_LARGE;
    case 431:
        return REFUSAL_HEADERS_TOO_LARGE;
    default:
        return REFUSAL_BUSY;
    }
}
