#include "common/rules/event.h"

#include "common/rules/attributes.h"
#include "tests/unit/expect.h"

static void expect_event(const struct event_source *source, const char *names, const char *body)
{
    struct event event;
    g_autoptr(GError) error = NULL;
    if (!event_parse(source, "fallback", &event, &error))
        fail_msg("expected %s, but %s", names, error->message);
    g_autofree char *found =
        g_strjoin("|", event.id, event.type, event.account, event.content_type, NULL);
    assert_string_equal(found, names);
    expect_span(event.body, body);
    event_clear(&event);
}

static void expect_refusal(const struct event_source *source, const char *words)
{
    struct event event;
    GError *error = NULL;
    assert_false(event_parse(source, NULL, &event, &error));
    expect_error(&error, words);
}

/* The tables write JSON with single quotes. The copy has no NUL after it, so that reading past its
 * end is caught. */
static void expect_json(const char *quoted, const char *names, const char *refusal)
{
    g_autofree char *json = g_strdelimit(g_strdup(quoted), "'", '"');
    g_autofree char *exact = g_memdup2(json, strlen(json));
    struct event_source source = {.value = span_of(exact, strlen(json))};
    g_autofree char *expected = g_strconcat(names, "|application/json", NULL);
    if (refusal)
        expect_refusal(&source, refusal);
    else
        expect_event(&source, expected, json);
}

