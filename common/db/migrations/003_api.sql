-- What the API keeps for itself.

-- Tokens are long and random, so SHA-256 is enough to make a copy of these tables useless.
CREATE TABLE hookfleet.api_keys (
    id uuid PRIMARY KEY,
    account_id text COLLATE "C" NOT NULL REFERENCES hookfleet.accounts,
    hash bytea NOT NULL UNIQUE,
    hint text NOT NULL, -- the key's last characters, to tell keys apart
    description text,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
CREATE INDEX ON hookfleet.api_keys (account_id, id);

CREATE TABLE hookfleet.console_links (
    hash bytea PRIMARY KEY,
    account_id text COLLATE "C" NOT NULL REFERENCES hookfleet.accounts,
    read_only boolean NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON hookfleet.console_links (expires_at);

-- Each account's current minute. Unlogged, so that counting a request waits for no disk: a crash
-- only starts the minute afresh.
CREATE UNLOGGED TABLE hookfleet.request_counts (
    account_id text COLLATE "C" PRIMARY KEY,
    resets_at timestamptz NOT NULL,
    used integer NOT NULL
);

CREATE TABLE hookfleet.idempotent_answers (
    scope text COLLATE "C" NOT NULL, -- the account, or '' for the operator's own routes
    key text COLLATE "C" NOT NULL,
    answer bytea, -- encrypted; NULL only inside the transaction that makes it
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (scope, key)
);
CREATE INDEX ON hookfleet.idempotent_answers (expires_at);

-- Deliveries that the API has committed and Kafka has not acknowledged yet.
CREATE TABLE hookfleet.outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    webhook_id uuid NOT NULL,
    record bytea NOT NULL, -- a hookfleet.v1.Delivery
    created_at timestamptz NOT NULL DEFAULT now()
);
