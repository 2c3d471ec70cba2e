#include "common/selectors/filter.h"

#include "common/json/document.h"
#include "tests/unit/expect.h"

#define BODY \
    "{'region':'eu','total':100.0,'big':9007199254740993,'huge':123456789012345678901234567890," \
    "'paid':true,'note':null,'lines':[{'sku':'A-1'}],'day':'2026-03-01','nul':'a\\u0000b'}"

/* The tables write ' for ". */
static char *json_of(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

static struct filter *parse(const char *text, GError **error)
{
    g_autofree char *json = json_of(text);
    g_autoptr(json_object) value = NULL;
    if (!json_document_parse(span_of_text(json), "filter", &value, error))
        return NULL;
    return filter_new(value, "filter", SELECT_POINTER | SELECT_NAMES, error);
}

static void expect_match(const char *text, const char *body, bool expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(filter_t) filter = parse(text, &error);
    if (!filter)
        fail_msg("%s: %s", text, error->message);
    g_autoptr(pointer_set_t) set = pointer_set_new();
    filter_want(filter, set);
    g_autofree char *json = json_of(body);
    struct event_parts event = {.body = json_body_of(span_of_text(json), set), .type = "a.paid"};
    if (filter_matches(filter, &event) != expected)
        fail_msg("%s should %s %s", text, expected ? "match" : "not match", body);
    json_body_clear(&event.body);
}

TEST(each_test_holds_for_the_first_and_not_for_the_second)
{
    static const char *const table[][2] = {
        {"{}", "{'/region':'EU'}"},
        {"{'/region':'e\\u0075'}", "{'/region':'e'}"},
        {"{'/total':1e2}", "{'/total':'100.0'}"},
        {"{'/paid':true}", "{'/paid':'true'}"},
        {"{'/note':null}", "{'/missing':null}"},
        {"{'/nul':'a\\u0000b'}", "{'/nul':'a'}"},
        {"{'/region':{'ne':7}}", "{'/missing':{'ne':7}}"},
        {"{'/lines':{'ne':null}}", "{'/total':{'ne':100}}"},
        {"{'/total':{'in':['x',null,200,100,3]}}", "{'/region':{'in':['uk','us',true]}}"},
        {"{'/lines/0/sku':{'prefix':'A-'}}", "{'/region':{'prefix':'eur'}}"},
        {"{'/region':{'prefix':''}}", "{'/total':{'prefix':'1'}}"},
        {"{'/note':{'exists':true}}", "{'/note':{'exists':false}}"},
        {"{'/lines/1':{'exists':false}}", "{'/lines/1':{'exists':true}}"},
        {"{'/big':{'gt':9007199254740992}}", "{'/big':9007199254740992}"},
        {"{'/huge':{'lt':123456789012345678901234567891}}", "{'/huge':{'gte':1e400}}"},
        {"{'/total':{'gte':100,'lte':100}}", "{'/total':{'gte':100,'lt':100}}"},
        {"{'/day':{'gt':'2026-02-28'}}", "{'/day':{'gt':1}}"},
        {"{'type':{'prefix':'a.'},'{/region}':'eu'}", "{'type':'a.paid','/region':'uk'}"},
        {"{'any':[{'/region':'uk'},{'/paid':true}]}", "{'any':[{'/region':'uk'},{'id':'1'}]}"},
        {"{'all':[{'/region':'eu'},{'/paid':true}]}", "{'all':[{'/region':'eu'},{'/paid':1}]}"},
        {"{'not':{'/missing':1}}", "{'not':{'/region':'eu','/paid':true}}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        expect_match(table[i][0], BODY, true);
        expect_match(table[i][1], BODY, false);
    }
}

TEST(a_body_that_is_not_json_lacks_every_member)
{
    expect_match("{'/a':1}", "{'a':1} and more", false);
    expect_match("{'/a':{'ne':1}}", "\xff", false);
    expect_match("{'type':'a.paid'}", "", true);
}

static void expect_refusal(const char *text, const char *words)
{
    GError *error = NULL;
    assert_null(parse(text, &error));
    expect_error(&error, words);
}

TEST(a_mistake_is_named_with_its_place)
{
    static const char *const table[][2] = {
        {"[]", "filter must be an object"},
        {"{'region':'eu'}", "filter has {region}, which is no selector"},
        {"{'any':[{'key':'k'}]}", "filter.any[0] has {key}, which is not known at this point"},
        {"{'/a':{'like':1}}", "filter[\"/a\"].like is no test"},
        {"{'/a':{}}", "filter[\"/a\"] has no test"},
        {"{'/a':['eu']}", "for one of several, write {\"in\""},
        {"{'/a':{'in':[]}}", "filter[\"/a\"].in must be a list of one or more"},
        {"{'/a':{'in':[1,{}]}}", "filter[\"/a\"].in[1] must be a string, a number"},
        {"{'not':{'/a':{'gt':true}}}", "filter.not[\"/a\"].gt must be a number or a string"},
        {"{'/a':{'exists':1}}", "exists must be true or false"},
        {"{'id':7}", "filter.id must be a string, as {id} always is"},
        {"{'all':{}}", "filter.all must be a list"},
        {"{'not':{}}", "filter.not has no test"},
        {"{'/a':{'gt':1},'/a':{'lt':5}}", "in filter, \"/a\" is given twice"},
        {"{'/a\\u0000':1}", "holds a NUL"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        expect_refusal(table[i][0], table[i][1]);
}

static char *repeated(const char *start, const char *before, const char *middle, const char *after,
                      const char *end, int count)
{
    GString *text = g_string_new(start);
    for (int i = 0; i <= 2 * count; i++)
        g_string_append(text, i < count ? before : i == count ? middle : after);
    return g_string_free(g_string_append(text, end), FALSE);
}

TEST(each_limit_is_reached_and_not_passed)
{
    for (int over = 0; over <= 1; over++) {
        char *texts[] = {
            repeated("", "{'not':", "{'/a':1}", "}", "", FILTER_MAX_DEPTH + over),
            repeated("{'any':[", "{'/a':0},", "{'/a':1}", "", "]}", FILTER_MAX_TESTS - 1 + over),
            repeated("{'/a':{'ne':'", "x", "", "", "'}}", FILTER_MAX_BYTES - 16 + over),
        };
        const char *words[] = {"more than 8 deep", "more than 100 tests", "limit of 16384 bytes"};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            if (over)
                expect_refusal(texts[i], words[i]);
            else
                expect_match(texts[i], "{'a':1}", true);
            g_free(texts[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_test_holds_for_the_first_and_not_for_the_second),
        cmocka_unit_test(a_body_that_is_not_json_lacks_every_member),
        cmocka_unit_test(a_mistake_is_named_with_its_place),
        cmocka_unit_test(each_limit_is_reached_and_not_passed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
