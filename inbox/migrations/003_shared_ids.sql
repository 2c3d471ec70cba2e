-- Some senders use one id, such as an order's, for events of several types. An event whose id is
-- taken by one of another type is stored under its second id, unless that is NULL.
--
-- Events are numbered in the order given, but inserted in the order of their keys, so that two
-- replicas with the same duplicates cannot deadlock. One with a problem is dead from the start.
CREATE FUNCTION inbox.store_events(sources text[], ids text[], second_ids text[], types text[],
                                   subjects text[], origins text[], problems text[], bodies bytea[])
RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    arrivals bigint[] := ARRAY(SELECT nextval('inbox.arrivals') FROM unnest(ids));
    stored integer;
BEGIN
    FOR is_second IN 0..1 LOOP
        INSERT INTO inbox.webhook_events
            (source, event_id, event_type, subject_id, origin, last_error, raw, arrival, dead_at)
        SELECT source, CASE WHEN is_second = 1 THEN second_id ELSE id END COLLATE "C", type, subject,
               origin, problem, raw, arrival, CASE WHEN problem IS NOT NULL THEN now() END
        FROM unnest(sources, ids, second_ids, types, subjects, origins, problems, bodies, arrivals)
            AS given (source, id, second_id, type, subject, origin, problem, raw, arrival)
        WHERE is_second = 0 OR second_id IS NOT NULL AND type <> (
            SELECT e.event_type FROM inbox.webhook_events e
            WHERE e.source = given.source AND e.event_id = given.id)
        ORDER BY source COLLATE "C", 2, arrival
        ON CONFLICT (source, event_id) DO NOTHING;
        GET DIAGNOSTICS stored = ROW_COUNT;
        EXIT WHEN stored = cardinality(ids);
    END LOOP;
END $$;
