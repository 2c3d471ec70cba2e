-- Ordered delivery (docs/architecture.md). An ordered webhook's deliveries stand in lines, and only
-- the head of a line is ever tried.

ALTER TABLE hookfleet.webhooks
    ADD ordering text CHECK (ordering IN ('key', 'all')),
    ADD order_key text;
CREATE INDEX ON hookfleet.webhooks (version) WHERE ordering IS NOT NULL;

-- So that resends and replays find their line (common/rules/line.h).
ALTER TABLE hookfleet.deliveries ADD line bigint;
ALTER TABLE hookfleet.events ADD key_hash bigint;

-- Every row of these three tables is deleted, so space must be freed by the count.

-- One row for each webhook that has lines. Whoever changes those holds this row first.
CREATE TABLE hookfleet.line_sets (
    webhook_id uuid PRIMARY KEY,
    count bigint NOT NULL, -- of deliveries
    bytes bigint NOT NULL,
    oldest_at timestamptz NOT NULL,
    due_at timestamptz NOT NULL, -- no line's is earlier, so reading from here passes the dead rows
    changed_in xid8 NOT NULL DEFAULT pg_current_xact_id(), -- by anyone but its dispatcher
    cause hookfleet.wait_cause, -- as its dispatcher last saw it
    detail text,
    -- The lease, which is held while a dispatcher has heads in hand.
    holder uuid,
    holder_round bigint,
    leased_until timestamptz
) WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0);

