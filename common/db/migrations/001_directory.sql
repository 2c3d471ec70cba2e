-- Accounts and webhooks: the directory that producers and dispatchers hold in memory.

CREATE FUNCTION hookfleet.unix_ms(instant timestamptz) RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE
RETURN floor(extract(epoch FROM instant) * 1000);

-- One row. A change takes its version from here and holds the row until it commits, so versions
-- become visible in order and a reader that has seen version N has missed nothing below it.
CREATE TABLE hookfleet.directory_version (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version bigint NOT NULL
);
INSERT INTO hookfleet.directory_version (version) VALUES (0);

CREATE FUNCTION hookfleet.take_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE hookfleet.directory_version SET version = version + 1 RETURNING version INTO NEW.version;
    RETURN NEW;
END $$;

CREATE TABLE hookfleet.accounts (
    id text COLLATE "C" PRIMARY KEY,
    version bigint NOT NULL UNIQUE,
    requests_per_minute integer NOT NULL DEFAULT 6000,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE TRIGGER take_version BEFORE INSERT ON hookfleet.accounts
FOR EACH ROW EXECUTE FUNCTION hookfleet.take_version();

CREATE TABLE hookfleet.webhooks (
    id uuid PRIMARY KEY,
    version bigint NOT NULL UNIQUE,
    account_id text COLLATE "C" NOT NULL REFERENCES hookfleet.accounts,
    url text NOT NULL, -- with any credentials masked
    description text,
    events text[], -- names and globs; NULL means all
    enabled boolean NOT NULL DEFAULT true,
    paused boolean NOT NULL DEFAULT false,
    active_from timestamptz,
    secrets bytea NOT NULL, -- a hookfleet.v1.WebhookSecrets, encrypted
    rotation_ends_at timestamptz,
    signature text NOT NULL DEFAULT 'standard' CHECK (signature IN ('standard', 'ed25519', 'hmac')),
    signed_content text,
    signature_format text,
    signature_header text,
    timestamp_header text,
    retry_policy text NOT NULL DEFAULT 'standard' CHECK (retry_policy IN ('standard', 'brief')),
    retry_delays_ms bigint[], -- NULL means the policy's
    honor_retry_after boolean NOT NULL DEFAULT false,
    timeout_seconds integer NOT NULL DEFAULT 15 CHECK (timeout_seconds BETWEEN 1 AND 60),
    max_concurrency integer NOT NULL DEFAULT 100 CHECK (max_concurrency > 0),
    rate_per_second double precision CHECK (rate_per_second > 0),
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    deleted_at timestamptz -- the row stays, for its history and to tell readers of the deletion
);
CREATE INDEX ON hookfleet.webhooks (account_id, id);
CREATE TRIGGER take_version BEFORE INSERT OR UPDATE ON hookfleet.webhooks
FOR EACH ROW EXECUTE FUNCTION hookfleet.take_version();
