/* Schemas and results are written with ' for ". */
#include "bridge/avro/to_json.h"

#include "tests/unit/expect.h"

#define LOGICAL(beneath, name) "{'type':'" beneath "','logicalType':'" name "'}"
#define DECIMAL(scale) "{'type':'bytes','logicalType':'decimal','scale':" #scale "}"
#define LIST "{'type':'record','name':'L','fields':[{'name':'n','type':['null','L']}]}"

static char *convert(const char *schema_text, struct span bytes, GError **error)
{
    g_autofree char *json = g_strdelimit(g_strdup(schema_text), "'", '"');
    g_autoptr(avro_schema_t) schema = avro_schema_new();
    const struct avro_type *type = avro_schema_read(schema, json, error);
    g_autoptr(GString) out = g_string_new(NULL);
    return type && avro_to_json(type, bytes, out, error)
               ? g_strdelimit(g_strdup(out->str), "\"", '\'')
               : NULL;
}

struct conversion {
    const char *schema;
    struct span bytes;
    const char *result;
};

TEST(values_become_the_documented_json)
{
    const struct conversion cases[] = {
        {"'long'", LITERAL("\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01"), "9223372036854775807"},
        {"{'type':{'type':'int'}}", LITERAL("\x03"), "-2"},
        {"'double'", LITERAL("\x34\x33\x33\x33\x33\x33\xd3\x3f"), "0.30000000000000004"},
        {"'double'", LITERAL("\0\0\0\0\0\0\xf0\xff"), "'-Infinity'"},
        {"'float'", LITERAL("\0\0\xc0\x7f"), "'NaN'"},
        {"'string'", LITERAL("\x02\0"), "'\\u0000'"},
        {DECIMAL(0), LITERAL("\x02\x80"), "-128"},
        {DECIMAL(2), LITERAL("\x04\x00\x80"), "1.28"},
        {DECIMAL(3), LITERAL("\x02\xff"), "-0.001"},
        {DECIMAL(2), LITERAL("\0"), "0.00"},
        {DECIMAL(-1), LITERAL("\x02\x01"), "'AQ=='"},
        {LOGICAL("int", "date"), LITERAL("\x01"), "'1969-12-31'"},
        {LOGICAL("int", "date"), LITERAL("\xfe\xff\xff\xff\x0f"), "2147483647"},
        {LOGICAL("int", "time-millis"), LITERAL("\x01"), "-1"},
        {LOGICAL("long", "time-micros"), LITERAL("\x02"), "'00:00:00.000001'"},
        {LOGICAL("long", "timestamp-nanos"), LITERAL("\x01"), "'1969-12-31T23:59:59.999999999Z'"},
        {LOGICAL("int", "timestamp-millis"), LITERAL("\x02"), "1"},
        {LOGICAL("long", "made-up"), LITERAL("\x02"), "1"},
        {"{'type':'fixed','name':'U','size':16,'logicalType':'uuid'}", LITERAL("0123456789:;<=>?"),
         "'30313233-3435-3637-3839-3a3b3c3d3e3f'"},
        /* Two blocks, of which the first has its size. */
        {"{'type':'array','items':'int'}", LITERAL("\x03\x04\x02\x04\x02\x06\0"), "[1,2,3]"},
        {LIST, LITERAL("\x02\0"), "{'n':{'n':null}}"},
        /* A short name means the one in the nearest namespace. */
        {"[{'type':'enum','name':'E','symbols':['OUTER']},{'type':'record','name':'a.R','fields':"
         "[{'name':'x','type':{'type':'enum','name':'E','symbols':['INNER']}},"
         "{'name':'y','type':'E'}]}]",
         LITERAL("\x02\0\0"), "{'x':'INNER','y':'INNER'}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *json = convert(cases[i].schema, cases[i].bytes, NULL);
        assert_string_equal(json ?: cases[i].schema, cases[i].result);
    }
}

TEST(what_does_not_fit_is_refused_with_a_reason)
{
    g_autofree char *deep = g_strnfill(200000, '\x02');
    const struct conversion cases[] = {
        {"'int'", LITERAL("\x80"), "ends too soon"},
        {"'int'", LITERAL("\x02\x02"), "more bytes follow"},
        {"'string'", LITERAL("\x01"), "ends too soon"},
        {"'long'", LITERAL("\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), "more than 64 bits"},
        {"'boolean'", LITERAL("\x02"), "neither 0 nor 1"},
        {"['null','int']", LITERAL("\x04"), "no such choice"},
        {"{'type':'array','items':'null'}", LITERAL("\xfe\xff\xff\xff\xff\x7f"), "over 4 MiB"},
        {LIST, span_of_text(deep), "nested more than 256"},
        {"{'type':'record','name':'R'}", LITERAL(""), "lacks its fields"},
        {"{'type':'array'}", LITERAL(""), "a type is missing"},
        {"{'type':'fixed','name':'F','size':-1}", LITERAL(""), "lacks its size"},
        {"{", LITERAL(""), "not JSON"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(convert(cases[i].schema, cases[i].bytes, &error));
        expect_error(&error, cases[i].result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_become_the_documented_json),
        cmocka_unit_test(what_does_not_fit_is_refused_with_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
