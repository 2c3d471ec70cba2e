#include "common/process/setting_types.h"

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/crypto/trust.h"
#include "common/crypto/vault.h"
#include "common/rules/address.h"
#include "common/rules/retry.h"

#include <curl/curl.h>
#include <libpq-fe.h>
#include <librdkafka/rdkafka.h>
#include <unistd.h>

static bool parse_text(const char *text, void *field, GError **error G_GNUC_UNUSED)
{
    *(char **)field = g_strdup(text);
    return true;
}

static bool parse_name(const char *text, void *field, GError **error)
{
    return name_check("the value", span_of_text(text), error) && parse_text(text, field, error);
}

static bool parse_count(const char *text, void *field, GError **error)
{
    gint64 count = 0;
    if (!g_ascii_string_to_signed(text, 10, 1, 1000000, &count, NULL))
        return error_set(error, ERROR_INVALID, "\"%s\" is not a whole number from 1 to 1000000",
                         text);
    *(int *)field = (int)count;
    return true;
}

static bool parse_switch(const char *text, void *field, GError **error)
{
    *(bool *)field = g_ascii_strcasecmp(text, "true") == 0;
    return *(bool *)field || g_ascii_strcasecmp(text, "false") == 0 ||
           error_set(error, ERROR_INVALID, "\"%s\" is not true or false", text);
}

static bool parse_dead_or_skip(const char *text, void *field, GError **error)
{
    *(bool *)field = g_ascii_strcasecmp(text, "skip") == 0;
    return *(bool *)field || g_ascii_strcasecmp(text, "dead") == 0 ||
           error_set(error, ERROR_INVALID, "\"%s\" is not dead or skip", text);
}

static bool parse_duration(const char *text, void *field, GError **error)
{
    return duration_parse(text, field, error);
}

static bool check_readable(const char *path, GError **error)
{
    return access(path, R_OK) == 0 ||
           error_set(error, ERROR_INVALID, "cannot read %s: %s", path, g_strerror(errno));
}

static bool parse_file(const char *text, void *field, GError **error)
{
    return check_readable(text, error) && parse_text(text, field, error);
}

static bool parse_file_text(const char *text, void *field, GError **error)
{
    *(char **)field = text_read_file(text, error);
    return *(char **)field != NULL;
}

static bool parse_address(const char *text, void *field, GError **error)
{
    struct sockaddr_storage address;
    return listen_address_parse(text, &address, error) && parse_text(text, field, error);
}

static bool is_broker(const char *text)
{
    if (!g_regex_match_simple("^(\\w+://)?([\\w.-]+|\\[[\\w:.%]+\\])(:\\d+)?$", text, G_REGEX_RAW,
                              0))
        return false;
    const char *port = strrchr(text, ':');
    return !port || strpbrk(port, "/]") ||
           g_ascii_string_to_unsigned(port + 1, 10, 1, G_MAXUINT16, NULL, NULL);
}

static bool parse_brokers(const char *text, void *field, GError **error)
{
    g_auto(GStrv) brokers = g_strsplit(text, ",", -1);
    for (char **broker = brokers; *broker; broker++) {
        if (!is_broker(g_strstrip(*broker)))
            return error_set(error, ERROR_INVALID, "\"%s\" is not HOST:PORT", *broker);
    }
    *(char **)field = g_strjoinv(",", brokers);
    return true;
}

/* librdkafka's own message can quote the value, which may be a password, so it is not passed on. */
static bool add_property(char *line, rd_kafka_conf_t *trial, GPtrArray *properties, GError **error)
{
    char *equals = strchr(line, '=');
    if (!equals)
        return error_set(error, ERROR_INVALID, "expected name=value");
    *equals = '\0';
    const char *name = g_strstrip(line);
    const char *value = g_strstrip(equals + 1);

    char unused[8];
    rd_kafka_conf_res_t result = rd_kafka_conf_set(trial, name, value, unused, sizeof unused);
    if (result == RD_KAFKA_CONF_UNKNOWN)
        return error_set(error, ERROR_INVALID, "librdkafka has no property \"%s\"", name);
    if (result != RD_KAFKA_CONF_OK)
        return error_set(error, ERROR_INVALID, "librdkafka refuses the value of \"%s\"", name);
    g_ptr_array_add(properties, g_strdup(name));
    g_ptr_array_add(properties, g_strdup(value));
    return true;
}

static bool parse_properties(const char *text, void *field, GError **error)
{
    g_autofree char *content = text_read_file(text, error);
    if (!content)
        return false;
    GPtrArray *properties = *(GPtrArray **)field = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) lines = g_strsplit(content, "\n", -1);
    rd_kafka_conf_t *trial = rd_kafka_conf_new();
    bool ok = true;
    for (int i = 0; ok && lines[i]; i++) {
        char *line = g_strstrip(lines[i]);
        ok = *line == '\0' || *line == '#' || add_property(line, trial, properties, error);
        if (!ok)
            g_prefix_error(error, "%s, line %d: ", text, i + 1);
    }
    rd_kafka_conf_destroy(trial);
    return ok;
}

