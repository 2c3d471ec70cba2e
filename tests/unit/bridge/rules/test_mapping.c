/* Values and results are written with ' for ". */
#include "bridge/rules/mapping.h"

#include "common/rules/event.h"
#include "tests/unit/bridge/sources.h"
#include "tests/unit/expect.h"

#define KEYS(keys) SOURCE("'topics':['x']," keys)
#define WITH(keys) KEYS("'account':'a','type':'t','id':'{key}'," keys)

static struct source_record record_of(const char *value)
{
    return (struct source_record){"cluster",           "orders", 3, 42, 1700000000000, LITERAL("k"),
                                  span_of_text(value), NULL,     0};
}

/* The event as the producer reads it, or what became of the record instead. */
static char *describe(const char *file, struct source_record record)
{
    g_autoptr(bridge_config_t) config = parse(file, NULL);
    assert_non_null(config);
    g_auto(mapped_event_t) mapped = {0};
    g_autoptr(GError) error = NULL;
    enum mapping_outcome outcome = mapping_apply(config->sources, &record, NULL, &mapped, &error);
    if (outcome != MAPPED)
        return g_strdup(error ? error->message : mapping_outcome_names[outcome]);

    struct event_source source = {.value = mapped.body};
    rd_kafka_headers_t *headers = mapped_event_headers(&mapped);
    const char *name = NULL;
    const void *value = NULL;
    size_t size = 0;
    for (size_t i = 0; rd_kafka_header_get_all(headers, i, &name, &value, &size) == 0; i++)
        event_source_add_header(&source, name, span_of(value, size));
    struct event event;
    assert_true(event_parse(&source, NULL, &event, NULL));
    char *text = g_strdup_printf("%s|%s|%s|%s|%.*s", event.account, event.type, event.id,
                                 event.content_type, (int)event.body.size, event.body.data);
    event_clear(&event);
    rd_kafka_headers_destroy(headers);
    return g_strdelimit(text, "\"", '\'');
}

TEST(records_map_as_documented)
{
    static const char *const cases[][3] = {
        {KEYS("'account':'{/n}','type':'{topic}.{header:ACTION}','id':'{account}-{type}-{key}'"),
         " {'n': 7.0} ", "7.0|orders.paid|7.0-orders.paid-k|application/json| {'n': 7.0} "},
        {WITH("'body':'/p'"), "{'p': [1, 2.50]}", "a|t|k|application/json|[1, 2.50]"},
        {WITH("'body':'/p'"), "{'p':'{\\'a\\': 1}'}", "a|t|k|application/json|{'a': 1}"},
        {WITH("'body':'/p'"), "{'p':'hello'}", "a|t|k|text/plain; charset=utf-8|hello"},
        {WITH("'body':'/p','contentType':'text/xml'"), "{'p':''}", "a|t|k|text/xml|"},
        {WITH("'format':'bytes'"), "\xff", "a|t|k|application/octet-stream|\xff"},
        {WITH("'format':'bytes'"), "", "a|t|k|application/octet-stream|"},
        {WITH("'format':'bytes'"), NULL, "tombstone"},
        {WITH("'body':'/p'"), "{'p':null}", "source s: the body needs {/p}, which is null"},
        {WITH("'body':'/p'"), "{}", "source s: the body needs {/p}, which is missing"},
        {KEYS("'account':'a','type':'{header:none}'"), "{}",
         "source s: the type needs {header:none}, which is missing"},
        /* What a filter passes over need not be usable, unless the filter must read it. */
        {WITH("'filter':{'header:action':'sent'}"), "<xml/>", "filtered"},
        {KEYS("'account':'{/a}','type':'t','filter':{'/kind':'order'}"), "{}", "filtered"},
        {WITH("'filter':{'type':'t'}"), "1", "a|t|k|application/json|1"},
        {WITH("'filter':{'type':'u'}"), "1", "filtered"},
        {KEYS("'account':'a','type':'{/t}','filter':{'type':'u'}"), "{}",
         "source s: the type needs {/t}, which is missing"},
    };
    rd_kafka_headers_t *headers = rd_kafka_headers_new(2);
    rd_kafka_header_add(headers, "action", -1, "earlier", -1);
    rd_kafka_header_add(headers, "Action", -1, "paid", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *value = cases[i][1] ? g_strdelimit(g_strdup(cases[i][1]), "'", '"') : NULL;
        struct source_record record = record_of(value);
        record.headers = headers;
        record.header_count = 2;
        g_autofree char *result = describe(cases[i][0], record);
        assert_string_equal(result, cases[i][2]);
    }
    rd_kafka_headers_destroy(headers);
}

TEST(a_filter_does_not_hide_a_broken_record)
{
    g_autofree char *result = describe(WITH("'filter':{'/kind':'order'}"), record_of("{\"kind\""));
    assert_true(g_str_has_prefix(result, "source s: "));
}

TEST(an_event_always_fits_in_a_record)
{
    g_autofree char *large = g_strnfill(EVENT_MAX_BODY + 1, '1');
    g_autofree char *body = describe(WITH("'format':'bytes'"), record_of(large));
    assert_non_null(strstr(body, "the limit is 1 MiB"));
    struct source_record record = record_of("1");
    record.key = span_of(large, MAPPING_MAX_KEY + 1);
    g_autofree char *key = describe(KEYS("'account':'a','type':'t'"), record);
    assert_non_null(strstr(key, "the limit is 64 KiB"));
}

TEST(a_derived_id_never_changes_and_tells_records_apart)
{
    const char *file = KEYS("'account':'a','type':'t'");
    g_autofree char *first = describe(file, record_of("1"));
    assert_string_equal(first, "a|t|018bcfe5-6800-773b-815d-cd6f5344bd32|application/json|1");
    struct source_record others[] = {record_of("1"), record_of("1"), record_of("1"), record_of("1"),
                                     record_of("1")};
    others[0].cluster = "another";
    others[1].topic = "another";
    others[2].partition++;
    others[3].offset++;
    others[4].time++;
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autofree char *other = describe(file, others[i]);
        assert_string_not_equal(first, other);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_map_as_documented),
        cmocka_unit_test(a_filter_does_not_hide_a_broken_record),
        cmocka_unit_test(an_event_always_fits_in_a_record),
        cmocka_unit_test(a_derived_id_never_changes_and_tells_records_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
