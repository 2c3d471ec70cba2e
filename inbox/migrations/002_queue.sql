-- The steps of a worker's transaction: claim, call the handler, finish.
--
-- A worker holds a subject by a transaction's advisory lock, so a worker that dies holds nothing.
-- It writes our rows only after the handler has returned: a row written earlier would block the
-- insert of a duplicate, and with it the answers to senders, for as long as a handler hangs.
--
-- Queues swing between empty and huge faster than statistics follow, so the functions leave the
-- planner nothing but the indexes.

-- Bounds an SQL handler, and ends the transaction of a worker that is frozen or cut off.
CREATE FUNCTION inbox.limit_transaction(statement_ms bigint, idle_ms bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('statement_timeout', statement_ms::text, true),
            set_config('idle_in_transaction_session_timeout', idle_ms::text, true);
END $$;

-- The longest-due event that is first in its subject's line and held by nobody.
CREATE FUNCTION inbox.claim_event(of_source text) RETURNS SETOF inbox.webhook_events
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- A loop over a bare query would read ten ahead, and might cross the queue to find them.
    candidates NO SCROLL CURSOR FOR
        SELECT e.event_id, e.subject_id FROM inbox.webhook_events e
        WHERE e.source = of_source AND e.processed_at IS NULL AND e.dead_at IS NULL
            AND e.due_at <= now()
            AND (e.subject_id IS NULL OR e.arrival = (
                SELECT first.arrival FROM inbox.webhook_events first
                WHERE first.subject_id = e.subject_id AND first.source = of_source
                    AND first.processed_at IS NULL AND first.dead_at IS NULL
                ORDER BY first.arrival LIMIT 1))
        ORDER BY e.due_at, e.arrival;
    event inbox.webhook_events;
BEGIN
    FOR candidate IN candidates LOOP
        BEGIN
            CONTINUE WHEN NOT pg_try_advisory_xact_lock(hashtextextended(
                of_source || coalesce(' subject ' || candidate.subject_id,
                                      ' event ' || candidate.event_id), 0));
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
                RETURN NEXT event;
                EXIT;
            END IF;
            RAISE no_data_found; -- the only way to give the lock back
        EXCEPTION WHEN no_data_found THEN
            NULL;
        END;
    END LOOP;
END $$;

-- Calls an SQL handler. Returns NULL, or why it failed, in which case all that it did is undone.
CREATE FUNCTION inbox.call_handler(handler text, event jsonb, raw bytea) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT %s($1, $2)', handler::regproc) USING event, raw;
    SET CONSTRAINTS ALL IMMEDIATE; -- or a deferred one would fail the commit, uncounted
    RETURN NULL;
EXCEPTION WHEN OTHERS OR query_canceled OR assert_failure THEN
    RETURN left(SQLERRM, 1000);
END $$;

-- Makes the first of a subject's line due, and parks those behind it that claims for other subjects
-- would keep stepping over: after a failure, and in a long line. A parked event has no failures and
-- is not yet due. It comes back by itself in the end, in case the event ahead of it is deleted.
CREATE FUNCTION inbox.tend_line(of_source text, subject text, failed boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    long_line constant integer := 16;
    line tid[] := ARRAY(
        SELECT ctid FROM inbox.webhook_events
        WHERE subject_id = subject AND source = of_source
            AND processed_at IS NULL AND dead_at IS NULL
        ORDER BY arrival LIMIT CASE WHEN failed THEN 1000 ELSE long_line END);
    in_the_way tid[] := CASE WHEN failed THEN line END;
BEGIN
    IF cardinality(line) = 0 THEN
        RETURN;
    END IF;
    IF cardinality(line) >= long_line THEN
        in_the_way := in_the_way || ARRAY(
            SELECT ctid FROM inbox.webhook_events
            WHERE source = of_source AND due_at <= now() AND processed_at IS NULL AND dead_at IS NULL
            ORDER BY due_at, arrival LIMIT 200);
    END IF;
    IF in_the_way IS NOT NULL THEN
        UPDATE inbox.webhook_events SET due_at = now() + interval '10 minutes'
        WHERE ctid = ANY (array_remove(in_the_way, line[1]))
            AND subject_id = subject AND failures = 0 AND due_at <= clock_timestamp();
    END IF;
    UPDATE inbox.webhook_events SET due_at = received_at
    WHERE ctid = line[1] AND failures = 0 AND due_at > clock_timestamp();
END $$;

-- Records the outcome of a claimed event. `failure` is NULL for success. After a failure,
-- `retry_ms` is NULL if the event is now dead.
CREATE FUNCTION inbox.finish_event(of_source text, id text, failure text, retry_ms bigint)
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off
SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    subject text;
BEGIN
    UPDATE inbox.webhook_events SET
        processed_at = CASE WHEN failure IS NULL THEN clock_timestamp() END,
        dead_at = CASE WHEN failure IS NOT NULL AND retry_ms IS NULL THEN clock_timestamp() END,
        due_at = coalesce(clock_timestamp() + retry_ms * interval '1 ms', due_at),
        failures = failures + (failure IS NOT NULL)::integer,
        last_error = failure
    WHERE source = of_source AND event_id = id
    RETURNING subject_id INTO subject;
    IF subject IS NOT NULL THEN
        PERFORM inbox.tend_line(of_source, subject, retry_ms IS NOT NULL);
    END IF;
END $$;

-- Notes a subject and, unless `entered` is NULL, moves it there and queues the follow-ups.
CREATE FUNCTION inbox.move_subject(of_source text, subject text, entered text, is_final boolean,
                                   jobs text[])
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF entered IS NULL THEN
        PERFORM inbox.register_subject(of_source, subject);
        RETURN;
    END IF;
    INSERT INTO inbox.subjects (source, subject_id, state, final, changed_at)
    VALUES (of_source, subject, entered, is_final, clock_timestamp())
    ON CONFLICT (source, subject_id) DO UPDATE
    SET state = excluded.state, final = excluded.final, changed_at = excluded.changed_at;

    INSERT INTO inbox.follow_ups (source, subject_id, name)
    SELECT of_source, subject, unnest(jobs) ON CONFLICT DO NOTHING;
END $$;

-- The claim, with the subject's state as it stands once the subject is held.
CREATE FUNCTION inbox.begin_event(of_source text, statement_ms bigint, idle_ms bigint)
RETURNS TABLE (event_id text, event_type text, subject_id text, origin text, failures integer,
               received_ms bigint, raw bytea, state text)
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    SELECT e.event_id, e.event_type, e.subject_id, e.origin, e.failures,
           floor(extract(epoch FROM e.received_at) * 1000), e.raw
    INTO event_id, event_type, subject_id, origin, failures, received_ms, raw
    FROM inbox.claim_event(of_source) e;
    IF FOUND THEN
        PERFORM inbox.limit_transaction(statement_ms, idle_ms);
        SELECT s.state INTO state FROM inbox.subjects s
        WHERE s.source = of_source AND s.subject_id = begin_event.subject_id;
        RETURN NEXT;
    END IF;
END $$;
