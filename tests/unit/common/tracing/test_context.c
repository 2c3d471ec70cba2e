#include "common/tracing/context.h"
#include "tests/unit/expect.h"

#define TRACE "a1b2c3d4e5f60718293a4b5c6d7e8f90"
#define PARENT "0102030405060708"

static const struct uuid body = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}};

static struct trace_context context_of(const char *header)
{
    return trace_context_of(span_of_text(header), &body);
}

static void expect_read_as(const char *header, const char *expected)
{
    struct trace_context context = context_of(header);
    struct traceparent written = traceparent_format(&context);
    assert_string_equal(written.text, expected);
}

TEST(a_header_is_written_again_as_version_0)
{
    expect_read_as("00-" TRACE "-" PARENT "-01", "00-" TRACE "-" PARENT "-01");
    expect_read_as("00-" TRACE "-" PARENT "-02", "00-" TRACE "-" PARENT "-00");
    expect_read_as("07-" TRACE "-" PARENT "-03-more", "00-" TRACE "-" PARENT "-01");
}

TEST(without_a_sound_header_the_body_names_the_trace)
{
    const char *const headers[] = {
        NULL,
        "00-" TRACE "-" PARENT "-0",
        "00-" TRACE "-" PARENT "-01-more",
        "07-" TRACE "-" PARENT "-011",
        "ff-" TRACE "-" PARENT "-01",
        "00-" TRACE "_" PARENT "-01",
        "00-" TRACE "-0000000000000000-01",
        "00-" TRACE "-01020304050607AB-01",
        "00-00000000000000000000000000000000-" PARENT "-01",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        expect_read_as(headers[i], "00-0102030405060708091a0b0c0d0e0f10-0000000000000000-00");
}

TEST(a_state_must_be_one_short_line)
{
    g_autofree char *long_one = g_strnfill(TRACESTATE_MAX_BYTES + 1, 'a');
    assert_true(tracestate_is_sound(LITERAL("a=1, b@c=2")));
    assert_false(tracestate_is_sound(LITERAL("a=1\r\nb: 2")));
    assert_false(tracestate_is_sound(LITERAL("a=\xff")));
    assert_false(tracestate_is_sound(span_of_text(long_one)));
}

TEST(only_a_sampler_that_follows_obeys_the_parent)
{
    struct trace_context sampled = context_of("00-" TRACE "-" PARENT "-01");
    struct trace_context passed_over = context_of("00-" TRACE "-" PARENT "-00");
    assert_true(sampler_takes((struct sampler){0, true}, &sampled));
    assert_false(sampler_takes((struct sampler){1, true}, &passed_over));
    assert_false(sampler_takes((struct sampler){0, false}, &sampled));
    assert_true(sampler_takes((struct sampler){1, false}, &passed_over));
}

static int sampled_of_20000(double ratio)
{
    int count = 0;
    for (int i = 0; i < 20000; i++) {
        struct uuid id = uuid_ranked(uuid_derive(1000, span_of(&i, sizeof i)), 7);
        struct trace_context root = trace_context_of((struct span){0}, &id);
        count += sampler_takes((struct sampler){ratio, true}, &root);
    }
    return count;
}

TEST(a_ratio_takes_its_share_of_roots)
{
    assert_int_equal(sampled_of_20000(0), 0);
    assert_in_range(sampled_of_20000(0.01), 160, 240);
    assert_int_equal(sampled_of_20000(1), 20000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_is_written_again_as_version_0),
        cmocka_unit_test(without_a_sound_header_the_body_names_the_trace),
        cmocka_unit_test(a_state_must_be_one_short_line),
        cmocka_unit_test(only_a_sampler_that_follows_obeys_the_parent),
        cmocka_unit_test(a_ratio_takes_its_share_of_roots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
