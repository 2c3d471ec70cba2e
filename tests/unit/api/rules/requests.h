/* Requests to the rules of a webhook, written with ' for ". */
#pragma once

#include "api/rules/webhook.h"
#include "tests/unit/expect.h"

static inline json_object *request_of(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    json_object *request = input_parse(span_of_text(json), NULL);
    assert_non_null(request);
    return request;
}

static inline struct webhook *changed(const struct webhook *old, const char *text)
{
    g_autoptr(json_object) request = request_of(text);
    GError *error = NULL;
    struct webhook *webhook = webhook_change(old, request, &error);
    if (!webhook)
        fail_msg("%s: %s", text, error->message);
    return webhook;
}

static inline struct webhook *created(const char *text)
{
    g_autoptr(webhook_t) blank = webhook_new_default();
    return changed(blank, text);
}

static inline void expect_refusal(const struct webhook *old, const char *text, int status,
                                  const char *words)
{
    g_autoptr(json_object) request = request_of(text);
    GError *error = NULL;
    assert_null(webhook_change(old, request, &error));
    assert_int_equal(refusal_status(error), status);
    expect_error(&error, words);
}

/* `expected` is the member's JSON. */
static inline void expect_shown(const struct webhook *webhook, const char *name,
                                const char *expected)
{
    g_autoptr(json_object) shown = json_object_new_object();
    webhook_show(webhook, 0, shown);
    g_autofree char *json = g_strdelimit(g_strdup(expected), "'", '"');
    assert_true(input_has(shown, name));
    assert_string_equal(json_text(input_member(shown, name)), json);
}
