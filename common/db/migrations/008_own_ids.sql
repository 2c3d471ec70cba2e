-- What a team brings along when it moves in: its own ids and notes, and what its receivers expect.

ALTER TABLE hookfleet.accounts
    ADD name text,
    ADD metadata json NOT NULL DEFAULT '{}'; -- jsonb would reorder the keys

ALTER TABLE hookfleet.webhooks
    ADD uid text COLLATE "C",
    ADD metadata json NOT NULL DEFAULT '{}',
    ADD header_prefixes text[] NOT NULL DEFAULT '{webhook}',
    DROP CONSTRAINT webhooks_retry_policy_check,
    ADD CONSTRAINT webhooks_retry_policy_check
        CHECK (retry_policy IN ('standard', 'brief', 'persistent'));

-- A deleted webhook keeps its uid, so that its history is found by it until another takes it.
CREATE UNIQUE INDEX webhooks_uid ON hookfleet.webhooks (account_id, uid)
WHERE uid IS NOT NULL AND deleted_at IS NULL;
CREATE INDEX webhooks_deleted_uid ON hookfleet.webhooks (account_id, uid, id)
WHERE uid IS NOT NULL AND deleted_at IS NOT NULL;
