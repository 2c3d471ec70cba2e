-- The application's side of the example: its tables, and the handler that inbox.json names.
CREATE SCHEMA contracts;

CREATE TABLE contracts.contracts (
    transaction_id text PRIMARY KEY,
    reference text, -- the application's own, which it gave the provider as metadata
    state text
);

CREATE TABLE contracts.notices (
    transaction_id text NOT NULL,
    kind text NOT NULL,
    received_at timestamptz NOT NULL
);

CREATE FUNCTION contracts.on_event(event jsonb, raw bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    body jsonb := convert_from(raw, 'UTF8')::jsonb;
BEGIN
    IF event->>'subjectId' IS NULL THEN
        RETURN; -- such as a test event
    END IF;

    -- A lookup's answer carries the metadata, which links a contract whose events were all lost.
    INSERT INTO contracts.contracts AS known
    VALUES (event->>'subjectId', body#>>'{metadata,reference}', event->>'state')
    ON CONFLICT (transaction_id) DO UPDATE
    SET state = excluded.state, reference = coalesce(excluded.reference, known.reference);

    IF event->>'eventType' = 'TRANSACTION.DEADLINE_APPROACHING' THEN
        INSERT INTO contracts.notices
        VALUES (event->>'subjectId', 'deadline', (event->>'receivedAt')::timestamptz);
    END IF;
END $$;