CREATE TABLE hookfleet.lines (
    webhook_id uuid NOT NULL,
    line bigint NOT NULL,
    head bigint NOT NULL, -- its rows go from here to the tail, with gaps only where one was erased
    tail bigint NOT NULL,
    -- The rest is of the head.
    head_since timestamptz NOT NULL,
    due_at timestamptz, -- that same time, or its retry's; never NULL
    attempts integer NOT NULL DEFAULT 0,
    delivery_id uuid NOT NULL,
    PRIMARY KEY (webhook_id, line)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
-- The first condition only keeps the planner from taking this index for the primary key's work.
CREATE INDEX ON hookfleet.lines (webhook_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON hookfleet.lines (webhook_id, head_since) WHERE attempts > 0;

CREATE TABLE hookfleet.line_rows (
    webhook_id uuid NOT NULL,
    line bigint NOT NULL,
    number bigint NOT NULL,
    waiting_since timestamptz NOT NULL,
    delivery_id uuid NOT NULL,
    record bytea NOT NULL, -- a hookfleet.v1.Delivery, as it was before its first attempt
    PRIMARY KEY (webhook_id, line, number)
) WITH (
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000,
    toast.autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_threshold = 10000
);

-- Puts deliveries at the ends of their lines, in the order given.
CREATE FUNCTION hookfleet.join_lines(webhooks uuid[], keys bigint[], ids uuid[], records bytea[])
RETURNS void LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    since timestamptz := clock_timestamp();
    numbers bigint[];
BEGIN
    -- In the order of ids, so that no two callers deadlock.
    INSERT INTO hookfleet.line_sets AS known (webhook_id, count, bytes, oldest_at, due_at)
    SELECT webhook_id, count(*), sum(size), since, since
    FROM (SELECT unnest(webhooks) AS webhook_id, octet_length(unnest(records)) AS size) new
    GROUP BY webhook_id ORDER BY webhook_id
    ON CONFLICT (webhook_id) DO UPDATE SET
        count = known.count + excluded.count, bytes = known.bytes + excluded.bytes,
        due_at = least(known.due_at, since), changed_in = excluded.changed_in;

    WITH new AS (
        SELECT webhook_id, line, array_agg(place ORDER BY place) AS places
        FROM unnest(webhooks, keys) WITH ORDINALITY AS new (webhook_id, line, place) GROUP BY 1, 2
    ), grown AS (
        INSERT INTO hookfleet.lines AS known
            (webhook_id, line, head, tail, head_since, due_at, delivery_id)
        SELECT webhook_id, line, 1, cardinality(places), since, since, ids[places[1]] FROM new
        ON CONFLICT (webhook_id, line) DO UPDATE SET tail = known.tail + excluded.tail
        RETURNING webhook_id, line, tail
    )
    SELECT array_agg(tail - cardinality(places) + turn ORDER BY place) INTO numbers
    FROM new FULL JOIN grown USING (webhook_id, line), -- FULL rules out a nested loop
         unnest(places) WITH ORDINALITY AS each (place, turn);

    INSERT INTO hookfleet.line_rows
    SELECT unnest(webhooks), unnest(keys), unnest(numbers), since, unnest(ids), unnest(records);
END $$;

-- Makes the row with that number the line's head, or ends the line if it has none. Returns when the
-- new head began to wait.
CREATE FUNCTION hookfleet.move_head(webhook uuid, key bigint, next bigint) RETURNS timestamptz
LANGUAGE plpgsql AS $$
DECLARE
    since timestamptz;
    id uuid;
BEGIN
    SELECT waiting_since, delivery_id, number INTO since, id, next FROM hookfleet.line_rows
    WHERE webhook_id = webhook AND line = key AND number >= next ORDER BY number LIMIT 1;
    IF FOUND THEN
        UPDATE hookfleet.lines
        SET head = next, head_since = since, due_at = since, attempts = 0, delivery_id = id
        WHERE webhook_id = webhook AND line = key;
    ELSE
        DELETE FROM hookfleet.lines WHERE webhook_id = webhook AND line = key;
    END IF;
    RETURN since;
END $$;

-- Each of the next two takes a locked row of line_sets, and returns what it should become.

-- Stores how attempts ended. A wait of -1 means that the delivery has; otherwise it is to be tried
-- again after so many milliseconds. A step that has been stored already changes nothing.
CREATE FUNCTION hookfleet.step_lines(
    INOUT known hookfleet.line_sets, keys bigint[], ids uuid[], made integer[], waits bigint[])
LANGUAGE plpgsql AS $$
DECLARE
    standing hookfleet.lines;
    size integer;
BEGIN
    FOR step IN 1..cardinality(keys) LOOP
        SELECT * INTO standing FROM hookfleet.lines
        WHERE webhook_id = known.webhook_id AND line = keys[step];
        CONTINUE WHEN standing.delivery_id IS DISTINCT FROM ids[step];
        IF waits[step] < 0 THEN
            DELETE FROM hookfleet.line_rows
            WHERE webhook_id = known.webhook_id AND line = keys[step] AND number = standing.head
            RETURNING octet_length(record) INTO size;
            known.count := known.count - 1;
            known.bytes := known.bytes - size;
            known.due_at := least(
                known.due_at, hookfleet.move_head(known.webhook_id, keys[step], standing.head + 1));
        ELSIF made[step] > standing.attempts THEN
            UPDATE hookfleet.lines
            SET attempts = made[step], due_at = now() + waits[step] * interval '1 ms'
            WHERE webhook_id = known.webhook_id AND line = keys[step];
            known.due_at := least(known.due_at, now());
        END IF;
    END LOOP;
END $$;

-- Ends a batch of deliveries untried: those that have waited since `cutoff` or longer, from the front
-- of each line that is not in hand. Going through Kafka, a line would end one at a time.
CREATE FUNCTION hookfleet.end_lines(
    INOUT known hookfleet.line_sets, in_hand bigint[], cutoff timestamptz,
    ending hookfleet.status, why hookfleet.reason)
LANGUAGE plpgsql AS $$
DECLARE
    most constant integer := 2000;
    standing hookfleet.lines;
    ended uuid[] := '{}';
    front uuid[];
    size bigint;
BEGIN
    FOR standing IN
        SELECT * FROM hookfleet.lines
        WHERE webhook_id = known.webhook_id AND due_at BETWEEN known.due_at AND cutoff
        AND line NOT IN (SELECT unnest(in_hand)) ORDER BY due_at LIMIT most
    LOOP
        WITH gone AS (
            DELETE FROM hookfleet.line_rows
            WHERE webhook_id = known.webhook_id AND line = standing.line
            AND number >= standing.head AND number < coalesce((
                SELECT min(number) FROM hookfleet.line_rows
                WHERE webhook_id = known.webhook_id AND line = standing.line
                AND number > standing.head AND number < standing.head + most
                AND waiting_since > cutoff), standing.head + most)
            RETURNING delivery_id, octet_length(record))
        SELECT array_agg(delivery_id), sum(octet_length) INTO front, size FROM gone;
        ended := ended || front;
        known.count := known.count - cardinality(front);
        known.bytes := known.bytes - size;
        known.due_at := least(known.due_at, hookfleet.move_head(
            known.webhook_id, standing.line, standing.head + cardinality(front)));
        EXIT WHEN cardinality(ended) >= most;
    END LOOP;
    -- As text, the status cannot lead to the index of all that is pending.
    UPDATE hookfleet.deliveries SET status = ending, reason = why, next_attempt_at = NULL
    WHERE id = ANY (ended) AND status::text = 'PENDING';
END $$;

-- One dispatcher's round for one webhook (dispatcher/order/line_round.h). It gives a row for each head that
-- it hands out, and then one without a record, which says how things stand. That one alone comes, with a
-- count of -1, while another has the lease or the lock, and for a round that arrives after a later one.
CREATE FUNCTION hookfleet.serve_lines(
    webhook uuid, me uuid, round bigint, lease_ms bigint, expiry_ms bigint, wanted bigint,
    most_bytes bigint, told_cause hookfleet.wait_cause, told_detail text, in_hand bigint[],
    keys bigint[], ids uuid[], made integer[], waits bigint[])
RETURNS TABLE (
    head_line bigint, head_attempts bigint, head_record bytea,
    left_count bigint, left_bytes bigint, oldest_ms bigint, due_in_ms bigint,
    skipped bigint, expired bigint)
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    known hookfleet.line_sets;
    why hookfleet.reason;
    cutoff timestamptz := now() - expiry_ms * interval '1 ms';
    before bigint;
    standing hookfleet.lines;
    next_due timestamptz;
    has_heads boolean := cardinality(in_hand) > 0;
BEGIN
    SELECT * INTO known FROM hookfleet.line_sets WHERE webhook_id = webhook
    AND CASE WHEN holder = me THEN holder_round < round
             ELSE coalesce(leased_until < clock_timestamp(), true) END
    FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        left_count := -(SELECT count(*) FROM hookfleet.line_sets WHERE webhook_id = webhook);
        RETURN NEXT;
        RETURN;
    END IF;

    known := hookfleet.step_lines(known, keys, ids, made, waits);
    before := known.count;
    why := CASE (SELECT enabled AND account_enabled FROM hookfleet.webhooks
                 WHERE id = webhook AND deleted_at IS NULL)
           WHEN true THEN NULL WHEN false THEN 'disabled' ELSE 'deleted' END;
    IF why IS NOT NULL THEN
        known := hookfleet.end_lines(known, in_hand, 'infinity', 'SKIPPED', why);
        wanted := 0;
    ELSIF known.due_at <= cutoff THEN
        known := hookfleet.end_lines(known, in_hand, cutoff, 'FAILED', 'expired');
    END IF;

    FOR standing IN
        SELECT * FROM hookfleet.lines WHERE webhook_id = webhook AND due_at >= known.due_at
        AND line NOT IN (SELECT unnest(in_hand)) ORDER BY due_at LIMIT wanted + 1
    LOOP
        IF wanted = 0 OR most_bytes <= 0 OR standing.due_at NOT BETWEEN cutoff AND clock_timestamp()
        THEN
            next_due := standing.due_at;
            EXIT;
        END IF;
        SELECT line, standing.attempts, record INTO head_line, head_attempts, head_record
        FROM hookfleet.line_rows
        WHERE webhook_id = webhook AND line = standing.line AND number = standing.head;
        wanted := wanted - 1;
        most_bytes := most_bytes - octet_length(head_record);
        has_heads := true;
        RETURN NEXT;
    END LOOP;

    IF known.count = 0 THEN
        DELETE FROM hookfleet.line_sets WHERE webhook_id = webhook;
    ELSE
        known.due_at := (SELECT due_at FROM hookfleet.lines WHERE webhook_id = webhook
                         AND due_at >= known.due_at ORDER BY due_at LIMIT 1);
        known.oldest_at := least(known.due_at, (
            SELECT head_since FROM hookfleet.lines WHERE webhook_id = webhook AND attempts > 0
            AND head_since >= known.oldest_at - interval '1 minute' ORDER BY head_since LIMIT 1));
        UPDATE hookfleet.line_sets SET
            count = known.count, bytes = known.bytes, oldest_at = known.oldest_at,
            due_at = known.due_at, cause = told_cause, detail = told_detail,
            holder = me, holder_round = round,
            leased_until = CASE WHEN has_heads THEN greatest(
                leased_until, clock_timestamp() + lease_ms * interval '1 ms') END
        WHERE webhook_id = webhook;
    END IF;
    head_record := NULL;
    left_count := known.count;
    left_bytes := known.bytes;
    oldest_ms := hookfleet.unix_ms(known.oldest_at);
    due_in_ms := ceil(1000 * extract(epoch FROM next_due - clock_timestamp()));
    skipped := CASE WHEN why IS NULL THEN 0 ELSE before - known.count END;
    expired := before - known.count - skipped;
    RETURN NEXT;
END $$;

-- Makes the retries of these heads due now, and returns how many there were.
CREATE FUNCTION hookfleet.hurry_lines(webhook uuid, ids uuid[]) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    wanted uuid;
    key bigint;
    hurried bigint := 0;
BEGIN
    UPDATE hookfleet.line_sets SET due_at = least(due_at, now()), changed_in = pg_current_xact_id()
    WHERE webhook_id = webhook;
    FOREACH wanted IN ARRAY ids LOOP
        key := (SELECT line FROM hookfleet.deliveries WHERE id = wanted);
        UPDATE hookfleet.lines SET due_at = now() WHERE webhook_id = webhook AND line = key
        AND delivery_id = wanted AND coalesce(due_at > now(), false);
        hurried := hurried + FOUND::integer;
    END LOOP;
    RETURN hurried;
END $$;

-- An ordered webhook's backlog is all that stands in its lines, heads included.
CREATE OR REPLACE VIEW hookfleet.backlog_list AS
SELECT b.webhook_id, w.account_id, b.count, b.bytes, b.oldest_at::timestamptz(3),
       CASE WHEN w.paused THEN 'pause' ELSE nullif(b.cause, 'pause') END AS waiting_for,
       CASE WHEN NOT w.paused THEN b.detail END AS waiting_detail
FROM (SELECT webhook_id, count, bytes, oldest_at, cause, detail FROM hookfleet.backlogs
      UNION ALL
      SELECT webhook_id, count, bytes, oldest_at,
             coalesce(nullif(cause, 'pause'), 'order'), detail FROM hookfleet.line_sets) b
LEFT JOIN hookfleet.webhooks w ON w.id = b.webhook_id;

CREATE OR REPLACE VIEW hookfleet.waiting_list AS
SELECT d.id, w.account_id, d.webhook_id, d.event_id, d.event_type, d.attempt_count,
       hookfleet.id_time(d.id) AS created_at,
       CASE WHEN retry.due_at > now() THEN 'retry'
            WHEN w.paused THEN 'pause'
            WHEN l.delivery_id <> d.id THEN 'order'
            ELSE nullif(b.waiting_for, 'order')::text END AS waiting_for,
       CASE WHEN retry.due_at IS NULL THEN b.waiting_detail END AS waiting_detail,
       coalesce(parked.since, CASE WHEN l.line IS NOT NULL THEN hookfleet.id_time(d.id) END
           )::timestamptz(3) AS parked_at,
       CASE WHEN retry.due_at > now() OR NOT w.paused THEN retry.due_at END AS next_attempt_at
FROM hookfleet.deliveries d
JOIN hookfleet.webhooks w ON w.id = d.webhook_id
LEFT JOIN LATERAL (
    SELECT waiting_since AS since FROM hookfleet.backlog WHERE delivery_id = d.id LIMIT 1
) parked ON true
LEFT JOIN LATERAL (
    SELECT * FROM hookfleet.lines WHERE (webhook_id, line) = (d.webhook_id, d.line) OFFSET 0
) l ON true
LEFT JOIN LATERAL (
    SELECT * FROM hookfleet.backlog_list WHERE webhook_id = d.webhook_id
    AND (parked.since IS NOT NULL OR l.delivery_id = d.id) LIMIT 1
) b ON true
LEFT JOIN LATERAL (
    SELECT l.due_at WHERE l.delivery_id = d.id AND l.due_at > now()
    UNION ALL
    SELECT d.next_attempt_at WHERE d.line IS NULL AND parked.since IS NULL AND NOT EXISTS (
        SELECT FROM hookfleet.retry_claims
        WHERE (delivery_id, attempts) = (d.id, d.attempt_count) OFFSET 0)
) retry (due_at) ON true
WHERE d.status = 'PENDING';
