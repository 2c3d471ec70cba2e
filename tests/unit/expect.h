/* Assertions about errors and spans. */
#pragma once

#include "common/base/span.h"
#include "tests/unit/unit.h"

/* The error is set and its message holds the words. Clears it. */
static inline void expect_error(GError **error, const char *words)
{
    const char *message = *error ? (*error)->message : "(no error)";
    if (!strstr(message, words))
        fail_msg("expected an error with \"%s\", but got \"%s\"", words, message);
    g_clear_error(error);
}

static inline void expect_span(struct span actual, const char *expected)
{
    g_autofree char *text = g_strndup(actual.data ? actual.data : "", actual.size);
    assert_string_equal(text, expected);
    assert_int_equal(actual.size, strlen(expected));
}

/* A string literal as a span, NULs and all. */
#define LITERAL(text) span_of(text, sizeof(text) - 1)
