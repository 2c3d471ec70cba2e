/* Sends a webhook the logged events that it has not had. Like the routes in sending.c, it holds the
 * webhook's row, so that requests which race see each other's deliveries. */
#include "api/routes/routes.h"

#include "api/rules/sweep.h"
#include "api/rules/type_patterns.h"
#include "api/store/event_log.h"
#include "api/store/queue.h"
#include "common/rules/event_view.h"
#include "common/rules/subscription.h"

#define REPLAY_BATCH 100

struct replay {
    struct call *call;
    const struct webhook_state *state;
    const struct webhook *webhook;
    const struct pointer_set *pointers; /* the webhook's */
    struct queue *queue;
    GHashTable *queued; /* of history_event_key() */
    int without_body;
};

static bool passes_filter(const struct replay *replay, const struct new_delivery *event)
{
    g_auto(event_view_t) view = event_view_of(event->event_id, event->event_type, event->body,
                                              event->attributes, replay->pointers);
    return webhook_lets_through(replay->webhook, &view);
}

static bool replay_event(struct replay *replay, const PGresult *events, const PGresult *bodies,
                         int row, GError **error)
{
    struct uuid id = db_get_uuid(events, row, EVENT_LOG_ID);
    g_autoptr(GBytes) body = db_get_bytes(bodies, row, BODY_BYTES);
    struct new_delivery delivery = {.event_id = db_get_text(events, row, EVENT_ID),
                                    .event_type = db_get_text(events, row, EVENT_TYPE),
                                    .content_type = db_get_text(bodies, row, BODY_CONTENT_TYPE),
                                    .body = span_of_bytes(body),
                                    .attributes = db_get_text(bodies, row, BODY_ATTRIBUTES),
                                    .shaper = replay->webhook};
    if (!webhook_subscribes(replay->webhook, delivery.event_type, uuid_instant(&id)))
        return true;
    replay->without_body += !delivery.content_type;
    if (!delivery.content_type || !passes_filter(replay, &delivery) ||
        !g_hash_table_add(replay->queued, history_event_key(events, bodies, row)))
        return true;
    delivery.id = queue_next_id(replay->queue);
    return queue_choose_line(replay->call, replay->webhook, &id, &delivery, error) &&
           queue_add(replay->queue, &delivery, error);
}

static bool replay_batch(struct replay *replay, const struct sweep *sweep, unsigned settling,
                         GError **error)
{
    struct call *call = replay->call;
    /* Only to spare reading the bodies of other types. */
    g_autofree char *subscribed =
        replay->webhook->events ? type_patterns_new(replay->webhook->events) : NULL;
    struct event_search search = {call->caller.account, sweep->types, sweep->after,
                                  sweep->before,        REPLAY_BATCH, false};
    struct unsent unsent = {replay->state->id, subscribed, settling, sweep->began};
    g_auto(found_t) found = {0};
    if (!event_log_find_unsent(call->db, &search, &unsent, &found, error))
        return false;
    g_autoptr(PGresult) bodies = history_read_bodies(call, &found, error);
    if (!bodies || !queue_open(replay->queue, call, replay->state, error))
        return false;
    for (int row = 0; row < found.count; row++) {
        if (!replay_event(replay, found.rows, bodies, row, error))
            return false;
    }
    sweep_show(call->answer, sweep, found.next, g_hash_table_size(replay->queued),
               replay->without_body);
    return queue_flush(replay->queue, error);
}

bool replay_events(struct call *call, GError **error)
{
    static const char *const members[] = {"since",  "until", "events", "includeDelivered",
                                          "cursor", NULL};
    struct webhook_state state;
    g_auto(sweep_t) sweep = {0};
    bool include_delivered = false;
    if (!webhook_find_state(call, LOCKED, &state, error) ||
        !input_allow(call->body, members, error) ||
        !sweep_read(call->body, clock_now(), &sweep, error) ||
        !input_bool(call->body, "includeDelivered", &include_delivered, error) ||
        !queue_check_enabled(&state, error))
        return false;
    g_autoptr(webhook_t) webhook = webhook_load(call, UNLOCKED, error);
    g_autoptr(GHashTable) queued = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(pointer_set_t) pointers = webhook ? webhook_pointers(webhook) : NULL;
    g_auto(queue_t) queue = {0};
    struct replay replay = {.call = call,
                            .queue = &queue,
                            .state = &state,
                            .webhook = webhook,
                            .pointers = pointers,
                            .queued = queued};
    return webhook && replay_batch(&replay, &sweep,
                                   IS_PENDING | (include_delivered ? 0 : IS_DELIVERED), error);
}
