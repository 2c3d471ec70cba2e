/* Documents are written with ' for ". */
#include "inbox/config/config.h"

#include "common/base/clock.h"
#include "tests/unit/expect.h"

#define SECRETS "'secrets':['whsec_aGlkZGVuIGhpZGRlbiBoaWRkZW4gaGlkZGVu']"
#define SOURCE(keys) "{'sources':{'s':{" keys "}}}"
#define WITH(keys) SOURCE(SECRETS ",'handler':{'function':'f'}," keys)
#define HANDLER(keys) SOURCE(SECRETS ",'handler':{" keys "}")
#define STATEFUL(keys) WITH("'subjectPointer':'/s','provider':{'url':'http://p.example/v1/'}," keys)

static struct inbox_config *parse(const char *text, GError **error)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return inbox_config_parse(json, error);
}

TEST(the_defaults_are_the_documented_ones)
{
    g_autoptr(inbox_config_t) config =
        parse(STATEFUL("'states':[{'name':'a','final':true,'statuses':['A']}],"
                       "'reconcile':{'subjects':{'path':'/{id}'}}"),
              NULL);
    assert_non_null(config);
    const struct source *source = config->sources;
    assert_string_equal(source->id_header, "webhook-id");
    assert_string_equal(source->provider->url, "http://p.example/v1");
    static const int64_t waits[] = {2000, 4000, 8000, 16000, 0};
    for (int failures = 1; failures <= 5; failures++)
        assert_int_equal(retries_wait(&source->retries, failures), waits[failures - 1]);
    assert_int_equal(source->subject_lookup->every, 10 * MINUTE_MS);
    assert_int_equal(source->subject_lookup->older_than, 15 * MINUTE_MS);
    assert_int_equal(source->subject_lookup->ask_again_after, 15 * MINUTE_MS);
}

TEST(any_value_may_come_from_the_environment)
{
    g_setenv("INBOX_TEST_NUMBER", "7\n", TRUE);
    g_setenv("INBOX_TEST_TEXT", "a\"${B}", TRUE);
    g_autoptr(inbox_config_t) config =
        parse(SOURCE(SECRETS ",'maxConcurrency':'${INBOX_TEST_NUMBER}',"
                             "'retryDelays':[1.5,'${INBOX_TEST_NUMBER}m','${INBOX_TEST_NUMBER}'],"
                             "'handler':{'url':'http://a.example',"
                             "'headers':{'X':'$1 ${INBOX_TEST_TEXT} $${C}'}}"),
              NULL);
    assert_non_null(config);
    assert_int_equal(config->sources->concurrency, 7);
    assert_int_equal(config->sources->retries.waits[0], 1500);
    assert_int_equal(config->sources->retries.waits[1], 7 * MINUTE_MS);
    assert_int_equal(config->sources->retries.waits[2], 7 * SECOND_MS);
    assert_string_equal(config->sources->handler->headers[0], "X: $1 a\"${B} ${C}");
}

