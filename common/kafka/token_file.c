#include "common/kafka/token_file.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/text.h"

/* Only the broker need know when the token really ends. librdkafka asks for the next after four
 * fifths of this. */
#define LIFETIME_MS (5 * SECOND_MS)

/* librdkafka's own message can quote the token, so it is not passed on. */
static bool give_token(rd_kafka_t *client, const char *path, GError **error)
{
    g_autofree char *token = text_read_file(path, error);
    char unused[8];
    return token && ((*g_strstrip(token) && !rd_kafka_oauthbearer_set_token(
                                                client, token, clock_now() + LIFETIME_MS,
                                                "hookfleet", NULL, 0, unused, sizeof unused)) ||
                     error_set(error, ERROR_INVALID, "%s does not hold a bearer token", path));
}

static void refresh(rd_kafka_t *client, const char *path, void *unused G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    if (give_token(client, path, &error))
        return;
    log_warn_sparingly("HOOKFLEET_KAFKA_TOKEN_FILE: %s", error->message);
    rd_kafka_oauthbearer_set_token_failure(client, error->message);
}

void token_file_configure(rd_kafka_conf_t *conf)
{
    rd_kafka_conf_set_oauthbearer_token_refresh_cb(conf, refresh);
    rd_kafka_conf_enable_sasl_queue(conf, 1);
}

void token_file_start(rd_kafka_t *client)
{
    rd_kafka_queue_t *queue = rd_kafka_queue_get_sasl(client);
    if (!queue)
        return;
    rd_kafka_queue_destroy(queue);
    rd_kafka_error_destroy(rd_kafka_sasl_background_callbacks_enable(client));
}
