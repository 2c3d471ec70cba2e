/* The bridge's file, written with ' for ". */
#pragma once

#include "bridge/config/config.h"
#include "common/rules/retry.h"

#define SOURCE(keys) "{'sources':{'s':{" keys "}}}"

static inline const struct settings *fleet_settings(void)
{
    static struct settings settings = {.topic_prefix = "fleet", .kafka_brokers = "fleet:1"};
    if (!settings.retry_delays)
        settings.retry_delays = retry_schedule_parse("10s", NULL);
    return &settings;
}

static inline struct bridge_config *parse(const char *text, GError **error)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return bridge_config_parse(json, fleet_settings(), error);
}
