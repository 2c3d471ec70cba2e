-- Erasing an account, or an event's bodies (docs/security.md).
--
-- The API writes a tombstone. Whoever loads records from Kafka calls hold_erasures(), and then
-- passes over what has one. Once those who began before the tombstone have ended, it is `fenced`:
-- nothing more can arrive, and the recorder removes what is there. Tombstones stay, since a topic
-- can be read again at any time.

ALTER TABLE hookfleet.accounts
    ADD erasing boolean NOT NULL DEFAULT false,
    ADD kafka_copies_expire_at timestamptz;
CREATE INDEX ON hookfleet.accounts (id) WHERE erasing;

CREATE TABLE hookfleet.erased_accounts (
    hash bytea PRIMARY KEY, -- of its id
    is_fenced boolean NOT NULL DEFAULT false,
    ended_at timestamptz -- no event from before this belongs to a later account with the id
);
CREATE FUNCTION hookfleet.account_hash(id text) RETURNS bytea
LANGUAGE sql STABLE STRICT PARALLEL SAFE RETURN sha256(convert_to(id, getdatabaseencoding()));

CREATE TABLE hookfleet.erased_webhooks (
    id uuid PRIMARY KEY,
    is_emptied boolean NOT NULL DEFAULT false
);

CREATE TABLE hookfleet.erased_bodies (
    id uuid PRIMARY KEY,
    is_fenced boolean NOT NULL DEFAULT false,
    is_swept boolean NOT NULL DEFAULT false, -- false again whenever more news of it arrives
    skipped uuid[] NOT NULL DEFAULT '{}' -- deliveries that were taken out of the backlog
);
CREATE INDEX ON hookfleet.erased_bodies (id) WHERE NOT is_swept;

-- Rows that are gone cannot tell a directory so. It reads everything when this changes.
ALTER TABLE hookfleet.directory_version ADD erasures bigint NOT NULL DEFAULT 0;

-- The account that an operator's request was about.
ALTER TABLE hookfleet.idempotent_answers ADD account_id text COLLATE "C";

ALTER TABLE hookfleet.webhooks ADD account_from timestamptz;
CREATE OR REPLACE FUNCTION hookfleet.follow_account() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.account_enabled := coalesce(
        (SELECT enabled FROM hookfleet.accounts WHERE id = NEW.account_id FOR SHARE), true);
    NEW.account_from := (SELECT ended_at FROM hookfleet.erased_accounts
                         WHERE hash = hookfleet.account_hash(NEW.account_id));
    RETURN NEW;
END $$;

-- Whether there is any tombstone. Nobody ever waits for the lock: it only shows who is writing.
CREATE FUNCTION hookfleet.hold_erasures() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(104, 1);
    RETURN EXISTS (SELECT FROM hookfleet.erased_accounts)
        OR EXISTS (SELECT FROM hookfleet.erased_bodies);
END $$;

CREATE FUNCTION hookfleet.erasure_holders() RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT virtualtransaction FROM pg_locks
             WHERE locktype = 'advisory' AND (classid, objid, objsubid) = (104, 1, 2)
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database()));

CREATE FUNCTION hookfleet.fence_erasures() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    accounts bytea[] := ARRAY(
        SELECT hash FROM hookfleet.accounts a, hookfleet.erased_accounts
        WHERE erasing AND hash = hookfleet.account_hash(a.id) AND NOT is_fenced);
    bodies uuid[] := ARRAY(
        SELECT id FROM hookfleet.erased_bodies WHERE NOT is_swept AND NOT is_fenced LIMIT 10000);
    earlier text[];
BEGIN
    IF cardinality(accounts) + cardinality(bodies) > 0 THEN
        earlier := hookfleet.erasure_holders();
        WHILE earlier && hookfleet.erasure_holders() LOOP
            PERFORM pg_sleep(0.05);
        END LOOP;
        UPDATE hookfleet.erased_accounts SET is_fenced = true WHERE hash = ANY (accounts);
        UPDATE hookfleet.erased_bodies SET is_fenced = true WHERE id = ANY (bodies);
    END IF;
END $$;

-- A record holds its body's id as it is, ahead of the body.
CREATE FUNCTION hookfleet.carries_body(record bytea, body uuid) RETURNS boolean
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN position('\x3a10'::bytea || uuid_send(body) IN substring(record FOR 4096)) > 0;

