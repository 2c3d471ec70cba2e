#include "common/process/settings.h"

#include "common/base/text.h"
#include "common/process/setting_types.h"

enum {
    REQUIRED = 1,
    SECRET = 2
};

struct definition {
    const char *flag;
    const struct setting_type *type;
    size_t offset;
    int traits;
    const char *fallback;
    const char *help;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct definition definitions[SETTING_COUNT] = {
    [SETTING_KAFKA_BROKERS] = {"kafka-brokers", &setting_brokers, FIELD(kafka_brokers), REQUIRED,
                               NULL, "Kafka's bootstrap list"},
    [SETTING_KAFKA_CONFIG] = {"kafka-config", &setting_properties, FIELD(kafka_config), 0, NULL,
                              "file of librdkafka properties: TLS, SASL, tuning"},
    [SETTING_KAFKA_TOKEN_FILE] = {"kafka-token-file", &setting_file, FIELD(kafka_token_file), 0,
                                  NULL, "a SASL/OAUTHBEARER token that something else keeps fresh"},
    [SETTING_TOPIC_PREFIX] = {"topic-prefix", &setting_prefix, FIELD(topic_prefix), 0, "hookfleet",
                              "prefix of the topics and consumer groups"},
    [SETTING_PARTITIONS] = {"partitions", &setting_count, FIELD(partitions), 0, "12",
                            "partitions of each topic that migrate creates"},
    [SETTING_REPLICATION_FACTOR] = {"replication-factor", &setting_count, FIELD(replication_factor),
                                    0, NULL, "their replicas; if unset, 3 or one for each broker"},
    [SETTING_FLUSH_ONE_REPLICA] = {"flush-one-replica", &setting_switch, FIELD(flush_one_replica),
                                   0, "true",
                                   "have a topic with one replica acknowledge from disk"},
    [SETTING_RETRY_DELAYS] = {"retry-delays", &setting_delays, FIELD(retry_delays), 0,
                              "10s,1m,10m,1h,6h", "the retry topics, and the standard schedule"},
    [SETTING_DATABASE_URL] = {"database-url", &setting_database, FIELD(database_url),
                              REQUIRED | SECRET, NULL, "libpq connection string"},
    [SETTING_SECRET_KEY] =
        {"secret-key", &setting_keys, FIELD(vault), REQUIRED | SECRET, NULL,
         "base64 of 32 bytes that encrypt secrets; a list rotates, newest first"},
    [SETTING_ADMIN_TOKEN] = {"admin-token", &setting_text, FIELD(admin_token), REQUIRED | SECRET,
                             NULL, "the operator's bearer token"},
    [SETTING_ADMIN_TOKEN_PREVIOUS] = {"admin-token-previous", &setting_text,
                                      FIELD(admin_token_previous), SECRET, NULL,
                                      "also accepted, during a rotation"},
    [SETTING_LISTEN] = {"listen", &setting_address, FIELD(listen), 0, "127.0.0.1:8080",
                        "where to take requests"},
    [SETTING_PUBLIC_LISTEN] = {"public-listen", &setting_address, FIELD(public_listen), 0, NULL,
                               "a second address, for customers: no operator's token works there"},
    [SETTING_OPS_LISTEN] = {"ops-listen", &setting_address, FIELD(ops_listen), 0, "127.0.0.1:9464",
                            "where to serve /metrics, /healthz and /readyz"},
    [SETTING_ALLOW_NETWORKS] = {"allow-networks", &setting_networks, FIELD(allow_networks), 0, NULL,
                                "networks exempt from the ban on non-public addresses"},
    [SETTING_CA_FILE] = {"ca-file", &setting_roots, FIELD(roots), 0, NULL,
                         "PEM certificates to trust beside the system's"},
    [SETTING_PROXY] = {"proxy", &setting_proxy, FIELD(proxy), SECRET, NULL,
                       "HTTP proxy that deliveries are tunnelled through"},
    [SETTING_PROXY_RESOLVES] =
        {"proxy-resolves", &setting_switch, FIELD(proxy_resolves), 0, "false",
         "give the proxy host names; it must then keep them from private addresses"},
    [SETTING_DNS_SERVERS] = {"dns-servers", &setting_servers, FIELD(dns_servers), 0, NULL,
                             "name servers for endpoints, in place of the system's"},
    [SETTING_MAX_SOCKETS] = {"max-sockets", &setting_count, FIELD(max_sockets), 0, "4096",
                             "requests that one dispatcher has in flight at most"},
    [SETTING_SEND_TRACEPARENT] = {"send-traceparent", &setting_switch, FIELD(sends_traceparent), 0,
                                  "false",
                                  "give endpoints the traceparent and tracestate of their events"},
    [SETTING_DEFAULT_ACCOUNT] = {"default-account", &setting_name, FIELD(default_account), 0, NULL,
                                 "account of events that name none; if unset, they are refused"},
    [SETTING_UNKNOWN_ACCOUNTS] =
        {"unknown-accounts", &setting_dead_or_skip, FIELD(skips_unknown_accounts), 0, "dead",
         "send events of unknown accounts to the dead topic, or count and skip them"},
    [SETTING_WEBHOOK_DEFAULTS] =
        {"webhook-defaults", &setting_file_text, FIELD(webhook_defaults), 0, NULL,
         "JSON file of the fields that a new webhook gets when it does not name them"},
    [SETTING_CONSOLE_CONFIG] =
        {"console-config", &setting_file_text, FIELD(console_config), 0, NULL,
         "JSON file of the console's name, logo, color, returnUrl and frameAncestors"},
    [SETTING_RETENTION] = {"retention", &setting_duration, FIELD(retention), 0, "30d",
                           "how long history is kept"},
    [SETTING_PAYLOAD_RETENTION] = {"payload-retention", &setting_duration, FIELD(payload_retention),
                                   0, NULL, "how long bodies are kept, if not as long as history"},
    [SETTING_BRIDGE_CONFIG] = {"bridge-config", &setting_file, FIELD(bridge_config), REQUIRED, NULL,
                               "JSON file of the bridge's sources"},
    [SETTING_NOTICE_ACCOUNT] = {"notice-account", &setting_name, FIELD(notice_account), 0, NULL,
                                "account that gets events about failing webhooks"},
    [SETTING_DISABLE_AFTER] = {"disable-after", &setting_duration, FIELD(disable_after), 0, NULL,
                               "disable a webhook that has failed this long; if unset, never"},
    [SETTING_INBOX_CONFIG] = {"inbox-config", &setting_file, FIELD(inbox_config), REQUIRED, NULL,
                              "JSON file of the inbox's sources"},
    [SETTING_API_URL] = {"api-url", &setting_text, FIELD(api_url), 0, "http://127.0.0.1:8080",
                         "where the API is"},
    [SETTING_API_KEY] = {"api-key", &setting_text, FIELD(api_key), SECRET, NULL,
                         "an account's key, in place of the admin token and --account"},
    [SETTING_ACCOUNT] = {"account", &setting_name, FIELD(account), 0, NULL,
                         "the account that the admin token acts for"},
    [SETTING_LOG_LEVEL] = {"log-level", &setting_level, FIELD(log_level), 0, "info",
                           "debug, info, warn or error"},
};

const char *setting_flag(enum setting setting)
{
    return definitions[setting].flag;
}

static char *variable_name(const struct definition *definition)
{
    g_autofree char *upper = g_ascii_strup(definition->flag, -1);
    return g_strconcat("HOOKFLEET_", g_strdelimit(upper, "-", '_'), NULL);
}

/* An empty variable counts as unset, since that is how templates leave one out. */
static const char *environment(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

/* The text given for a setting, "" if there is none, or NULL on error. */
static char *given_text(const struct definition *definition, const char *variable, const char *flag,
                        GError **error)
{
    if (flag)
        return g_strdup(flag);
    g_autofree char *file_variable = g_strconcat(variable, "_FILE", NULL);
    const char *path = definition->traits & SECRET ? environment(file_variable) : NULL;
    const char *value = environment(variable);
    if (path && value) {
        error_report(error, ERROR_INVALID, "%s is set too; keep one of them", file_variable);
        return NULL;
    }
    return path ? text_read_file(path, error) : g_strdup(value ? value : "");
}

static bool load_one(struct settings *settings, const struct definition *definition, bool optional,
                     const char *variable, const char *flag, GError **error)
{
    g_autofree char *given = given_text(definition, variable, flag, error);
    if (!given)
        return false;
    const char *text = *g_strstrip(given) ? given : definition->fallback;
    if (text)
        return definition->type->parse(text, (char *)settings + definition->offset, error);
    if (definition->traits & REQUIRED && !optional)
        return error_set(error, ERROR_INVALID, "is required: %s", definition->help);
    return true;
}

static bool check_with_earlier(const struct settings *settings, GError **error)
{
    return !settings->proxy_resolves || settings->proxy ||
           error_set(error, ERROR_INVALID, "needs HOOKFLEET_PROXY (--proxy)");
}

struct settings *settings_load(setting_set used, setting_set optional,
                               const char *const flags[SETTING_COUNT], GError **error)
{
    struct settings *settings = g_new0(struct settings, 1);
    for (int i = 0; i < SETTING_COUNT; i++) {
        g_autofree char *variable = variable_name(&definitions[i]);
        if (used >> i & 1 &&
            !(load_one(settings, &definitions[i], optional >> i & 1, variable, flags[i], error) &&
              check_with_earlier(settings, error))) {
            g_prefix_error(error, "%s (--%s): ", variable, definitions[i].flag);
            settings_free(settings);
            return NULL;
        }
    }
    return settings;
}

void settings_free(struct settings *settings)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        GDestroyNotify destroy = definitions[i].type->free;
        void *value = NULL;
        if (destroy)
            memcpy(&value, (char *)settings + definitions[i].offset, sizeof value);
        if (value)
            destroy(value);
    }
    g_free(settings);
}

void settings_print_help(setting_set used, setting_set optional, FILE *out)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        const struct definition *definition = &definitions[i];
        if (!(used >> i & 1))
            continue;
        g_autofree char *variable = variable_name(definition);
        fprintf(out, "  --%s %s, %s%s\n      %s", definition->flag, definition->type->placeholder,
                variable, definition->traits & SECRET ? "[_FILE]" : "", definition->help);
        if (definition->fallback)
            fprintf(out, " (default: %s)", definition->fallback);
        fputs(definition->traits & REQUIRED && !(optional >> i & 1) ? " (required)\n" : "\n", out);
    }
}