TEST(json_names_are_found)
{
    static const char *const table[][2] = {
        {"{'id':'i','type':'t','accountId':'a'}", "i|t|a"},
        {"{'event':'c','eventType':'b','type':'a'}", "|a|fallback"},
        {"{'event':'c','eventType':'b','type':7}", "|b|fallback"},
        {"{'type':{'type':'inner'},'eventType':null,'event':'c'}", "|c|fallback"},
        {"{'type':'t','accountid':7,'account_id':'7','accountid':'\\u0037'}", "|t|7"},
        {"{'type':'t','accountId':'a','account_id':'','accountid':{'accountid':'b'}}", "|t|a"},
        {"{'type':'t','accountId':null,'accountid':'c'}", "|t|c"},
        {"{'type':'t','id':12345678901234567890123,'accountId':-1.50e400}",
         "12345678901234567890123|t|-1.50e400"},
        {"{'data':{'id':'x','accountId':'y'},'list':['id',{'id':1}],'type':'t'}", "|t|fallback"},
        {"{'id':[],'id':'last','type':'a','type':'b'}", "last|b|fallback"},
        {"{'\\u0069d':'\\u00e9\\ud83d\\ude00\\/','type':'t'}", "é😀/|t|fallback"},
        {"{'type':'t','id\\u0000':'no','ID':'no'}", "|t|fallback"},
        {"{'type':'t','id':'\\\\ud800'}", "\\ud800|t|fallback"},
        {"{'\\ud83d':'cut \\ud83d','type':'t','b':'\\ude00','c':'\\ud800\\\\x'}", "|t|fallback"},
        {"{'type':'t','a':'\\ud800\\\\u'}", "|t|fallback"},
        {"\xef\xbb\xbf \r\n{ 'type' :\t't' }\r\n", "|t|fallback"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        expect_json(table[i][0], table[i][1], NULL);
}

TEST(unusable_json_is_refused_in_plain_words)
{
    static const char *const table[][2] = {
        {"", "the body is empty"},
        {"[{'type':'t'}]", "not a JSON object"},
        {"{'type':'t'", "ends before its object is closed"},
        {"{'type':'t',}", "not valid JSON near byte 13"},
        {"{'type':'t','n':NaN}", "not valid JSON"},
        {"{'type':'t','n':01}", "not valid JSON"},
        {"{'type':'t'/**/}", "not valid JSON"},
        {"{'type':'t','s':'a\nb'}", "not valid JSON"},
        {"{'type':'t','s':'\\ud8zz'}", "not valid JSON"},
        {"{'type':'t'}\n{'type':'t'}", "more text follows the JSON object, at byte 14"},
        {"{'type':'t'} 'open", "more text follows"},
        {"{'type':\f't'}", "control character at byte 9"},
        {"{'type':'t','s':'\xc0\xaf'}", "not UTF-8 text at byte 18"},
        {"\xff\xfe{", "not UTF-8"},
        {"{'data':{'type':'t'}}", "has no type"},
        {"{'type':''}", "type is empty"},
        {"{'type':'t'}", "names no account"},
        {"{'type':'t','accountId':'a','account_id':'b'}",
         "accountId has \"a\", and account_id has \"b\""},
        {"{'type':'t','accountid':7,'account_id':7,'accountId':'07'}",
         "accountid has \"7\", and accountId has \"07\""},
        {"{'type':'t','accountId':'a\\n','accountId':'b'}",
         "accountId has \"a\\n\", and accountId has \"b\""},
        {"{'type':'t','id':null}", "id must be a string or a number"},
        {"{'type':'t','accountId':true,'account_id':'a'}", "accountId must be a string or"},
        {"{'type':'t','id':'a\\u0000'}", "id holds a control character"},
        {"{'event':'a\\u0085'}", "event holds a control character"},
        {"{'type':'t','id':'\\ud83d'}", "id is not valid UTF-8"},
        {"{'type':'\\ud83d\\u0041'}", "type is not valid UTF-8"},
        {"{'type':'t','account_id':'\\ude00'}", "account_id is not valid UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        expect_json(table[i][0], "", table[i][1]);
}

static void expect_filled(const char *before, size_t count, char filler, const char *after,
                          const char *names, const char *refusal)
{
    g_autofree char *middle = g_strnfill(count, filler);
    g_autofree char *json = g_strconcat(before, middle, after, NULL);
    expect_json(json, names, refusal);
}

TEST(limits_are_exact)
{
    g_autofree char *longest = g_strnfill(NAME_MAX_BYTES, 't');
    g_autofree char *names = g_strconcat("|", longest, "|fallback", NULL);
    expect_filled("{'type':'", 255, 't', "'}", names, NULL);
    expect_filled("{'type':'", 256, 't', "'}", "", "type is 256 bytes long; the limit is 255");

    expect_filled("{'type':'t'", EVENT_MAX_BODY - 12, ' ', "}", "|t|fallback", NULL);
    expect_filled("{'type':'t'", EVENT_MAX_BODY - 11, ' ', "}", "", "the limit is 1 MiB");

    g_autofree char *brackets = g_strnfill(EVENT_MAX_DEPTH - 1, ']');
    g_autofree char *closing = g_strconcat(brackets, "}", NULL);
    expect_filled("{'type':'t','a':", EVENT_MAX_DEPTH - 1, '[', closing, "|t|fallback", NULL);
    expect_filled("{'type':'t','a':", EVENT_MAX_DEPTH, '[', closing, "", "more than 256 levels");
}

TEST(a_given_id_comes_first_and_nothing_else_changes)
{
    struct event_source source = {.value = LITERAL("\xef\xbb\xbf {\n \"type\": \"t\"}\n")};
    struct event event;
    assert_true(event_parse(&source, "a", &event, NULL));
    event_give_id(&event, "evt_1");
    assert_string_equal(event.id, "evt_1");
    expect_span(event.body, "\xef\xbb\xbf {\"id\":\"evt_1\",\n \"type\": \"t\"}\n");
    event_clear(&event);
}

static const struct event_source *protobuf(struct span value)
{
    static struct event_source source;
    source = (struct event_source){value, .content_type = LITERAL("Application/X-Protobuf; v=1")};
    return &source;
}

TEST(protobuf_is_read)
{
    /* Each field is a tag, a length and its bytes, in octal. */
    expect_event(protobuf(LITERAL("\012\1i\022\1a\032\1t\042\3a/b\052\2\377x")), "i|t|a|a/b",
                 "\377x");
    expect_event(protobuf(LITERAL("\012\1i\032\1t\170\1")), "i|t|fallback|application/json", "");
    expect_refusal(protobuf(LITERAL("\032\1t")), "id is empty");
    expect_refusal(protobuf(span_of(NULL, 0)), "id is empty");
    expect_refusal(protobuf(LITERAL("\012\1i\032\1t\052\1x")), "names no account");
    expect_refusal(protobuf(LITERAL("\012\3i\0j\032\1t")), "id holds a control character");
    expect_refusal(protobuf(LITERAL("\012\1i\032\1t\042\3a\nb")), "content type holds a control");
    expect_refusal(protobuf(LITERAL("\012\7i")), "not a hookfleet.v1.Event");
}

TEST(any_ce_header_makes_a_cloud_event)
{
    const char *body = "{\"type\":\"inner\",\"accountId\":\"inner\"}";
    struct event_source source = {.value = span_of_text(body)};
    event_source_add_header(&source, "traceparent", LITERAL("x"));
    expect_event(&source, "|inner|inner|application/json", body);
    event_source_add_header(&source, "ce_specversion", LITERAL("1.0"));
    expect_refusal(&source, "ce_id is missing");
    event_source_add_header(&source, "ce_id", LITERAL("i"));
    expect_refusal(&source, "ce_type is missing");
    event_source_add_header(&source, "CE_Type", LITERAL("t"));
    expect_event(&source, "i|t|fallback|application/json", body);
    event_source_add_header(&source, "ce_accountid", LITERAL("a"));
    event_source_add_header(&source, "Content-Type", LITERAL("application/x-protobuf"));
    expect_event(&source, "i|t|a|application/x-protobuf", body);
    source.value = span_of(NULL, 0);
    expect_event(&source, "i|t|a|application/x-protobuf", "");
    event_source_add_header(&source, "content-type", LITERAL("tëxt/plain"));
    expect_refusal(&source, "must be ASCII");
}

static struct event_source cloud_source(const char *content_type, const char *body)
{
    return (struct event_source){span_of_text(body), span_of_text(content_type),
                                 .ce_id = LITERAL("i"), .ce_type = LITERAL("t")};
}

static void expect_attributes(const struct event_source *source, const char *expected)
{
    struct event event;
    assert_true(event_parse(source, "fallback", &event, NULL));
    assert_string_equal(event.attributes ? event.attributes : "none", expected);
    assert_true(!event.attributes || attributes_are_sound(event.attributes));
    event_clear(&event);
}

TEST(attributes_are_kept_in_order_and_fit_for_a_header)
{
    struct event_source source = cloud_source(NULL, "");
    event_source_add_header(&source, "ce_accountid", LITERAL("a"));
    expect_attributes(&source, "none");
    event_source_add_header(&source, "ce_source", LITERAL("replaced"));
    event_source_add_header(&source, "ce_z:\r\nHost", LITERAL("\r\n\0\xff"));
    event_source_add_header(&source, "CE_Source", LITERAL("/a b?c=\"100%\"&€"));
    event_source_add_header(&source, "ce_absent", span_of(NULL, 0));
    event_source_add_header(&source, "ce_empty", LITERAL(""));
    event_source_add_header(&source, "ce_datacontenttype", LITERAL("text/xml"));
    expect_attributes(&source, "ce-empty: \n"
                               "ce-source: /a%20b?c=%22100%25%22&%E2%82%AC\n"
                               "ce-z%3A%0D%0Ahost: %0D%0A%00%FF\n"
                               "ce-id: i\nce-type: t\nce-accountid: a\n");
    expect_event(&source, "i|t|a|text/xml", "");
}

TEST(attributes_have_exact_limits)
{
    g_autofree char *filler = g_strnfill(2 * EVENT_MAX_ATTRIBUTE_BYTES, 'x');
    struct event_source source = cloud_source(NULL, "");
    size_t most = EVENT_MAX_ATTRIBUTE_BYTES - strlen("ce-a: \n");
    event_source_add_header(&source, "ce_a", span_of(filler, most));
    expect_event(&source, "i|t|fallback|application/json", "");
    event_source_add_header(&source, "ce_a", span_of(filler, most + 1));
    expect_refusal(&source, "limit of 16 KiB");
    event_source_add_header(&source, "ce_a", span_of_text(filler));
    expect_refusal(&source, "limit of 16 KiB");

    char names[EVENT_MAX_ATTRIBUTES + 2][8];
    source = cloud_source(NULL, "");
    for (int i = 0; i < EVENT_MAX_ATTRIBUTES + 2; i++) {
        g_snprintf(names[i], sizeof names[i], "ce_%d", 99 - i);
        event_source_add_header(&source, names[i], LITERAL("x"));
        if (i < EVENT_MAX_ATTRIBUTES)
            expect_event(&source, "i|t|fallback|application/json", "");
        else
            expect_refusal(&source, "more than 64");
    }
}

TEST(a_malformed_attribute_is_noticed)
{
    static const char *const table[] = {"a: b",     "a:b\n",    ": b\n",
                                        "a: b\r\n", "a: b\n\n", "a b: c\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        assert_false(attributes_are_sound(table[i]));
}

TEST(a_structured_cloud_event_keeps_its_media_type_and_sends_no_attribute)
{
    const char *type = "Application/CloudEvents+JSON; charset=UTF-8";
    const char *body = "{\"id\":\"i\",\"type\":\"t\",\"source\":\"/a b\",\"accountid\":\"a\"}";
    g_autofree char *names = g_strconcat("i|t|a|", type, NULL);
    struct event_source plain = {.value = span_of_text(body)};
    expect_attributes(&plain, "none");
    plain.content_type = span_of_text(type);
    expect_event(&plain, names, body);
    expect_attributes(&plain, "source: /a%20b\n");

    struct event_source both = cloud_source(type, body);
    event_source_add_header(&both, "ce_source", LITERAL("/a b"));
    expect_event(&both, names, body);
    expect_attributes(&both, "source: /a%20b\n");
    event_source_add_header(&both, "ce_accountid", LITERAL("b"));
    expect_refusal(&both, "ce_accountid has \"b\", and the body has \"a\"");
}

TEST(two_account_headers_must_agree)
{
    struct event_source source = cloud_source(NULL, "");
    event_source_add_header(&source, "ce_accountid", LITERAL("a"));
    event_source_add_header(&source, "ce_accountId", LITERAL("a"));
    expect_event(&source, "i|t|a|application/json", "");
    event_source_add_header(&source, "ce_accountid", LITERAL("b"));
    event_source_add_header(&source, "ce_accountid", LITERAL("b"));
    expect_refusal(&source, "has \"a\", and a second ce_accountid has \"b\"");
}

TEST(only_the_star_is_special_in_a_glob)
{
    assert_true(event_type_matches("a.b", "a.b"));
    assert_true(event_type_matches("a.*", "a.b.c"));
    assert_true(event_type_matches("*.c", "a.c.c"));
    assert_true(event_type_matches("a*b**", "ab"));
    assert_false(event_type_matches("a.*", "a"));
    assert_false(event_type_matches("a.b", "a.bc"));
    assert_false(event_type_matches("*.c", "a.cd"));
    assert_false(event_type_matches("A", "a"));
    assert_false(event_type_matches("a?[b]", "axb"));

    g_autofree char *type = g_strnfill(NAME_MAX_BYTES, 'a');
    assert_false(event_type_matches("*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b", type));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_names_are_found),
        cmocka_unit_test(unusable_json_is_refused_in_plain_words),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(a_given_id_comes_first_and_nothing_else_changes),
        cmocka_unit_test(protobuf_is_read),
        cmocka_unit_test(any_ce_header_makes_a_cloud_event),
        cmocka_unit_test(attributes_are_kept_in_order_and_fit_for_a_header),
        cmocka_unit_test(attributes_have_exact_limits),
        cmocka_unit_test(a_malformed_attribute_is_noticed),
        cmocka_unit_test(a_structured_cloud_event_keeps_its_media_type_and_sends_no_attribute),
        cmocka_unit_test(two_account_headers_must_agree),
        cmocka_unit_test(only_the_star_is_special_in_a_glob),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
