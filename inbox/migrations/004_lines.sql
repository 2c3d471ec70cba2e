-- A subject's pending events are its line, and only the first can be claimed. So that no claim has
-- to step over a long line, those in the way are parked: made due later. Whoever finishes an event
-- wakes the next. A parked event also comes back by itself, in case the one ahead is deleted.
--
-- take_event() takes the place of claim_event() and begin_event(), which the first release calls.

CREATE FUNCTION inbox.try_hold(of_source text, subject text, id text) RETURNS boolean
LANGUAGE sql AS $$
    SELECT pg_try_advisory_xact_lock(hashtextextended(
        of_source || coalesce(' subject ' || subject, ' event ' || id), 0))
$$;

-- Claims the longest-due event that is first in its line and held by nobody, and gives it with its
-- subject's state. After stepping over `most_in_the_way`, unless that is NULL, gives a row of NULLs.
CREATE FUNCTION inbox.take_event(of_source text, statement_ms bigint, idle_ms bigint,
                                 most_in_the_way bigint)
RETURNS TABLE (event_id text, event_type text, subject_id text, origin text, failures integer,
               received_ms bigint, raw bytea, state text, headers jsonb, age_ms bigint)
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- A loop over a bare query would read ten ahead.
    candidates NO SCROLL CURSOR FOR
        SELECT e.event_id, e.subject_id, e.arrival > (
                SELECT first.arrival FROM inbox.webhook_events first
                WHERE first.subject_id = e.subject_id AND first.source = of_source
                    AND first.processed_at IS NULL AND first.dead_at IS NULL
                ORDER BY first.arrival LIMIT 1) AS is_behind
        FROM inbox.webhook_events e
        WHERE e.source = of_source AND e.processed_at IS NULL AND e.dead_at IS NULL
            AND e.due_at <= now()
        ORDER BY e.due_at, e.arrival;
    in_the_way bigint := 0;
    event inbox.webhook_events;
BEGIN
    FOR candidate IN candidates LOOP
        IF candidate.is_behind THEN
            in_the_way := in_the_way + 1;
            CONTINUE WHEN in_the_way IS DISTINCT FROM most_in_the_way;
            RETURN NEXT;
            RETURN;
        END IF;
        BEGIN
            CONTINUE WHEN NOT inbox.try_hold(of_source, candidate.subject_id, candidate.event_id);
            -- The lock's last holder may have finished since the loop's snapshot: read afresh.
            IF candidate.subject_id IS NOT NULL THEN
                SELECT * INTO event FROM inbox.webhook_events e
                WHERE e.subject_id = candidate.subject_id AND e.source = of_source
                    AND e.processed_at IS NULL AND e.dead_at IS NULL
                ORDER BY e.arrival LIMIT 1;
            ELSE
                SELECT * INTO event FROM inbox.webhook_events e
                WHERE e.source = of_source AND e.event_id = candidate.event_id;
            END IF;
            IF coalesce(event.processed_at, event.dead_at) IS NULL
                    AND event.due_at <= clock_timestamp() THEN
                PERFORM inbox.limit_transaction(statement_ms, idle_ms);
                RETURN QUERY SELECT event.event_id, event.event_type, event.subject_id,
                    event.origin, event.failures,
                    floor(extract(epoch FROM event.received_at) * 1000)::bigint, event.raw,
                    (SELECT s.state FROM inbox.subjects s
                     WHERE s.source = of_source AND s.subject_id = event.subject_id),
                    event.headers,
                    (extract(epoch FROM now() - coalesce(event.revived_at, event.received_at))
                        * 1000)::bigint;
                RETURN;
            END IF;
            RAISE no_data_found; -- the only way to give the lock back
        EXCEPTION WHEN no_data_found THEN
            NULL;
        END;
    END LOOP;
END $$;

