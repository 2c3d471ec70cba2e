#include "common/kafka/cluster/expiry.h"

#include "common/base/clock.h"
#include "common/kafka/cluster/admin.h"
#include "common/kafka/topics.h"

#define FOR_EVER_MS (36500 * DAY_MS)

/* A broker deletes a segment when its newest record has expired. */
static int64_t life_of(GHashTable *config)
{
    gint64 kept = 0;
    gint64 open = 0;
    bool is_bounded = g_ascii_string_to_signed(g_hash_table_lookup(config, "retention.ms") ?: "",
                                               10, 0, FOR_EVER_MS, &kept, NULL) &&
                      g_ascii_string_to_signed(g_hash_table_lookup(config, "segment.ms") ?: "", 10,
                                               0, FOR_EVER_MS, &open, NULL);
    return is_bounded ? kept + open : -1;
}

static bool ask(rd_kafka_t *client, const struct settings *settings, int64_t *longest,
                GError **error)
{
    g_auto(GStrv) topics = topics_needed(settings);
    g_autofree char *positions = topic_name(settings, TOPIC_POSITIONS);
    *longest = 0;
    for (char **topic = topics; *topic && *longest >= 0; topic++) {
        if (strcmp(*topic, positions) == 0) /* it holds only offsets */
            continue;
        g_autoptr(GHashTable) config = admin_read_config(client, *topic, error);
        if (!config)
            return false;
        int64_t life = life_of(config);
        *longest = life < 0 ? life : MAX(*longest, life);
    }
    return true;
}

bool expiry_of_topics(const struct settings *settings, int64_t *longest, GError **error)
{
    rd_kafka_t *client = admin_open(settings, error);
    if (!client)
        return false;
    bool answered = ask(client, settings, longest, error);
    rd_kafka_destroy(client);
    return answered;
}
