-- The backlog: deliveries that wait for anything but a retry's due time (docs/architecture.md).

-- A row needs nothing from history. It is deleted once what follows from it is in Kafka.
CREATE TABLE hookfleet.backlog (
    webhook_id uuid NOT NULL,
    -- Earlier by any time that it was held back before, so it expires 72 hours from here.
    waiting_since timestamptz(3) NOT NULL DEFAULT now(),
    position bigint GENERATED ALWAYS AS IDENTITY (CACHE 100),
    delivery_id uuid NOT NULL,
    attempts integer NOT NULL, -- made so far
    record bytea NOT NULL, -- a hookfleet.v1.Delivery
    PRIMARY KEY (webhook_id, waiting_since, position),
    UNIQUE (delivery_id, attempts)
) WITH (
    -- Every row is deleted, so space must be freed by the count and not by the table's size.
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000,
    toast.autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_threshold = 10000
);

CREATE TYPE hookfleet.wait_cause AS ENUM ('pause', 'rate', 'endpoint', 'share', 'order', 'fleet');

-- One row for each webhook that has a backlog. The triggers below keep all but its cause.
CREATE TABLE hookfleet.backlogs (
    webhook_id uuid PRIMARY KEY,
    count bigint NOT NULL,
    bytes bigint NOT NULL,
    oldest_at timestamptz(3) NOT NULL,
    changed_in xid8 NOT NULL DEFAULT pg_current_xact_id(), -- so that dispatchers read only news
    cause hookfleet.wait_cause, -- as its dispatcher last saw it
    detail text -- of a fault on our side
) WITH (fillfactor = 50);

-- Both lock in the order of ids, so that no two statements deadlock.
CREATE FUNCTION hookfleet.count_parked() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO hookfleet.backlogs AS known (webhook_id, count, bytes, oldest_at)
    SELECT webhook_id, count(*), sum(octet_length(record)), min(waiting_since)
    FROM parked GROUP BY webhook_id ORDER BY webhook_id
    ON CONFLICT (webhook_id) DO UPDATE SET
        count = known.count + excluded.count, bytes = known.bytes + excluded.bytes,
        oldest_at = least(known.oldest_at, excluded.oldest_at), changed_in = excluded.changed_in;
    RETURN NULL;
END $$;

-- The statistics of a queue are always stale, so the planner is left no choice but the indexes.
CREATE FUNCTION hookfleet.count_removed() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    touched uuid[] := ARRAY(SELECT DISTINCT webhook_id FROM removed);
BEGIN
    PERFORM FROM hookfleet.backlogs WHERE webhook_id = ANY (touched) ORDER BY webhook_id FOR UPDATE;
    UPDATE hookfleet.backlogs known SET
        count = known.count - gone.count, bytes = known.bytes - gone.bytes,
        changed_in = pg_current_xact_id(),
        -- From the last oldest on, which passes over the dead rows before it.
        oldest_at = coalesce((
            SELECT waiting_since FROM hookfleet.backlog
            WHERE webhook_id = known.webhook_id AND waiting_since >= known.oldest_at
            ORDER BY waiting_since LIMIT 1), known.oldest_at)
    FROM (SELECT webhook_id, count(*), sum(octet_length(record)) AS bytes
          FROM removed GROUP BY webhook_id) gone
    WHERE known.webhook_id = gone.webhook_id;
    DELETE FROM hookfleet.backlogs WHERE webhook_id = ANY (touched) AND count <= 0;
    RETURN NULL;
END $$;

CREATE TRIGGER count_parked AFTER INSERT ON hookfleet.backlog REFERENCING NEW TABLE AS parked
FOR EACH STATEMENT EXECUTE FUNCTION hookfleet.count_parked();
CREATE TRIGGER count_removed AFTER DELETE ON hookfleet.backlog REFERENCING OLD TABLE AS removed
FOR EACH STATEMENT EXECUTE FUNCTION hookfleet.count_removed();

-- What each backlog waits for; NULL if it is on its way. A pause is known before a dispatcher says so.
CREATE VIEW hookfleet.backlog_list AS
SELECT b.webhook_id, w.account_id, b.count, b.bytes, b.oldest_at,
       CASE WHEN w.paused THEN 'pause' ELSE nullif(b.cause, 'pause') END AS waiting_for,
       CASE WHEN NOT w.paused THEN b.detail END AS waiting_detail
FROM hookfleet.backlogs b
LEFT JOIN hookfleet.webhooks w ON w.id = b.webhook_id;

-- Retries that were made early, through a row in the backlog. The record that still waits in a
-- retry topic is dropped when it falls due.
CREATE TABLE hookfleet.retry_claims (
    delivery_id uuid NOT NULL,
    attempts integer NOT NULL, -- made before the one that is claimed
    due_at timestamptz NOT NULL, -- of that record
    PRIMARY KEY (delivery_id, attempts)
);
CREATE INDEX ON hookfleet.retry_claims (due_at);

-- A retry record that carries an older version of the webhook than this may have been claimed.
ALTER TABLE hookfleet.webhooks ADD COLUMN retried_version bigint NOT NULL DEFAULT 0;

-- For the recorder, which ends the waiting retries of those that have just been deleted.
CREATE INDEX ON hookfleet.webhooks (deleted_at) WHERE deleted_at IS NOT NULL;