-- Whoever parks a delivery that has been erased, it does not stay. Triggers run in the order of
-- their names, so it has been counted by now.
CREATE FUNCTION hookfleet.drop_erased() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF NOT hookfleet.hold_erasures() THEN
        RETURN NULL;
    END IF;
    WITH met AS (
        SELECT b.id, array_agg(delivery_id) AS ids FROM parked, LATERAL (
            SELECT id FROM hookfleet.erased_bodies
            WHERE id BETWEEN hookfleet.instant_first(delivery_id)
                AND hookfleet.instant_last(delivery_id) OFFSET 0) b
        WHERE hookfleet.carries_body(record, b.id) GROUP BY b.id
    ), noted AS (
        UPDATE hookfleet.erased_bodies b SET is_swept = false, skipped = skipped || ids
        FROM met WHERE b.id = met.id)
    DELETE FROM hookfleet.backlog WHERE delivery_id = ANY (ARRAY(
        SELECT unnest(ids) FROM met UNION ALL
        SELECT delivery_id FROM parked JOIN hookfleet.erased_webhooks w ON w.id = webhook_id));
    RETURN NULL;
END $$;
CREATE TRIGGER drop_erased AFTER INSERT ON hookfleet.backlog REFERENCING NEW TABLE AS parked
FOR EACH STATEMENT EXECUTE FUNCTION hookfleet.drop_erased();

