-- In any other encoding, some event's id could not be stored.
DO $$ BEGIN
    IF current_setting('server_encoding') NOT IN ('UTF8', 'SQL_ASCII') THEN
        RAISE 'the database''s encoding is %; the inbox needs UTF8', current_setting('server_encoding');
    END IF;
END $$;

CREATE SEQUENCE inbox.arrivals;

-- The store and the queue. A row is pending until it is either processed or dead.
CREATE TABLE inbox.webhook_events (
    source text COLLATE "C" NOT NULL,
    event_id text COLLATE "C" NOT NULL,
    event_type text, -- for a lookup, the status
    subject_id text COLLATE "C",
    received_at timestamptz NOT NULL DEFAULT now(),
    raw bytea NOT NULL,
    processed_at timestamptz,
    origin text NOT NULL DEFAULT 'webhook', -- or 'lookup' or 'hookfleet', by reconciliation
    arrival bigint NOT NULL DEFAULT nextval('inbox.arrivals'),
    failures integer NOT NULL DEFAULT 0,
    due_at timestamptz NOT NULL DEFAULT now(),
    dead_at timestamptz,
    last_error text,
    PRIMARY KEY (source, event_id)
);
CREATE INDEX webhook_events_due ON inbox.webhook_events (source, due_at, arrival)
    WHERE processed_at IS NULL AND dead_at IS NULL;
CREATE INDEX webhook_events_line ON inbox.webhook_events (subject_id, source, arrival)
    WHERE processed_at IS NULL AND dead_at IS NULL AND subject_id IS NOT NULL;
CREATE INDEX webhook_events_dead ON inbox.webhook_events (source, received_at)
    WHERE dead_at IS NOT NULL;

CREATE TABLE inbox.subjects (
    source text COLLATE "C" NOT NULL,
    subject_id text COLLATE "C" NOT NULL CHECK (
        octet_length(subject_id) BETWEEN 1 AND 255 AND subject_id !~ '[\x01-\x1f\x7f-\x9f]'
    ),
    state text, -- NULL until an event or a lookup gives it one
    final boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz,
    asked_at timestamptz NOT NULL DEFAULT '-infinity',
    PRIMARY KEY (source, subject_id)
);
CREATE INDEX subjects_open ON inbox.subjects (source, asked_at, created_at) WHERE NOT final;

CREATE TABLE inbox.follow_ups (
    source text COLLATE "C" NOT NULL,
    subject_id text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT now(),
    processed_at timestamptz,
    content_type text,
    content bytea, -- what was fetched
    failures integer NOT NULL DEFAULT 0,
    due_at timestamptz NOT NULL DEFAULT now(),
    dead_at timestamptz,
    last_error text,
    PRIMARY KEY (source, subject_id, name)
);
CREATE INDEX follow_ups_due ON inbox.follow_ups (source, due_at)
    WHERE processed_at IS NULL AND dead_at IS NULL;
CREATE INDEX follow_ups_dead ON inbox.follow_ups (source, queued_at) WHERE dead_at IS NOT NULL;

-- When a remote API may next be called. Replicas share it, and so share the rate limit.
CREATE TABLE inbox.pace (
    source text NOT NULL,
    remote text NOT NULL,
    next_call_at timestamptz NOT NULL,
    PRIMARY KEY (source, remote)
);

-- For applications: makes a subject known before any event, so that reconciliation asks about it.
CREATE FUNCTION inbox.register_subject(source text, subject_id text) RETURNS void LANGUAGE sql AS $$
    INSERT INTO inbox.subjects (source, subject_id) VALUES ($1, $2) ON CONFLICT DO NOTHING
$$;

-- Events are numbered in the order given, but inserted in the order of their keys, so that two
-- replicas with the same duplicates cannot deadlock. One with a problem is dead from the start.
CREATE FUNCTION inbox.store_events(sources text[], ids text[], types text[], subjects text[],
                                   origins text[], problems text[], bodies bytea[])
RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    INSERT INTO inbox.webhook_events
        (source, event_id, event_type, subject_id, origin, last_error, raw, arrival, dead_at)
    SELECT *, CASE WHEN problem IS NOT NULL THEN now() END
    FROM (
        SELECT *, nextval('inbox.arrivals') AS arrival
        FROM unnest(sources, ids, types, subjects, origins, problems, bodies)
            AS given (source, id, type, subject, origin, problem, raw)
    ) AS numbered
    ORDER BY source COLLATE "C", id COLLATE "C", arrival
    ON CONFLICT (source, event_id) DO NOTHING;
END $$;
