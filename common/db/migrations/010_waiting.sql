-- What each pending delivery waits for, and requests to make retries early (docs/backlog.md).

-- `waiting_for` is NULL if it is on its way. History keeps a retry's due time after the retry has
-- been parked or made early, so `next_attempt_at` is given only while it still holds.
CREATE VIEW hookfleet.waiting_list AS
SELECT d.id, w.account_id, d.webhook_id, d.event_id, d.event_type, d.attempt_count,
       hookfleet.id_time(d.id) AS created_at,
       CASE WHEN parked.since IS NOT NULL THEN parked.waiting_for::text
            WHEN retry.due_at > now() THEN 'retry'
            WHEN w.paused THEN 'pause' END AS waiting_for,
       parked.waiting_detail,
       parked.since AS parked_at,
       CASE WHEN parked.since IS NULL AND (retry.due_at > now() OR NOT w.paused)
            THEN retry.due_at END AS next_attempt_at
FROM hookfleet.deliveries d
JOIN hookfleet.webhooks w ON w.id = d.webhook_id
LEFT JOIN LATERAL (
    SELECT waiting_since AS since, waiting_for, waiting_detail
    FROM hookfleet.backlog JOIN hookfleet.backlog_list USING (webhook_id)
    WHERE delivery_id = d.id LIMIT 1) parked ON true
LEFT JOIN LATERAL (
    SELECT d.next_attempt_at AS due_at WHERE NOT EXISTS (
        SELECT FROM hookfleet.retry_claims
        WHERE (delivery_id, attempts) = (d.id, d.attempt_count) OFFSET 0) OFFSET 0) retry ON true
WHERE d.status = 'PENDING';

-- Webhooks with more retries than one request could claim. Every `api` works through them.
CREATE TABLE hookfleet.retry_requests (
    webhook_id uuid PRIMARY KEY,
    after_id uuid NOT NULL, -- the deliveries that are left lie between these two
    before_id uuid NOT NULL,
    served_at timestamptz NOT NULL DEFAULT now()
);
