/* SQL for whether a webhook has had an event. Emitters often use an order's id for each of its
 * events, so the type counts too, and so does a CloudEvent's source where both have one.
 *
 * `d` is a row with an event_id, an event_type and a body_id, and $1 is the webhook. */
#pragma once

/* OFFSET 0 keeps the planner off the index of types. Told the webhook plainly, it would take one
 * that is newer than its statistics for empty, and read all of its rows for each event. */
#define WITH_SAME_ID(webhook, condition) \
    " (SELECT * FROM hookfleet.deliveries WHERE event_id = d.event_id" \
    "  AND webhook_id BETWEEN (SELECT " webhook "::uuid) AND (SELECT " webhook "::uuid)" \
    "  AND " condition " OFFSET 0) other"

/* The deliveries of d's event that meet a condition, as `other`. */
#define SAME_EVENT(condition) SAME_EVENT_AT("$1", condition)
#define SAME_EVENT_AT(webhook, condition) \
    WITH_SAME_ID(webhook, condition) \
    " WHERE other.event_type = d.event_type" \
    " AND (other.body_id = d.body_id OR (hookfleet.event_source(other.body_id)" \
    "  <> hookfleet.event_source(d.body_id)) IS NOT TRUE)"

/* A delivery settles its event if its status is one of $2, or if the API made it at $3 or later.
 * With a NULL $2, none does, and none is looked for. */
#define SETTLES \
    "$2::text[] IS NOT NULL AND (status::text = ANY($2) OR body_id = id AND id >= $3::uuid)"

/* Follows `WITH found AS (...)`, and gives its rows again as `candidates`. Each asks for the
 * deliveries with its id, which would take quadratic time if many had one id. So those of a common
 * id are read once, and one that settles is kept for each type. */
#define AS_CANDIDATES \
    ", candidates AS MATERIALIZED (" \
    " SELECT *, count(*) OVER (PARTITION BY event_id) > 8 AS is_common FROM found)," \
    " settled AS MATERIALIZED (" \
    " SELECT event_id, event_type, hookfleet.event_source(body_id) AS source FROM (" \
    "  SELECT DISTINCT ON (other.event_id, event_type) other.*" \
    "  FROM (SELECT DISTINCT event_id FROM candidates WHERE is_common) d," \
    "  LATERAL" WITH_SAME_ID("$1", SETTLES) ") one_each) "

/* Holds for a candidate `d` whose event has been settled. */
#define IS_SETTLED \
    " coalesce(CASE WHEN d.is_common THEN (" \
    "  SELECT CASE WHEN count(*) = 0 THEN false WHEN min(source) IS NULL THEN true" \
    "   WHEN min(source) = hookfleet.event_source(d.body_id) THEN true END" \
    "  FROM settled WHERE event_id = d.event_id AND event_type = d.event_type) END," \
    " EXISTS (SELECT FROM" SAME_EVENT(SETTLES) " OFFSET 0))"