static bool parse_prefix(const char *text, void *field, GError **error)
{
    if (!g_regex_match_simple("^[A-Za-z0-9._-]{1,200}$", text, G_REGEX_RAW, 0))
        return error_set(error, ERROR_INVALID,
                         "use at most 200 letters, digits, dots, hyphens and underscores");
    return parse_text(text, field, error);
}

static bool parse_delays(const char *text, void *field, GError **error)
{
    return (*(struct retry_schedule **)field = retry_schedule_parse(text, error)) != NULL;
}

/* libpq's own message can quote the password, so it is not passed on. */
static bool parse_database(const char *text, void *field, GError **error)
{
    PQconninfoOption *options = PQconninfoParse(text, NULL);
    if (!options)
        return error_set(error, ERROR_INVALID,
                         "not a libpq connection string, such as postgresql://user@host/database");
    PQconninfoFree(options);
    return parse_text(text, field, error);
}

static bool parse_keys(const char *text, void *field, GError **error)
{
    return (*(struct vault **)field = vault_parse(text, error)) != NULL;
}

static bool parse_roots(const char *text, void *field, GError **error)
{
    return check_readable(text, error) && (*(X509_STORE **)field = trust_load(text, error)) != NULL;
}

static bool parse_networks(const char *text, void *field, GError **error)
{
    return (*(struct networks **)field = networks_parse(text, error)) != NULL;
}

static bool parse_proxy(const char *text, void *field, GError **error)
{
    CURLU *url = curl_url();
    bool ok = (g_str_has_prefix(text, "http://") || g_str_has_prefix(text, "https://")) &&
              curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;
    curl_url_cleanup(url);
    if (!ok)
        return error_set(error, ERROR_INVALID, "not a URL such as http://proxy:3128");
    return parse_text(text, field, error);
}

static bool parse_servers(const char *text, void *field, GError **error)
{
    g_auto(GStrv) servers = g_strsplit(text, ",", -1);
    for (char **server = servers; *server; server++) {
        struct sockaddr_storage address;
        if (!g_hostname_is_ip_address(g_strstrip(*server)) &&
            !(strspn(*server, G_CSET_DIGITS "[") && listen_address_parse(*server, &address, NULL)))
            return error_set(error, ERROR_INVALID, "\"%s\" is not IP or IP:PORT", *server);
    }
    *(char **)field = g_strjoinv(",", servers);
    return true;
}

static bool parse_level(const char *text, void *field, GError **error)
{
    static const char *const levels[] = {"debug", "info", "warn", "error"};
    for (int level = 0; level < (int)G_N_ELEMENTS(levels); level++) {
        if (g_ascii_strcasecmp(text, levels[level]) == 0) {
            *(int *)field = level;
            return true;
        }
    }
    return error_set(error, ERROR_INVALID, "\"%s\" is not debug, info, warn or error", text);
}

const struct setting_type setting_text = {"TEXT", parse_text, g_free};
const struct setting_type setting_name = {"NAME", parse_name, g_free};
const struct setting_type setting_count = {"N", parse_count, NULL};
const struct setting_type setting_switch = {"true|false", parse_switch, NULL};
const struct setting_type setting_dead_or_skip = {"dead|skip", parse_dead_or_skip, NULL};
const struct setting_type setting_duration = {"DURATION", parse_duration, NULL};
const struct setting_type setting_file = {"FILE", parse_file, g_free};
const struct setting_type setting_file_text = {"FILE", parse_file_text, g_free};
const struct setting_type setting_address = {"HOST:PORT", parse_address, g_free};
const struct setting_type setting_brokers = {"HOST:PORT,...", parse_brokers, g_free};
const struct setting_type setting_properties = {"FILE", parse_properties,
                                                (GDestroyNotify)g_ptr_array_unref};
const struct setting_type setting_prefix = {"NAME", parse_prefix, g_free};
const struct setting_type setting_delays = {"DURATION,...", parse_delays, g_free};
const struct setting_type setting_database = {"URL", parse_database, g_free};
const struct setting_type setting_keys = {"KEY,...", parse_keys, (GDestroyNotify)vault_free};
const struct setting_type setting_networks = {"CIDR,...", parse_networks,
                                              (GDestroyNotify)networks_free};
const struct setting_type setting_roots = {"FILE", parse_roots, (GDestroyNotify)X509_STORE_free};
const struct setting_type setting_proxy = {"URL", parse_proxy, g_free};
const struct setting_type setting_servers = {"IP[:PORT],...", parse_servers, g_free};
const struct setting_type setting_level = {"LEVEL", parse_level, NULL};