TEST(a_mistake_is_reported_with_its_place_and_no_secret)
{
    static const char *const table[][2] = {
        {"", "line 1, column 1: the file ends"},
        {"{\n 'sources': {},\n}", "line 3, column 1: expected a value; JSON allows no comma"},
        {"{\n // note\n}", "line 2, column 2: JSON has no comments"},
        {"{'a': ${A}}", "column 7: ${NAME} must stand inside quotes"},
        {"{'sources':{'s':{},\n's':{}}}", "line 2, column 3: \"s\" is given twice"},
        {"{} {}", "line 1, column 4"},
        {"[]", "expected an object"},
        {"{}", "sources: is required"},
        {"{'sources':[]}", "sources: must be an object"},
        {"{'sources':{}}", "at least one source"},
        {"{'sources':{'a/b':{}}}", "sources.a/b: a name is"},
        {SOURCE("'secret':'hidden'"), "sources.s.secret: is not a known key"},
        {SOURCE("'secrets':'hidden'"), "sources.s.secrets: must be a list"},
        {SOURCE("'secrets':['whsec_hidden!']"), "sources.s.secrets: secret 1"},
        {SOURCE("'secrets':['${INBOX_TEST_UNSET}']"), "secrets[0]: the environment variable"},
        {SOURCE("'secrets':['hidden${']"), "secrets[0]: expected ${NAME}"},
        {SOURCE(SECRETS), "sources.s.handler: is required"},
        {WITH("'signature':'rsa'"), "sources.s.signature: must be"},
        {WITH("'preset':'meta'"), "verifyToken: is required with the preset meta"},
        {WITH("'preset':'twilio','publicUrl':'a.example'"), "publicUrl: must be the URL"},
        {WITH("'verifyToken':'hidden'"), "verifyToken: is only for the preset meta"},
        {WITH("'algorithm':'sha1'"), "algorithm: does not go with the signature standard"},
        {WITH("'signature':'hmac','algorithm':'md5'"), "algorithm: must be sha256"},
        {WITH("'signature':'token'"), "signatureHeader: is required"},
        {WITH("'headerPrefix':'a b'"), "headerPrefix: must be letters"},
        {WITH("'itemsPointer':'','idHeader':'X'"), "idHeader: cannot go with itemsPointer"},
        {WITH("'forwardHeaders':['Inbox-State']"), "which the inbox sets"},
        {WITH("'preset':'gitlab','forwardHeaders':['x-gitlab-token']"), "which holds the secret"},
        {WITH("'idPointer':'{topic}'"), "sources.s.idPointer: "},
        {WITH("'idPointer':'{header:A}','idHeader':'B'"), "cannot go with idHeader"},
        {WITH("'idPointer':'id'"), "sources.s.idPointer: must be a JSON pointer"},
        {WITH("'idPointer':'/id','idHeader':'X'"), "cannot go with idHeader"},
        {WITH("'maxConcurrency':0"), "maxConcurrency: must be a number from 1 to 100"},
        {WITH("'maxConcurrency':1.5"), "must be a whole number"},
        {WITH("'retryDelays':['2 s']"), "retryDelays[0]: \"2 s\" is not a duration"},
        {WITH("'states':[{'name':'a'}]"), "states: needs the source to have a subjectPointer"},
        {WITH("'followUps':{'f':{'path':'/{id}'}}"), "path: needs the source to have a provider"},
        {WITH("'reconcile':{'hookfleet':{'url':'http://h'}}"), "hookfleet.apiKey: is required"},
        {HANDLER("'url':'ftp://u:hidden@a'"), "handler.url: must start with http"},
        {HANDLER("'url':'http://a','function':'f'"), "keep one"},
        {HANDLER("'url':'http://a','signature':'hmac'"), "handler.secret: is required"},
        {HANDLER("'url':'http://a','headers':{'X':'hidden\\n'}"), "headers.X: holds a control"},
        {HANDLER("'function':'f(); DROP TABLE t'"), "handler.function: must be"},
        {STATEFUL("'states':[{'name':'a'},{'name':'a'}]"), "states[1].name: \"a\" is listed twice"},
        {STATEFUL("'states':[{'name':'a','events':['e']},{'name':'b','events':['e']}]"),
         "states[1].events[0]: \"e\" already leads"},
        {STATEFUL("'states':[{'name':'a','followUps':['f']}]"), "followUps[0]: \"f\" is not in"},
        {STATEFUL("'followUps':{'f':{'path':'@evil/{id}'}}"), "f.path: must be a path"},
        {STATEFUL("'reconcile':{'subjects':{'path':'/{id}'}}"), "subjects: needs a final state"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        GError *error = NULL;
        assert_null(parse(table[i][0], &error));
        assert_null(strstr(error->message, "hidden"));
        expect_error(&error, table[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_are_the_documented_ones),
        cmocka_unit_test(any_value_may_come_from_the_environment),
        cmocka_unit_test(a_mistake_is_reported_with_its_place_and_no_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
