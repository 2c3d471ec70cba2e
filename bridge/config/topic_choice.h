/* Which topics a source's `topics` stand for. No I/O. */
#pragma once

#include "common/process/settings.h"

bool topic_is_glob(const char *entry);

/* Whether no source may read it: Kafka's own topics, and the fleet's, from which events would go
 * round for ever. */
bool topic_is_barred(const struct settings *settings, const char *topic);

/* Whether one entry of `topics` stands for the topic. */
bool topic_is_chosen(const struct settings *settings, const char *entry, const char *topic);

/* The same for librdkafka: a subscription, and its `topic.blacklist`. The caller frees each. */
char *topic_choice_subscription(const char *const *entries);
char *topic_choice_barred_pattern(const struct settings *settings);
