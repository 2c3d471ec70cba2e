/* Why the inbox does not take a request. */
#pragma once

enum refusal {
    REFUSAL_NONE,
    REFUSAL_UNSIGNED,
    REFUSAL_WRONG_KEY,
    REFUSAL_CLOCK_SKEW,
    REFUSAL_VERIFY_TOKEN,
    REFUSAL_NO_SOURCE,
    REFUSAL_METHOD,
    REFUSAL_TOO_SLOW,
    REFUSAL_TOO_LARGE,
    REFUSAL_HEADERS_TOO_LARGE,
    REFUSAL_BUSY,
    REFUSAL_NOT_STORED,
    REFUSAL_COUNT
};

struct refusal_kind {
    int status;
    const char *reason; /* as a metric's label */
    const char *words;  /* for the sender and the log */
};

extern const struct refusal_kind refusal_kinds[REFUSAL_COUNT];

/* The cause of an answer that the HTTP server gave by itself. */
enum refusal refusal_of_server(int status);
