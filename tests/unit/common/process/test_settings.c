#include "common/process/settings.h"

#include "common/base/clock.h"
#include "common/rules/retry.h"
#include "tests/unit/expect.h"

#include <stdlib.h>

static struct settings *load(enum setting setting, const char *flag, GError **error)
{
    const char *flags[SETTING_COUNT] = {0};
    flags[setting] = flag;
    return settings_load(UINT64_C(1) << setting, 0, flags, error);
}

/* The path of a file that lasts until the next call. */
static const char *file_with(const char *content)
{
    static FILE *file;
    static char path[32];
    g_clear_pointer(&file, fclose);
    file = tmpfile();
    fputs(content, file);
    fflush(file);
    g_snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    return path;
}

static void expect_token(const char *flag, const char *expected)
{
    struct settings *settings = load(SETTING_ADMIN_TOKEN, flag, NULL);
    assert_non_null(settings);
    assert_string_equal(settings->admin_token, expected);
    settings_free(settings);
}

TEST(defaults_are_those_of_the_manual)
{
    const char *flags[SETTING_COUNT] = {0};
    setting_set used = USES(TOPIC_PREFIX) | USES(PARTITIONS) | USES(RETRY_DELAYS) |
                       USES(RETENTION) | USES(ALLOW_NETWORKS);
    g_setenv("HOOKFLEET_PARTITIONS", "", TRUE);
    g_setenv("HOOKFLEET_LISTEN", "wrong, but not used", TRUE);
    struct settings *settings = settings_load(used, 0, flags, NULL);
    assert_string_equal(settings->topic_prefix, "hookfleet");
    assert_int_equal(settings->partitions, 12);
    assert_int_equal(settings->retry_delays->waits[4], 6 * HOUR_MS);
    assert_int_equal(settings->retention, 30 * DAY_MS);
    assert_null(settings->allow_networks);
    settings_free(settings);
}

TEST(a_secret_comes_from_a_flag_a_variable_or_a_file)
{
    GError *error = NULL;
    assert_null(load(SETTING_ADMIN_TOKEN, NULL, &error));
    expect_error(&error, "HOOKFLEET_ADMIN_TOKEN (--admin-token): is required");

    g_setenv("HOOKFLEET_ADMIN_TOKEN", "the token in a variable", TRUE);
    expect_token(NULL, "the token in a variable");
    expect_token("the token in a flag", "the token in a flag");

    g_setenv("HOOKFLEET_ADMIN_TOKEN_FILE", file_with("\xef\xbb\xbfthe token in a file\r\n"), TRUE);
    assert_null(load(SETTING_ADMIN_TOKEN, NULL, &error));
    expect_error(&error, "HOOKFLEET_ADMIN_TOKEN_FILE is set too");
    g_unsetenv("HOOKFLEET_ADMIN_TOKEN");
    expect_token(NULL, "the token in a file");

    g_setenv("HOOKFLEET_ADMIN_TOKEN_FILE", file_with("\xff\xfet"), TRUE);
    assert_null(load(SETTING_ADMIN_TOKEN, NULL, &error));
    expect_error(&error, "save it as UTF-8");
}

TEST(a_bad_value_names_its_setting_and_shows_no_secret)
{
    static const struct {
        enum setting setting;
        const char *value;
    } table[] = {
        {SETTING_KAFKA_BROKERS, "a:1 b:2"},
        {SETTING_KAFKA_BROKERS, "a:99999"},
        {SETTING_KAFKA_CONFIG, "/no/such/file"},
        {SETTING_TOPIC_PREFIX, "a/b"},
        {SETTING_TOPIC_PREFIX, "a\xff"},
        {SETTING_PARTITIONS, "0"},
        {SETTING_RETRY_DELAYS, "10"},
        {SETTING_DATABASE_URL, "postgresql://u:sesame@[/db"},
        {SETTING_SECRET_KEY, "sesame"},
        {SETTING_LISTEN, "8080"},
        {SETTING_ALLOW_NETWORKS, "10/8"},
        {SETTING_CA_FILE, "/no/such/file"},
        {SETTING_PROXY, "socks5://u:sesame@proxy"},
        {SETTING_DNS_SERVERS, "ns.example"},
        {SETTING_DNS_SERVERS, ":53"},
        {SETTING_DEFAULT_ACCOUNT, "a\tb"},
        {SETTING_RETENTION, "1y"},
        {SETTING_LOG_LEVEL, "loud"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        GError *error = NULL;
        if (load(table[i].setting, table[i].value, &error))
            fail_msg("%s was accepted", table[i].value);
        assert_null(strstr(error->message, "sesame"));
        expect_error(&error, setting_flag(table[i].setting));
    }
}

TEST(kafka_properties_are_read_as_people_save_them)
{
    const char *path = file_with("\xef\xbb\xbf# note\r\n\r\nclient.id = a=b \r\nlinger.ms=5");
    struct settings *settings = load(SETTING_KAFKA_CONFIG, path, NULL);
    assert_int_equal(settings->kafka_config->len, 4);
    assert_string_equal(settings->kafka_config->pdata[0], "client.id");
    assert_string_equal(settings->kafka_config->pdata[1], "a=b");
    settings_free(settings);

    GError *error = NULL;
    assert_null(load(SETTING_KAFKA_CONFIG, file_with("\nlinger.ms=sesame"), &error));
    assert_null(strstr(error->message, "sesame"));
    expect_error(&error, "line 2: librdkafka refuses the value of \"linger.ms\"");
}

static int clear_environment(void **state G_GNUC_UNUSED)
{
    return clearenv();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_those_of_the_manual),
        cmocka_unit_test(a_secret_comes_from_a_flag_a_variable_or_a_file),
        cmocka_unit_test(a_bad_value_names_its_setting_and_shows_no_secret),
        cmocka_unit_test(kafka_properties_are_read_as_people_save_them),
    };
    return cmocka_run_group_tests(tests, clear_environment, NULL);
}
