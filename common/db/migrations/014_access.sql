-- Who may do what, and who did (docs/security.md).

CREATE TABLE hookfleet.tokens (
    id uuid PRIMARY KEY,
    hash bytea NOT NULL UNIQUE,
    hint text NOT NULL,
    name text NOT NULL,
    scopes text[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

ALTER TABLE hookfleet.console_links ADD actor text;
CREATE INDEX ON hookfleet.console_links (account_id);

CREATE TABLE hookfleet.audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    actor_kind text NOT NULL,
    actor_id uuid, -- of a token or a key
    action text NOT NULL,
    account_id text COLLATE "C",
    webhook_id uuid,
    subject text, -- the id of whatever else it concerns
    changes json NOT NULL
);
CREATE INDEX ON hookfleet.audit (account_id, id);
CREATE INDEX ON hookfleet.audit (webhook_id, id) WHERE webhook_id IS NOT NULL;

ALTER TABLE hookfleet.accounts
    ADD enabled boolean NOT NULL DEFAULT true,
    ADD limits json NOT NULL
        DEFAULT '{"webhooks":10000,"settingsBytes":16777216,"maxConcurrency":null,"httpsOnly":false}';

-- Directories learn of changes through webhooks' versions, so each webhook carries what they need
-- to know of its account.
ALTER TABLE hookfleet.webhooks
    ADD account_enabled boolean NOT NULL DEFAULT true,
    ADD settings_bytes integer; -- NULL if the last release wrote the row

-- A statement that changes many rows takes their versions together: each update of the counter in
-- one transaction costs more than the one before.
CREATE OR REPLACE FUNCTION hookfleet.take_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' OR NEW.version <= OLD.version THEN
        UPDATE hookfleet.directory_version SET version = version + 1
        RETURNING version INTO NEW.version;
    END IF;
    RETURN NEW;
END $$;

-- Locks an account's live webhooks, and then the counter, as everybody must. Gives each its next
-- version.
CREATE FUNCTION hookfleet.take_versions(account text) RETURNS TABLE (webhook uuid, next bigint)
LANGUAGE plpgsql AS $$
DECLARE
    ids uuid[] := ARRAY(SELECT id FROM hookfleet.webhooks
                        WHERE account_id = account AND deleted_at IS NULL ORDER BY id FOR UPDATE);
    before bigint;
BEGIN
    UPDATE hookfleet.directory_version SET version = version + cardinality(ids)
    RETURNING version - cardinality(ids) INTO before;
    RETURN QUERY SELECT id, before + place FROM unnest(ids) WITH ORDINALITY AS each (id, place);
END $$;

CREATE FUNCTION hookfleet.pass_on_enabled() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE hookfleet.webhooks SET account_enabled = NEW.enabled, version = next
    FROM hookfleet.take_versions(NEW.id) WHERE id = webhook;
    RETURN NULL;
END $$;
CREATE TRIGGER pass_on_enabled AFTER UPDATE OF enabled ON hookfleet.accounts
FOR EACH ROW WHEN (OLD.enabled <> NEW.enabled) EXECUTE FUNCTION hookfleet.pass_on_enabled();

-- Triggers run in the order of their names, so this locks the account before the counter.
CREATE FUNCTION hookfleet.follow_account() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.account_enabled := coalesce(
        (SELECT enabled FROM hookfleet.accounts WHERE id = NEW.account_id FOR SHARE), true);
    RETURN NEW;
END $$;
CREATE TRIGGER follow_account BEFORE INSERT ON hookfleet.webhooks
FOR EACH ROW EXECUTE FUNCTION hookfleet.follow_account();
