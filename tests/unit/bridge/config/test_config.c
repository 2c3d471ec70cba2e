#include "bridge/config/topic_choice.h"
#include "common/kafka/reading/consumer.h"
#include "tests/unit/bridge/sources.h"
#include "tests/unit/expect.h"

#define NAMES "'account':'a','type':'t'"
#define WITH(keys) SOURCE("'topics':['x']," NAMES "," keys)
#define REGISTRY(url) WITH("'format':'registry','registryUrl':'" url "'")

TEST(the_defaults_are_the_documented_ones)
{
    g_autoptr(bridge_config_t) config = parse(SOURCE("'topics':['x']," NAMES), NULL);
    const struct bridge_source *source = bridge_config_find(config, "s");
    assert_int_equal(source->start_at, START_AT_LATEST);
    assert_int_equal(source->format, FORMAT_JSON);
    assert_true(!source->id && !source->body && !source->filter);
    assert_string_equal(bridge_source_cluster(source, fleet_settings()).kafka_brokers, "fleet:1");
}

TEST(values_are_read_as_people_write_them)
{
    g_autoptr(bridge_config_t) config =
        parse(WITH("'body':'{/p}','brokers':'a:1, b:2','startAt':'2020-01-01T01:00:00+01:00',"
                   "'format':'registry','registryUrl':'https://u:p@r.example/base/'"),
              NULL);
    const struct bridge_source *source = config->sources;
    assert_string_equal(source->body->text, "/p");
    assert_string_equal(bridge_source_cluster(source, fleet_settings()).kafka_brokers, "a:1,b:2");
    assert_int_equal(source->start_at, 1577836800000);
    assert_string_equal(source->registry_url, "https://u:p@r.example/base");
}

TEST(a_mistake_is_named_with_its_place)
{
    static const char *const cases[][2] = {
        {"{'sources':{}}", "sources: must hold 1 to"},
        {SOURCE(NAMES), "s.topics: is required"},
        {SOURCE("'topics':'x'," NAMES), "s.topics: must be a list"},
        {SOURCE("'topics':[]," NAMES), "s.topics: must hold 1 to"},
        {SOURCE("'topics':['a,b']," NAMES), "topics[0]: must be one topic"},
        {SOURCE("'topics':['^a.*']," NAMES), "topics[0]: must be one topic"},
        {SOURCE("'topics':['x','fleet.retry.1h']," NAMES), "topics[1]: is one of the fleet's"},
        {SOURCE("'topics':['x'],'account':'a'"), "s.type: is required"},
        {SOURCE("'topics':['x'],'account':'/tenant','type':'t'"), "put a selector in braces"},
        {SOURCE("'topics':['x'],'account':'{type}','type':'t'"), "s.account: "},
        {WITH("'id':'{topic}-{type}'"), "s.id: needs a pointer"},
        {WITH("'body':'payload'"), "s.body: "},
        {WITH("'startat':'earliest'"), "s.startat: is not a known key"},
        {WITH("'startAt':'2020-01-01 09:00'"), "a time with its offset"},
        {WITH("'startAt':'2999-01-01T00:00:00Z'"), "is in the future"},
        {WITH("'format':'avro'"), "must be json, bytes or registry"},
        {WITH("'format':'registry'"), "s.registryUrl: is required"},
        {WITH("'registryUrl':'http://r'"), "needs \"format\": \"registry\""},
        {REGISTRY("registry:8081"), "must be one URL"},
        {REGISTRY("http://a:1,http://b:1"), "must be one URL"},
        {WITH("'contentType':'xml'"), "must be a media type"},
        {WITH("'contentType':'text/xml\\n'"), "must be a media type"},
        {WITH("'brokers':'a:b'"), "is not HOST:PORT"},
        {WITH("'kafkaConfig':'/no/such/file'"), "s.kafkaConfig: "},
        {WITH("'filter':{'/a':{'like':1}}"), "s.filter"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(parse(cases[i][0], &error));
        expect_error(&error, cases[i][1]);
    }
}

TEST(librdkafka_is_given_the_same_choice_of_topics)
{
    const char *entries[] = {"*.events", "orders.v1", "_*", NULL};
    g_autofree char *wanted = topic_choice_subscription(entries);
    g_autofree char *barred = topic_choice_barred_pattern(fleet_settings());
    const char *topics[] = {"shop.events",  "orders.v1",    "ordersxv1",         "orders.v10",
                            "fleet.events", "shop.events2", "__consumer_offsets"};
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        bool is_chosen = false;
        for (const char **entry = entries; *entry; entry++)
            is_chosen |= topic_is_chosen(fleet_settings(), *entry, topics[i]);
        assert_int_equal(is_chosen, i < 2);
        assert_int_equal(g_regex_match_simple(wanted, topics[i], 0, 0) &&
                             !g_regex_match_simple(barred, topics[i], 0, 0),
                         i < 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_are_the_documented_ones),
        cmocka_unit_test(values_are_read_as_people_write_them),
        cmocka_unit_test(a_mistake_is_named_with_its_place),
        cmocka_unit_test(librdkafka_is_given_the_same_choice_of_topics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
