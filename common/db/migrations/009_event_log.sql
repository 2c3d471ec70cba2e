-- The event log, and a smaller history. No stored row is rewritten: `bodies` and `attempts` become
-- views over what they held and over the new places.

-- Bodies that belong to no logged event, such as the copies for resends and test events.
ALTER TABLE hookfleet.bodies RENAME TO loose_bodies;

-- A delivery that succeeds at once is one row, with its attempt inside. Other attempts lie apart.
ALTER TABLE hookfleet.attempts RENAME TO separate_attempts;
ALTER TABLE hookfleet.deliveries
    ADD COLUMN attempt_started_at timestamptz,
    ADD COLUMN attempt_duration_ms integer,
    ADD COLUMN attempt_http_status integer,
    ADD COLUMN attempt_snippet bytea;

-- PostgreSQL compresses no row under 2 kB, so the bodies of events lie end to end in packs
-- (recorder/packs.h). A pack is in the same day as its events.
CREATE TABLE hookfleet.packs (
    id uuid PRIMARY KEY,
    bytes bytea NOT NULL
) PARTITION BY RANGE (id);
DO $$ BEGIN
    ALTER TABLE hookfleet.packs ALTER bytes SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN -- a build without LZ4 has a slower method
END $$;

-- A row for each usable record on the events topic. Its id is its deliveries' body_id.
CREATE TABLE hookfleet.events (
    id uuid PRIMARY KEY,
    position bigint NOT NULL, -- in the feed
    pack_id uuid NOT NULL,
    pack_offset integer NOT NULL,
    size integer NOT NULL,
    matched boolean NOT NULL, -- a webhook took it when it was first routed
    account_id text COLLATE "C" NOT NULL,
    event_id text COLLATE "C" NOT NULL,
    event_type text COLLATE "C" NOT NULL,
    content_type text, -- NULL for application/json
    attributes text,
    sort_id uuid NOT NULL, -- the id, changed to sort by offset within its millisecond
    has_delivery boolean NOT NULL DEFAULT false -- it was recorded together with one
) PARTITION BY RANGE (id);

-- Every index slows every event. A hash is shorter than the usual id, and quicker to compare.
CREATE INDEX ON hookfleet.events (hashtextextended(account_id, 0), sort_id);
CREATE INDEX ON hookfleet.events (hashtextextended(account_id, 0), position);
CREATE INDEX ON hookfleet.events (hashtextextended(event_id, 0)) WHERE NOT has_delivery;

-- The feed follows positions, which are microseconds on this server's clock, but never repeat or go
-- back. So they still rise after a failover that loses the newest.
CREATE SEQUENCE hookfleet.feed_positions;

-- Gives the first of `count` positions. Until its transaction ends, the caller holds an advisory
-- lock whose key, below a mark of 104 in the top byte, is a position that all of them exceed.
CREATE FUNCTION hookfleet.take_positions(count integer) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    first bigint;
BEGIN
    PERFORM pg_advisory_xact_lock_shared(104::bigint << 56 | last_value)
    FROM hookfleet.feed_positions;
    BEGIN
        PERFORM pg_advisory_xact_lock(hashtext('hookfleet.feed_positions'));
        first := greatest(nextval('hookfleet.feed_positions'),
                          extract(epoch FROM clock_timestamp()) * 1000000);
        PERFORM setval('hookfleet.feed_positions', first + count);
        RAISE 'undo'; -- which frees that lock at once, and leaves the sequence as it is
    EXCEPTION WHEN raise_exception THEN
        RETURN first;
    END;
END $$;

