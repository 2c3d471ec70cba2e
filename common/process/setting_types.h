/* The kinds of value that a setting can have: how each is checked, stored and freed. */
#pragma once

#include "common/base/error.h"

struct setting_type {
    const char *placeholder; /* stands for the value in --help */
    bool (*parse)(const char *text, void *field, GError **error);
    GDestroyNotify free; /* for a field that is a pointer; else NULL */
};

extern const struct setting_type setting_text, setting_name, setting_count, setting_switch,
    setting_dead_or_skip, setting_duration, setting_file, setting_file_text, setting_address,
    setting_brokers, setting_properties, setting_prefix, setting_delays, setting_database,
    setting_keys, setting_networks, setting_roots, setting_proxy, setting_servers, setting_level;
