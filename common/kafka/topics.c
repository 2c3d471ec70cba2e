#include "common/kafka/topics.h"

#include "common/rules/retry.h"

char *topic_name(const struct settings *settings, const char *name)
{
    return g_strconcat(settings->topic_prefix, ".", name, NULL);
}

char *topic_of_hop(const struct settings *settings, size_t hop)
{
    return g_strconcat(settings->topic_prefix, ".retry.", settings->retry_delays->hops[hop].name,
                       NULL);
}

GStrv topics_needed(const struct settings *settings)
{
    GPtrArray *topics = g_ptr_array_new();
    g_ptr_array_add(topics, topic_name(settings, TOPIC_EVENTS));
    g_ptr_array_add(topics, topic_name(settings, TOPIC_DELIVERIES));
    for (size_t hop = 0; hop < settings->retry_delays->hop_count; hop++)
        g_ptr_array_add(topics, topic_of_hop(settings, hop));
    g_ptr_array_add(topics, topic_name(settings, TOPIC_RESULTS));
    g_ptr_array_add(topics, topic_name(settings, TOPIC_PARKED));
    g_ptr_array_add(topics, topic_name(settings, TOPIC_DEAD));
    g_ptr_array_add(topics, topic_name(settings, TOPIC_POSITIONS));
    g_ptr_array_add(topics, NULL);
    return (GStrv)g_ptr_array_free(topics, FALSE);
}

char *topics_retry_pattern(const struct settings *settings)
{
    g_autofree char *prefix = g_regex_escape_string(settings->topic_prefix, -1);
    return g_strdup_printf("^%s\\.retry\\.[0-9]+(ms|s|m|h)$", prefix);
}

int64_t topic_retry_delay(const struct settings *settings, const char *topic)
{
    g_autofree char *start = topic_name(settings, "retry.");
    int64_t delay = 0;
    if (!g_str_has_prefix(topic, start) || !duration_parse(topic + strlen(start), &delay, NULL))
        return 0;
    return delay;
}