-- No event will ever appear at or below this position that a later statement cannot see.
CREATE FUNCTION hookfleet.feed_horizon() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    taken bigint := (SELECT last_value FROM hookfleet.feed_positions); -- before the locks are read
BEGIN
    RETURN least(taken, (
        SELECT min((classid::bigint & 16777215) << 32 | objid::bigint) FROM pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1 AND classid::bigint >> 24 = 104
        AND mode = 'ShareLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())));
END $$;

-- What retention has taken from the feed: at that time, events up to that position.
CREATE TABLE hookfleet.feed_gaps (
    dropped_at timestamptz NOT NULL,
    last_position bigint NOT NULL
);

-- New deliveries that may have no row yet, for a few seconds (recorder/announcements.h). The arrays
-- run side by side.
CREATE TABLE hookfleet.announcements (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    stored_at timestamptz NOT NULL DEFAULT now(),
    appended_at timestamptz NOT NULL, -- history is complete only up to here
    delivery_ids uuid[] NOT NULL,
    webhook_ids uuid[] NOT NULL,
    body_ids uuid[] NOT NULL,
    event_ids text[] NOT NULL,
    event_types text[] NOT NULL,
    due_times timestamptz[] NOT NULL
);
ALTER TABLE hookfleet.announcements -- too short-lived to be worth compressing
    ALTER delivery_ids SET STORAGE EXTERNAL, ALTER webhook_ids SET STORAGE EXTERNAL,
    ALTER body_ids SET STORAGE EXTERNAL, ALTER event_ids SET STORAGE EXTERNAL,
    ALTER event_types SET STORAGE EXTERNAL, ALTER due_times SET STORAGE EXTERNAL;

-- A delivery's id has its body's time, so it lies between these two.
CREATE FUNCTION hookfleet.instant_first(id uuid) RETURNS uuid
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (left(id::text, 14) || '0000-0000-000000000000')::uuid;
CREATE FUNCTION hookfleet.instant_last(id uuid) RETURNS uuid
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (left(id::text, 14) || 'ffff-ffff-ffffffffffff')::uuid;

-- The logged events with one of these ids. An id is indexed once: a delivery has its event's id, and
-- stays for as long. One that was made from a template names another body, of the same millisecond.
-- OFFSET 0 keeps each look-up on its index.
CREATE FUNCTION hookfleet.events_with_id(wanted text[]) RETURNS SETOF hookfleet.events
LANGUAGE sql STABLE AS $$
    WITH named AS (
        SELECT body_id FROM hookfleet.deliveries WHERE event_id = ANY (wanted)
        UNION
        SELECT body
        FROM (SELECT * FROM hookfleet.announcements WHERE event_ids && wanted OFFSET 0) a,
             unnest(body_ids, event_ids) AS each (body, event)
        WHERE event = ANY (wanted)
    ), ranges AS (
        SELECT DISTINCT coalesce(e.id, hookfleet.instant_first(body_id)) AS low,
                        coalesce(e.id, hookfleet.instant_last(body_id)) AS high
        FROM named LEFT JOIN LATERAL (
            SELECT id FROM hookfleet.events WHERE id = body_id OFFSET 0) e ON true)
    SELECT e.* FROM ranges, LATERAL (
        SELECT * FROM hookfleet.events
        WHERE id BETWEEN low AND high AND event_id = ANY (wanted) OFFSET 0) e
    UNION
    SELECT e.* FROM unnest(wanted) one, LATERAL (
        SELECT * FROM hookfleet.events WHERE NOT has_delivery
        AND hashtextextended(event_id, 0) = hashtextextended(one, 0) AND event_id = one OFFSET 0) e
$$;

-- When PAYLOAD_RETENTION last emptied the day's packs and loose bodies.
ALTER TABLE hookfleet.days ADD COLUMN emptied_at timestamptz;

-- Partitions are named like deliveries_20260131.
CREATE FUNCTION hookfleet.add_partition(parent text, name text, day date) RETURNS void
LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    child text := name || to_char(day, '_YYYYMMDD');
BEGIN
    -- Attaching, unlike CREATE ... PARTITION OF, does not wait for readers.
    EXECUTE format(
        'CREATE TABLE hookfleet.%I (LIKE hookfleet.%I INCLUDING DEFAULTS INCLUDING COMPRESSION)',
        child, parent);
    EXECUTE format(
        'ALTER TABLE hookfleet.%I ATTACH PARTITION hookfleet.%I FOR VALUES FROM (%L) TO (%L)',
        parent, child, hookfleet.id_floor(day), hookfleet.id_floor(day + 1));
END $$;

SELECT hookfleet.add_partition(name, name, day)
FROM hookfleet.days, unnest(ARRAY['packs', 'events']) name WHERE dropped_at IS NULL;

CREATE OR REPLACE FUNCTION hookfleet.open_day(instant timestamptz) RETURNS boolean
LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    wanted date := instant::date;
BEGIN
    IF NOT EXISTS (SELECT FROM hookfleet.days WHERE day = wanted) THEN
        -- Of two callers at once, the second waits here and then finds the work done.
        INSERT INTO hookfleet.days VALUES (wanted) ON CONFLICT DO NOTHING;
        IF FOUND THEN
            PERFORM hookfleet.add_partition(parent, name, wanted)
            FROM (VALUES ('packs', 'packs'), ('events', 'events'), ('loose_bodies', 'bodies'),
                         ('deliveries', 'deliveries'), ('separate_attempts', 'attempts'))
                 AS tables (parent, name);
        END IF;
    END IF;
    RETURN (SELECT dropped_at IS NULL FROM hookfleet.days WHERE day = wanted);
END $$;

-- A day's tables go when it is marked as dropped. keep_day() has noted any event that was recorded
-- more than a minute after the day's end.
CREATE FUNCTION hookfleet.drop_day() RETURNS trigger LANGUAGE plpgsql SET timezone = 'UTC' AS $$
BEGIN
    EXECUTE format('DROP TABLE IF EXISTS hookfleet.packs_%1$s, hookfleet.events_%1$s,'
                   ' hookfleet.bodies_%1$s, hookfleet.deliveries_%1$s, hookfleet.attempts_%1$s',
                   to_char(NEW.day, 'YYYYMMDD'));
    INSERT INTO hookfleet.feed_gaps VALUES (clock_timestamp(), 1000 * hookfleet.unix_ms(
        coalesce(NEW.kept_from, NEW.day + 1) + interval '2 minutes'));
    RETURN NULL;
END $$;
-- Deferred, since the statement that marks a day can be reading its tables.
CREATE CONSTRAINT TRIGGER drop_day AFTER UPDATE OF dropped_at ON hookfleet.days INITIALLY DEFERRED
FOR EACH ROW WHEN (OLD.dropped_at IS NULL AND NEW.dropped_at IS NOT NULL)
EXECUTE FUNCTION hookfleet.drop_day();

CREATE FUNCTION hookfleet.empty_day() RETURNS trigger LANGUAGE plpgsql SET timezone = 'UTC' AS $$
BEGIN
    EXECUTE format('TRUNCATE hookfleet.packs_%1$s, hookfleet.bodies_%1$s',
                   to_char(NEW.day, 'YYYYMMDD'));
    RETURN NULL;
END $$;
CREATE TRIGGER empty_day AFTER UPDATE OF emptied_at ON hookfleet.days
FOR EACH ROW EXECUTE FUNCTION hookfleet.empty_day();

-- A record that was read twice can have been stored both ways, and shows once. OFFSET 0 keeps each
-- look-up on its index, whatever the statistics of a new day say.

CREATE VIEW hookfleet.bodies AS
SELECT e.id, coalesce(content_type, 'application/json') AS content_type,
       substring(bytes FROM pack_offset + 1 FOR size) AS body, attributes
FROM hookfleet.events e, LATERAL (SELECT bytes FROM hookfleet.packs WHERE id = pack_id OFFSET 0) p
UNION ALL
SELECT id, content_type, body, attributes FROM hookfleet.loose_bodies b
WHERE NOT EXISTS (SELECT FROM hookfleet.events WHERE id = b.id OFFSET 0);

CREATE VIEW hookfleet.attempts AS
SELECT id AS delivery_id, attempt_started_at AS started_at, 1 AS number,
       attempt_duration_ms AS duration_ms, attempt_http_status AS http_status,
       NULL::hookfleet.attempt_error AS error, NULL::text AS error_detail,
       attempt_snippet AS response_snippet
FROM hookfleet.deliveries WHERE attempt_started_at IS NOT NULL
UNION ALL
SELECT * FROM hookfleet.separate_attempts a
WHERE number <> 1 OR NOT EXISTS (
    SELECT FROM hookfleet.deliveries
    WHERE id = a.delivery_id AND attempt_started_at = a.started_at OFFSET 0);

-- The last release writes to these two by name, and runs beside this one during an upgrade.
CREATE FUNCTION hookfleet.add_body() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO hookfleet.loose_bodies VALUES (NEW.*) ON CONFLICT DO NOTHING;
    RETURN NEW;
END $$;
CREATE TRIGGER add_body INSTEAD OF INSERT ON hookfleet.bodies
FOR EACH ROW EXECUTE FUNCTION hookfleet.add_body();

CREATE FUNCTION hookfleet.add_attempt() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO hookfleet.separate_attempts VALUES (NEW.*) ON CONFLICT DO NOTHING;
    RETURN NEW;
END $$;
CREATE TRIGGER add_attempt INSTEAD OF INSERT ON hookfleet.attempts
FOR EACH ROW EXECUTE FUNCTION hookfleet.add_attempt();

CREATE FUNCTION hookfleet.source_in(attributes text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN substring(attributes FROM '(?n)^(?:ce-)?source: (.*)$');

CREATE OR REPLACE FUNCTION hookfleet.event_source(body_id uuid) RETURNS text
LANGUAGE sql STABLE STRICT PARALLEL SAFE AS $$
    SELECT hookfleet.source_in(attributes) FROM hookfleet.events WHERE id = body_id
    UNION ALL
    SELECT hookfleet.source_in(attributes) FROM hookfleet.loose_bodies WHERE id = body_id
$$;

CREATE OR REPLACE VIEW hookfleet.attempt_history AS
SELECT delivery_id, number, started_at, duration_ms, http_status, error, error_detail,
       response_snippet
FROM hookfleet.attempts;

CREATE OR REPLACE VIEW hookfleet.payload_history AS
SELECT d.id AS delivery_id, b.content_type, b.body
FROM hookfleet.deliveries d, LATERAL (SELECT * FROM hookfleet.bodies WHERE id = d.body_id OFFSET 0) b;

CREATE VIEW hookfleet.event_history AS
SELECT e.id, account_id, event_id, event_type, matched,
       coalesce(content_type, 'application/json') AS content_type,
       (SELECT substring(bytes FROM pack_offset + 1 FOR size) FROM hookfleet.packs
        WHERE id = pack_id) AS body,
       hookfleet.id_time(e.id) AS created_at
FROM hookfleet.events e;
