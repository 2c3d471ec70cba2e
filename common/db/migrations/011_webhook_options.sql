-- What a webhook can ask for, and the catalogue of event types. JSON is kept as text, since jsonb
-- would reorder a template's members and respell its numbers.

ALTER TABLE hookfleet.webhooks
    ADD COLUMN filter text,
    ADD COLUMN template text,
    ADD COLUMN credentials bytea; -- its auth and tls, encrypted

ALTER TYPE hookfleet.reason ADD VALUE 'oversized';
ALTER TYPE hookfleet.attempt_error ADD VALUE 'token';

CREATE TABLE hookfleet.event_types (
    name text COLLATE "C" PRIMARY KEY,
    description text,
    schema text,
    example text,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
