#include "common/tracing/config.h"
#include "tests/unit/expect.h"

#define OTLP "OTEL_EXPORTER_OTLP_"
#define ON OTLP "ENDPOINT=http://collector:4318"
#define READ(error, ...) tracing_config_read((char *[]){__VA_ARGS__, NULL}, error)

static void expect_url(struct tracing_config *config, const char *url)
{
    assert_string_equal(config->url, url);
    tracing_config_free(config);
}

TEST(the_narrower_variable_gives_the_url)
{
    expect_url(READ(NULL, ON), "http://collector:4318/v1/traces");
    expect_url(READ(NULL, (ON "/otlp/")), "http://collector:4318/otlp/v1/traces");
    expect_url(READ(NULL, (ON), (OTLP "TRACES_ENDPOINT=https://a/b")), "https://a/b");
    expect_url(READ(NULL, (ON), ("HOOKFLEET_" OTLP "ENDPOINT=http://a")), "http://a/v1/traces");
}

TEST(it_can_be_off)
{
    GError *error = NULL;
    assert_null(READ(&error, (OTLP "ENDPOINT="), "OTEL_TRACES_SAMPLER=xray"));
    assert_null(READ(&error, (ON), "OTEL_SDK_DISABLED=TRUE"));
    assert_null(READ(&error, (ON), "OTEL_TRACES_EXPORTER=none"));
    assert_null(error);
}

TEST(lists_are_trimmed_and_decoded)
{
    g_autoptr(tracing_config_t) config =
        READ(NULL, (ON), (OTLP "HEADERS= Authorization = Basic%20a%2Cb== ,"),
             "OTEL_RESOURCE_ATTRIBUTES=service.name=a,k8s.pod.name=b", "OTEL_SERVICE_NAME=hooks",
             "OTEL_TRACES_SAMPLER=TraceIdRatio", "OTEL_TRACES_SAMPLER_ARG=0.25");
    assert_string_equal(config->headers->pdata[1], "Authorization: Basic a,b==");
    assert_null(config->headers->pdata[2]);
    assert_string_equal(g_hash_table_lookup(config->resource, "service.name"), "hooks");
    assert_string_equal(g_hash_table_lookup(config->resource, "k8s.pod.name"), "b");
    assert_true(config->sampler.ratio == 0.25 && !config->sampler.follows_parent);
}

static void expect_mistake(char *variable, const char *words)
{
    GError *error = NULL;
    assert_null(READ(&error, variable, (ON), "OTEL_TRACES_SAMPLER=parentbased_traceidratio"));
    assert_null(strstr(error->message, "hidden"));
    expect_error(&error, words);
}

TEST(a_mistake_names_its_variable_and_no_secret)
{
    expect_mistake(OTLP "ENDPOINT=hidden:4317", OTLP "ENDPOINT");
    expect_mistake(OTLP "PROTOCOL=grpc", "must be http/protobuf");
    expect_mistake(OTLP "HEADERS=a=1,Authorization: hidden=", "item 2 of " OTLP "HEADERS");
    expect_mistake(OTLP "HEADERS=a=hidden%0d%0ab:1", "item 1");
    expect_mistake(OTLP "CERTIFICATE=/absent", OTLP "CERTIFICATE");
    expect_mistake("OTEL_TRACES_SAMPLER=xray", "OTEL_TRACES_SAMPLER must");
    expect_mistake("OTEL_TRACES_SAMPLER_ARG=0,01", "from 0 to 1");
    expect_mistake("OTEL_TRACES_SAMPLER_ARG=10", "from 0 to 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_narrower_variable_gives_the_url),
        cmocka_unit_test(it_can_be_off),
        cmocka_unit_test(lists_are_trimmed_and_decoded),
        cmocka_unit_test(a_mistake_names_its_variable_and_no_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
