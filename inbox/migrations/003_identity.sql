-- Which arrivals are one event, and what a repeat does to a dead one.

ALTER TABLE inbox.webhook_events
    ADD COLUMN ce_source text, -- a CloudEvent's
    ADD COLUMN headers jsonb, -- those of forwardHeaders
    ADD COLUMN revived_at timestamptz; -- when a replay or a repeat last made it pending
ALTER TABLE inbox.follow_ups ADD COLUMN revived_at timestamptz;

-- An event whose id is taken by a CloudEvent of another source is stored as ID@SOURCE, and by an
-- event of another type as ID#TYPE. A type that no signature covers is NULL in `signed_types`, and
-- tells events apart only if their bodies differ too, or a captured request could be relabelled.
--
-- Events are numbered in the order given, but inserted in the order of their keys, so that two
-- replicas with the same duplicates cannot deadlock. One with a problem is dead from the start.
CREATE FUNCTION inbox.store_events(sources text[], ids text[], types text[], signed_types text[],
                                   subjects text[], ce_sources text[], origins text[],
                                   problems text[], forwarded text[], bodies bytea[])
RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET jit = off AS $$
DECLARE
    arrivals bigint[] := ARRAY(SELECT nextval('inbox.arrivals') FROM unnest(ids));
    stored integer;
    free_ids text[];
    any_dead boolean;
BEGIN
    LOOP
        INSERT INTO inbox.webhook_events (source, event_id, event_type, subject_id, ce_source,
                                          origin, last_error, headers, raw, arrival, dead_at)
        SELECT source, id, type, subject, ce_source, origin, problem, headers::jsonb, raw, arrival,
               CASE WHEN problem IS NOT NULL THEN now() END
        FROM unnest(sources, ids, types, subjects, ce_sources, origins, problems, forwarded, bodies,
                    arrivals)
            AS given (source, id, type, subject, ce_source, origin, problem, headers, raw, arrival)
        ORDER BY source COLLATE "C", id COLLATE "C", arrival
        ON CONFLICT (source, event_id) DO NOTHING;
        GET DIAGNOSTICS stored = ROW_COUNT;
        IF stored = cardinality(ids) THEN
            RETURN;
        END IF;

        SELECT array_agg(given.id || coalesce(held.suffix, '') ORDER BY given.n),
               bool_or(held.is_dead)
        INTO free_ids, any_dead
        FROM unnest(sources, ids, types, signed_types, ce_sources, bodies) WITH ORDINALITY
            AS given (source, id, type, signed_type, ce_source, raw, n)
        LEFT JOIN LATERAL (
            SELECT e.dead_at IS NOT NULL AS is_dead, CASE
                WHEN e.ce_source <> given.ce_source THEN '@' || given.ce_source
                WHEN e.event_type <> given.type
                    AND (given.signed_type IS NOT NULL OR e.raw <> given.raw) THEN '#' || given.type
                END AS suffix
            FROM inbox.webhook_events e
            WHERE e.source = given.source AND e.event_id = given.id LIMIT 1) AS held ON true;
        EXIT WHEN free_ids = ids;
        ids := free_ids;
    END LOOP;

    -- The repeat takes the dead one's place, since that may have died of how it was read.
    IF any_dead THEN
        UPDATE inbox.webhook_events e
        SET dead_at = NULL, failures = 0, due_at = now(), revived_at = now(),
            event_type = given.type, subject_id = given.subject, ce_source = given.ce_source,
            headers = given.headers::jsonb, raw = given.raw
        FROM unnest(sources, ids, types, subjects, ce_sources, origins, problems, forwarded, bodies)
            AS given (source, id, type, subject, ce_source, origin, problem, headers, raw)
        WHERE e.source = given.source AND e.event_id = given.id AND e.dead_at IS NOT NULL
            AND given.problem IS NULL AND given.origin = 'webhook';
    END IF;
END $$;
