-- History. Ids are UUIDv7, so each table is partitioned by id into UTC days and dropped by the day.

-- These three list their values in the order of proto/records.proto.
CREATE TYPE hookfleet.status AS ENUM ('PENDING', 'SKIPPED', 'FAILED', 'DELIVERED');
CREATE TYPE hookfleet.reason AS ENUM
    ('lost', 'expired', 'exhausted', 'blocked', 'refused', 'disabled', 'deleted');
CREATE TYPE hookfleet.attempt_error AS ENUM ('timeout', 'dns', 'network', 'tls', 'blocked');

-- When an id was made.
CREATE FUNCTION hookfleet.id_time(id uuid) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN to_timestamp(
    ('x' || encode(substring(uuid_send(id) FOR 6), 'hex'))::bit(48)::bigint / 1000.0::float8);

-- The lowest id of an instant. Compare ids with it to read only the days that matter.
CREATE FUNCTION hookfleet.id_floor(instant timestamptz) RETURNS uuid
LANGUAGE sql STABLE PARALLEL SAFE
RETURN rpad(lpad(to_hex(greatest(hookfleet.unix_ms(instant), 0)), 12, '0'), 32, '0')::uuid;

-- A body is stored once for each record on the events topic, in the same day as its deliveries.
CREATE TABLE hookfleet.bodies (
    id uuid PRIMARY KEY,
    content_type text NOT NULL,
    body bytea NOT NULL
) PARTITION BY RANGE (id);

CREATE TABLE hookfleet.deliveries (
    id uuid PRIMARY KEY,
    webhook_id uuid NOT NULL,
    body_id uuid NOT NULL,
    resend_of uuid,
    next_attempt_at timestamptz,
    status hookfleet.status NOT NULL,
    reason hookfleet.reason,
    attempt_count integer NOT NULL DEFAULT 0,
    event_id text COLLATE "C" NOT NULL,
    event_type text COLLATE "C" NOT NULL
) PARTITION BY RANGE (id);

-- Every index slows every delivery. A webhook's whole list is the merge of its four statuses.
CREATE INDEX ON hookfleet.deliveries (webhook_id, status, id);
CREATE INDEX ON hookfleet.deliveries (webhook_id, event_type, id);
CREATE INDEX ON hookfleet.deliveries (event_id, webhook_id);
-- For retention. A delivery that is first written in its final state never enters it.
CREATE INDEX ON hookfleet.deliveries (id) WHERE status = 'PENDING';

-- After a crash an attempt's number can repeat, so its start is part of the key.
CREATE TABLE hookfleet.attempts (
    delivery_id uuid NOT NULL,
    started_at timestamptz NOT NULL,
    number integer NOT NULL,
    duration_ms integer NOT NULL,
    http_status integer,
    error hookfleet.attempt_error,
    error_detail text,
    response_snippet bytea,
    PRIMARY KEY (delivery_id, number, started_at)
) PARTITION BY RANGE (delivery_id);

-- The days that have partitions, or had them. Partitions are named like deliveries_20260131.
CREATE TABLE hookfleet.days (
    day date PRIMARY KEY,
    dropped_at timestamptz
);

-- Makes sure of the partitions for an instant's day. False if that day has been dropped.
CREATE FUNCTION hookfleet.open_day(instant timestamptz) RETURNS boolean
LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    wanted date := instant::date;
    parent text;
    child text;
BEGIN
    IF NOT EXISTS (SELECT FROM hookfleet.days WHERE day = wanted) THEN
        -- Of two callers at once, the second waits here and then finds the work done.
        INSERT INTO hookfleet.days VALUES (wanted) ON CONFLICT DO NOTHING;
        IF FOUND THEN
            FOREACH parent IN ARRAY ARRAY['bodies', 'deliveries', 'attempts'] LOOP
                child := parent || to_char(wanted, '_YYYYMMDD');
                -- Attaching, unlike CREATE ... PARTITION OF, does not wait for readers.
                EXECUTE format('CREATE TABLE hookfleet.%I (LIKE hookfleet.%I INCLUDING DEFAULTS)',
                               child, parent);
                EXECUTE format(
                    'ALTER TABLE hookfleet.%I ATTACH PARTITION hookfleet.%I'
                    ' FOR VALUES FROM (%L) TO (%L)',
                    parent, child, hookfleet.id_floor(wanted), hookfleet.id_floor(wanted + 1));
            END LOOP;
        END IF;
    END IF;
    RETURN (SELECT dropped_at IS NULL FROM hookfleet.days WHERE day = wanted);
END $$;

-- For each partition of the results topic, the time up to which it has been recorded. History is
-- complete up to the least of them.
CREATE TABLE hookfleet.history_progress (
    results_partition integer PRIMARY KEY,
    as_of timestamptz NOT NULL
);

-- The views are the stable way to query history (docs/history.md). Their columns never go away.

CREATE VIEW hookfleet.webhook_list AS
SELECT id, account_id, url, description, events, enabled, paused, created_at, deleted_at
FROM hookfleet.webhooks;

CREATE VIEW hookfleet.delivery_history AS
SELECT d.id, w.account_id, d.webhook_id, d.event_id, d.event_type, d.status, d.reason,
       d.attempt_count, d.next_attempt_at, d.resend_of, hookfleet.id_time(d.id) AS created_at
FROM hookfleet.deliveries d
LEFT JOIN hookfleet.webhooks w ON w.id = d.webhook_id;

CREATE VIEW hookfleet.attempt_history AS
SELECT delivery_id, number, started_at, duration_ms, http_status, error, error_detail,
       response_snippet
FROM hookfleet.attempts;

CREATE VIEW hookfleet.payload_history AS
SELECT d.id AS delivery_id, b.content_type, b.body
FROM hookfleet.deliveries d
JOIN hookfleet.bodies b ON b.id = d.body_id;
