#include "bridge/config/topic_choice.h"

#include "common/kafka/topics.h"
#include "common/rules/event.h"

bool topic_is_glob(const char *entry)
{
    return strchr(entry, '*') != NULL;
}

static void append_as_pattern(GString *pattern, const char *entry)
{
    for (; *entry; entry++) {
        if (*entry == '*' || *entry == '.')
            g_string_append_c(pattern, *entry == '*' ? '.' : '\\');
        g_string_append_c(pattern, *entry);
    }
}

static char *pattern_of(const char *const *entries)
{
    GString *pattern = g_string_new("^(");
    for (; *entries; entries++) {
        append_as_pattern(pattern, *entries);
        g_string_append(pattern, entries[1] ? "|" : ")$");
    }
    return g_string_free(pattern, FALSE);
}

static GStrv barred_entries(const struct settings *settings)
{
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    g_auto(GStrv) ours = topics_needed(settings);
    g_autofree char *retries = topic_name(settings, "retry.*");
    g_strv_builder_addv(entries, (const char **)ours);
    g_strv_builder_add_many(entries, retries, "__*", NULL);
    return g_strv_builder_end(entries);
}

bool topic_is_barred(const struct settings *settings, const char *topic)
{
    g_auto(GStrv) entries = barred_entries(settings);
    for (char **entry = entries; *entry; entry++) {
        if (event_type_matches(*entry, topic))
            return true;
    }
    return false;
}

bool topic_is_chosen(const struct settings *settings, const char *entry, const char *topic)
{
    return event_type_matches(entry, topic) && !topic_is_barred(settings, topic);
}

char *topic_choice_subscription(const char *const *entries)
{
    return entries[1] || topic_is_glob(entries[0]) ? pattern_of(entries) : g_strdup(entries[0]);
}

char *topic_choice_barred_pattern(const struct settings *settings)
{
    g_auto(GStrv) entries = barred_entries(settings);
    return pattern_of((const char *const *)entries);
}