-- The router of ordered webhooks writes history and lines itself, and then gives these of each delivery.
CREATE FUNCTION hookfleet.drop_erased_lines(ids uuid[], webhooks uuid[], bodies uuid[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    owners uuid[];
BEGIN
    IF NOT hookfleet.hold_erasures() THEN
        RETURN;
    END IF;
    PERFORM hookfleet.sweep_body(id) FROM hookfleet.erased_bodies WHERE id = ANY (bodies);
    owners := ARRAY(SELECT id FROM hookfleet.erased_webhooks WHERE id = ANY (webhooks));
    IF cardinality(owners) > 0 THEN
        DELETE FROM hookfleet.line_sets WHERE webhook_id = ANY (owners);
        DELETE FROM hookfleet.lines WHERE webhook_id = ANY (owners);
        DELETE FROM hookfleet.line_rows WHERE webhook_id = ANY (owners) AND delivery_id = ANY (ids);
        WITH gone AS (DELETE FROM hookfleet.deliveries
                      WHERE id = ANY (ids) AND webhook_id = ANY (owners) RETURNING body_id)
        DELETE FROM hookfleet.loose_bodies WHERE id = ANY (ARRAY(TABLE gone));
    END IF;
END $$;

-- Takes a delivery out of its line, wherever it stands. False if it is not there.
CREATE FUNCTION hookfleet.leave_line(webhook uuid, key bigint, delivery uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    place bigint;
    size integer;
    since timestamptz;
BEGIN
    PERFORM FROM hookfleet.line_sets WHERE webhook_id = webhook FOR UPDATE;
    DELETE FROM hookfleet.line_rows WHERE webhook_id = webhook AND line = key AND number = (
        SELECT min(number) FROM hookfleet.line_rows
        WHERE webhook_id = webhook AND line = key AND delivery_id = delivery)
    RETURNING number, octet_length(record) INTO place, size;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    IF EXISTS (SELECT FROM hookfleet.lines WHERE webhook_id = webhook AND line = key AND head = place)
    THEN
        since := hookfleet.move_head(webhook, key, place + 1);
    END IF;
    UPDATE hookfleet.line_sets SET count = count - 1, bytes = bytes - size,
        due_at = least(due_at, since), changed_in = pg_current_xact_id()
    WHERE webhook_id = webhook;
    DELETE FROM hookfleet.line_sets WHERE webhook_id = webhook AND count = 0
    AND coalesce(leased_until < now(), true);
    RETURN true;
END $$;

-- A pack holds other accounts' bodies too, so these events' bytes are overwritten where they lie.
CREATE FUNCTION hookfleet.blank_bodies(ids uuid[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    part record;
    kept bytea;
BEGIN
    FOR part IN
        SELECT pack_id, array_agg(pack_offset) AS starts, array_agg(size) AS sizes,
               sum(size) AS total
        FROM hookfleet.events WHERE id = ANY (ids) AND size > 0 GROUP BY pack_id ORDER BY pack_id
    LOOP
        SELECT bytes INTO kept FROM hookfleet.packs WHERE id = part.pack_id FOR UPDATE;
        CONTINUE WHEN NOT FOUND;
        IF part.total = octet_length(kept) THEN
            kept := '';
        ELSE
            FOR i IN 1 .. cardinality(part.starts) LOOP
                kept := overlay(kept PLACING decode(repeat('00', part.sizes[i]), 'hex')
                                FROM part.starts[i] + 1);
            END LOOP;
        END IF;
        UPDATE hookfleet.packs SET bytes = kept WHERE id = part.pack_id;
    END LOOP;
END $$;

-- Removes a body that has a tombstone, the answers to it, and its deliveries that are in the backlog.
CREATE FUNCTION hookfleet.sweep_body(erased uuid) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    low uuid := hookfleet.instant_first(erased);
    high uuid := hookfleet.instant_last(erased);
    made uuid[] := ARRAY(
        SELECT id FROM hookfleet.deliveries WHERE id BETWEEN low AND high AND body_id = erased);
    ended uuid[] := '{}';
    lined record;
BEGIN
    FOR lined IN
        SELECT id, webhook_id, line FROM hookfleet.deliveries
        WHERE id = ANY (made) AND line IS NOT NULL ORDER BY webhook_id
    LOOP
        -- It is there twice if its event has been read again.
        WHILE hookfleet.leave_line(lined.webhook_id, lined.line, lined.id) LOOP
            ended := ended || lined.id;
        END LOOP;
    END LOOP;
    WITH parked AS (
        DELETE FROM hookfleet.backlog
        WHERE delivery_id BETWEEN low AND high AND hookfleet.carries_body(record, erased)
        RETURNING delivery_id
    ), unsent AS (
        DELETE FROM hookfleet.outbox WHERE hookfleet.carries_body(record, erased) RETURNING erased)
    UPDATE hookfleet.erased_bodies
    SET skipped = skipped || ended || ARRAY(TABLE parked UNION ALL TABLE unsent)
    WHERE id = erased RETURNING skipped INTO ended;

    PERFORM hookfleet.blank_bodies(ARRAY[erased]);
    UPDATE hookfleet.events SET pack_id = hookfleet.instant_last(id), size = 0, attributes = NULL
    WHERE id = erased;
    DELETE FROM hookfleet.loose_bodies WHERE id = erased;
    UPDATE hookfleet.deliveries SET attempt_snippet = NULL
    WHERE id = ANY (made) AND attempt_snippet IS NOT NULL;
    UPDATE hookfleet.separate_attempts SET response_snippet = NULL
    WHERE delivery_id = ANY (made) AND response_snippet IS NOT NULL;
    UPDATE hookfleet.deliveries SET status = 'SKIPPED', reason = 'deleted', next_attempt_at = NULL
    WHERE id = ANY (ended) AND status = 'PENDING';
END $$;

-- Stops an account's deliveries and ends its keys. The caller has locked its row.
CREATE FUNCTION hookfleet.begin_erasure(account text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO hookfleet.erased_accounts VALUES (hookfleet.account_hash(account))
    ON CONFLICT (hash) DO UPDATE SET is_fenced = false;
    INSERT INTO hookfleet.erased_webhooks
    SELECT id FROM hookfleet.webhooks WHERE account_id = account ON CONFLICT DO NOTHING;
    DELETE FROM hookfleet.api_keys WHERE account_id = account;
    DELETE FROM hookfleet.console_links WHERE account_id = account;
    UPDATE hookfleet.webhooks SET deleted_at = now(), secrets = '', version = next
    FROM hookfleet.take_versions(account) WHERE id = webhook;
END $$;

-- Each of these three removes one batch, and says whether there was anything to do.

CREATE FUNCTION hookfleet.erase_deliveries(account text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    owners uuid[] := ARRAY(
        SELECT id FROM hookfleet.webhooks JOIN hookfleet.erased_webhooks USING (id)
        WHERE account_id = account AND NOT is_emptied LIMIT 200);
    ids uuid[];
    bodies uuid[];
BEGIN
    DELETE FROM hookfleet.backlog WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM hookfleet.backlog WHERE webhook_id = ANY (owners)
        LIMIT 500 FOR UPDATE SKIP LOCKED));
    IF FOUND THEN
        RETURN true;
    END IF;
    DELETE FROM hookfleet.line_sets WHERE webhook_id = ANY (owners);
    DELETE FROM hookfleet.lines WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM hookfleet.lines WHERE webhook_id = ANY (owners) LIMIT 2000));
    IF NOT FOUND THEN
        DELETE FROM hookfleet.line_rows WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM hookfleet.line_rows WHERE webhook_id = ANY (owners) LIMIT 500));
    END IF;
    IF FOUND THEN
        RETURN true;
    END IF;

    SELECT array_agg(id), array_agg(body_id) INTO ids, bodies FROM (
        SELECT id, body_id FROM hookfleet.deliveries WHERE webhook_id = ANY (owners) LIMIT 2000) d;
    IF ids IS NULL THEN
        UPDATE hookfleet.erased_webhooks SET is_emptied = true WHERE id = ANY (owners);
        RETURN FOUND;
    END IF;
    DELETE FROM hookfleet.deliveries WHERE id = ANY (ids);
    DELETE FROM hookfleet.separate_attempts WHERE delivery_id = ANY (ids);
    -- In Kafka, a body that the last release wrote names no account.
    WITH gone AS (DELETE FROM hookfleet.loose_bodies WHERE id = ANY (bodies) RETURNING id)
    INSERT INTO hookfleet.erased_bodies
    SELECT id, true, true FROM gone WHERE id NOT IN (SELECT unnest(ids)) ON CONFLICT DO NOTHING;
    RETURN true;
END $$;

CREATE FUNCTION hookfleet.erase_events(account text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    ids uuid[] := ARRAY(
        SELECT id FROM hookfleet.events
        WHERE hashtextextended(account_id, 0) = hashtextextended(account, 0) AND account_id = account
        LIMIT 500);
BEGIN
    PERFORM hookfleet.blank_bodies(ids);
    DELETE FROM hookfleet.loose_bodies WHERE id = ANY (ids);
    DELETE FROM hookfleet.events WHERE id = ANY (ids);
    RETURN FOUND;
END $$;

CREATE FUNCTION hookfleet.erase_requests(account text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM hookfleet.audit WHERE id = ANY (ARRAY(
        SELECT id FROM hookfleet.audit WHERE account_id = account AND action <> 'account.erase'
        LIMIT 2000));
    IF NOT FOUND THEN
        DELETE FROM hookfleet.idempotent_answers WHERE scope = account AND key = ANY (ARRAY(
            SELECT key FROM hookfleet.idempotent_answers WHERE scope = account LIMIT 2000));
    END IF;
    RETURN FOUND;
END $$;

-- What is left is small. The catalogue says where, so that a later table cannot be forgotten.
CREATE FUNCTION hookfleet.end_erasure(account text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    owners uuid[] := ARRAY(SELECT id FROM hookfleet.webhooks WHERE account_id = account);
    place record;
BEGIN
    FOR place IN
        SELECT relname, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
        WHERE relnamespace = 'hookfleet'::regnamespace AND relkind = 'r' AND NOT relispartition
        AND attname IN ('webhook_id', 'account_id') AND relname <> 'audit'
        ORDER BY relname = 'webhooks', relname
    LOOP
        EXECUTE format('DELETE FROM hookfleet.%I WHERE %I = ANY (%s)', place.relname, place.attname,
                       CASE place.attname WHEN 'webhook_id' THEN '$1' ELSE '$2' END)
        USING owners, ARRAY[account];
    END LOOP;
    DELETE FROM hookfleet.accounts WHERE id = account;
    UPDATE hookfleet.erased_accounts SET ended_at = clock_timestamp()
    WHERE hash = hookfleet.account_hash(account);
    UPDATE hookfleet.directory_version SET erasures = erasures + 1;
END $$;

-- Does one short piece of whatever is fenced, and says whether there was any. Statistics are stale
-- after a mass deletion, so the planner is left no choice but the indexes.
CREATE FUNCTION hookfleet.erase_some() RETURNS boolean LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_custom_plan
SET jit = off AS $$
DECLARE
    body uuid;
    account text;
    has_worked boolean := false;
BEGIN
    IF NOT pg_try_advisory_xact_lock(104, 2) THEN -- another recorder is at it
        RETURN false;
    END IF;
    FOR body IN
        SELECT id FROM hookfleet.erased_bodies b WHERE NOT is_swept AND is_fenced
        AND NOT EXISTS (SELECT FROM hookfleet.announcements WHERE b.id = ANY (body_ids))
        LIMIT 20 FOR UPDATE SKIP LOCKED
    LOOP
        PERFORM hookfleet.sweep_body(body);
        UPDATE hookfleet.erased_bodies SET is_swept = true WHERE id = body;
        has_worked := true;
    END LOOP;

    -- At random, so that a small account does not wait behind a large one.
    SELECT a.id INTO account FROM hookfleet.accounts a, hookfleet.erased_accounts
    WHERE erasing AND hash = hookfleet.account_hash(a.id) AND is_fenced ORDER BY random() LIMIT 1;
    IF NOT FOUND OR EXISTS (
        SELECT FROM hookfleet.announcements WHERE EXISTS (
            SELECT FROM hookfleet.webhooks WHERE account_id = account AND id = ANY (webhook_ids)))
    THEN
        RETURN has_worked;
    END IF;
    CASE
        WHEN hookfleet.erase_deliveries(account) THEN
        WHEN hookfleet.erase_events(account) THEN
        WHEN hookfleet.erase_requests(account) THEN
        ELSE PERFORM hookfleet.end_erasure(account);
    END CASE;
    RETURN true;
END $$;