-- Parks the lines of the first `in_the_way` events that a claim steps over, a few thousand events at
-- a time. Returns how many. It waits for no lock.
--
-- No line may be left with its first event parked. So rows are locked before the fronts of their
-- lines are read, and tend_line() locks the row that it wakes. A line that a worker holds keeps two,
-- since that worker may have looked for the next before it arrived.
CREATE FUNCTION inbox.park_lines(of_source text, in_the_way bigint) RETURNS integer
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    subjects text[] := ARRAY(SELECT DISTINCT subject_id FROM (
        SELECT e.subject_id FROM inbox.webhook_events e
        WHERE e.source = of_source AND e.processed_at IS NULL AND e.dead_at IS NULL
            AND e.due_at <= now() AND e.arrival > (
                SELECT first.arrival FROM inbox.webhook_events first
                WHERE first.subject_id = e.subject_id AND first.source = of_source
                    AND first.processed_at IS NULL AND first.dead_at IS NULL
                ORDER BY first.arrival LIMIT 1)
        ORDER BY e.due_at, e.arrival LIMIT in_the_way) AS behind);
    locked tid[] := ARRAY(
        SELECT ctid FROM inbox.webhook_events WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM inbox.webhook_events
            WHERE source = of_source AND processed_at IS NULL AND dead_at IS NULL AND due_at <= now()
            ORDER BY due_at, arrival LIMIT 4000))
            AND array_position(subjects, subject_id) IS NOT NULL
        FOR NO KEY UPDATE SKIP LOCKED);
    subject text;
    also_kept integer;
    last_kept bigint[];
    parked integer;
BEGIN
    FOREACH subject IN ARRAY subjects LOOP
        also_kept := (NOT inbox.try_hold(of_source, subject, NULL))::integer;
        last_kept := array_append(last_kept, (
            SELECT arrival FROM inbox.webhook_events
            WHERE subject_id = subject AND source = of_source
                AND processed_at IS NULL AND dead_at IS NULL
            ORDER BY arrival OFFSET also_kept LIMIT 1));
    END LOOP;
    UPDATE inbox.webhook_events SET due_at = now() + interval '10 minutes'
    WHERE ctid = ANY (locked) AND arrival > last_kept[array_position(subjects, subject_id)];
    GET DIAGNOSTICS parked = ROW_COUNT;
    RETURN parked;
END $$;

-- For a worker that holds the subject. After a failure that will be retried, parks the few behind.
-- Otherwise wakes the next, at the back of the queue, so that a long line takes turns with others.
CREATE OR REPLACE FUNCTION inbox.tend_line(of_source text, subject text, failed boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    long_line constant integer := 16;
    line text[] := ARRAY(
        SELECT event_id FROM inbox.webhook_events
        WHERE subject_id = subject AND source = of_source
            AND processed_at IS NULL AND dead_at IS NULL
        ORDER BY arrival LIMIT long_line);
    is_parked boolean;
BEGIN
    IF failed THEN
        UPDATE inbox.webhook_events SET due_at = now() + interval '10 minutes'
        WHERE source = of_source AND event_id = ANY (line[2:]) AND failures = 0
            AND due_at <= clock_timestamp();
    ELSIF cardinality(line) > 0 THEN
        SELECT due_at > clock_timestamp() INTO is_parked FROM inbox.webhook_events
        WHERE source = of_source AND event_id = line[1] FOR NO KEY UPDATE;
        IF is_parked OR cardinality(line) = long_line THEN
            UPDATE inbox.webhook_events SET due_at = now()
            WHERE source = of_source AND event_id = line[1];
        END IF;
    END IF;
END $$;

-- Has a claimed event wait for a handler that is unavailable, which spends no try.
CREATE FUNCTION inbox.put_off_event(of_source text, id text, failure text, wait_ms bigint)
RETURNS void LANGUAGE sql SET enable_seqscan = off SET jit = off AS $$
    UPDATE inbox.webhook_events
    SET due_at = clock_timestamp() + wait_ms * interval '1 ms', last_error = failure
    WHERE source = of_source AND event_id = id
$$;
