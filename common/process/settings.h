/* Settings. Each is a flag, an environment variable and, for a secret, a NAME_FILE variable; one
 * table in settings.c drives parsing and --help. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>
#include <stdio.h>

enum setting {
    SETTING_KAFKA_BROKERS,
    SETTING_KAFKA_CONFIG,
    SETTING_KAFKA_TOKEN_FILE,
    SETTING_TOPIC_PREFIX,
    SETTING_PARTITIONS,
    SETTING_REPLICATION_FACTOR,
    SETTING_FLUSH_ONE_REPLICA,
    SETTING_RETRY_DELAYS,
    SETTING_DATABASE_URL,
    SETTING_SECRET_KEY,
    SETTING_ADMIN_TOKEN,
    SETTING_ADMIN_TOKEN_PREVIOUS,
    SETTING_LISTEN,
    SETTING_PUBLIC_LISTEN,
    SETTING_OPS_LISTEN,
    SETTING_ALLOW_NETWORKS,
    SETTING_CA_FILE,
    SETTING_PROXY,
    SETTING_PROXY_RESOLVES,
    SETTING_DNS_SERVERS,
    SETTING_MAX_SOCKETS,
    SETTING_SEND_TRACEPARENT,
    SETTING_DEFAULT_ACCOUNT,
    SETTING_UNKNOWN_ACCOUNTS,
    SETTING_WEBHOOK_DEFAULTS,
    SETTING_CONSOLE_CONFIG,
    SETTING_RETENTION,
    SETTING_PAYLOAD_RETENTION,
    SETTING_BRIDGE_CONFIG,
    SETTING_NOTICE_ACCOUNT,
    SETTING_DISABLE_AFTER,
    SETTING_INBOX_CONFIG,
    SETTING_API_URL,
    SETTING_API_KEY,
    SETTING_ACCOUNT,
    SETTING_LOG_LEVEL,
    SETTING_COUNT,
};

/* A set of settings, such as `USES(LISTEN) | USES_KAFKA`. */
typedef uint64_t setting_set;
#define USES(name) (UINT64_C(1) << SETTING_##name)
#define USES_KAFKA \
    (USES(KAFKA_BROKERS) | USES(KAFKA_CONFIG) | USES(KAFKA_TOKEN_FILE) | USES(TOPIC_PREFIX) | \
     USES(RETRY_DELAYS))

/* Read-only once loaded, so threads share it freely. What is not set, or not used by the running
 * command, is NULL or 0. */
struct settings {
    char *kafka_brokers;
    GPtrArray *kafka_config; /* names and values, alternating */
    char *kafka_token_file;
    char *topic_prefix;
    int partitions;
    int replication_factor;
    bool flush_one_replica;
    struct retry_schedule *retry_delays;
    char *database_url;
    struct vault *vault;
    char *admin_token;
    char *admin_token_previous;
    char *listen;
    char *public_listen;
    char *ops_listen;
    struct networks *allow_networks;
    struct x509_store_st *roots; /* CA_FILE's and the system's: see crypto/trust.h */
    char *proxy;
    bool proxy_resolves;
    char *dns_servers;
    int max_sockets;
    bool sends_traceparent;
    char *default_account;
    bool skips_unknown_accounts;
    char *webhook_defaults; /* the file's text */
    char *console_config;   /* the file's text */
    int64_t retention;
    int64_t payload_retention;
    char *bridge_config;
    char *notice_account;  /* or NULL */
    int64_t disable_after; /* 0 means never */
    char *inbox_config;
    char *api_url;
    char *api_key;
    char *account;
    int log_level;
};

/* The flag's name without its dashes, such as "kafka-brokers". */
const char *setting_flag(enum setting setting);

/* Loads the settings in `used`, and insists on none in `optional`. `flags` holds each one's flag
 * value or NULL, and outranks the environment. An error names the setting. */
struct settings *settings_load(setting_set used, setting_set optional,
                               const char *const flags[SETTING_COUNT], GError **error);
void settings_free(struct settings *settings);

void settings_print_help(setting_set used, setting_set optional, FILE *out);
