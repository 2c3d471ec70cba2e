-- Disabling a webhook that keeps failing, and notices (recorder/trouble/). Times in bigint columns
-- are Unix milliseconds, and 0 is never.

ALTER TABLE hookfleet.webhooks
    ADD COLUMN disable_after text, -- a duration, or 'off'; NULL means the recorder's setting
    ADD COLUMN disable_on_gone boolean NOT NULL DEFAULT false,
    ADD COLUMN disabled_reason text,
    ADD COLUMN judged_from timestamptz; -- no attempt before this counts against it

CREATE INDEX ON hookfleet.webhooks (created_at) WHERE disable_after <> 'off' OR disable_on_gone;

CREATE FUNCTION hookfleet.judge_anew() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.judged_from := clock_timestamp();
    IF NEW.enabled THEN
        NEW.disabled_reason := NULL;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER judge_anew BEFORE UPDATE ON hookfleet.webhooks FOR EACH ROW
WHEN (NEW.enabled > OLD.enabled OR NEW.paused < OLD.paused OR NEW.url <> OLD.url
      OR NEW.disable_after IS DISTINCT FROM OLD.disable_after)
EXECUTE FUNCTION hookfleet.judge_anew();

-- How the attempts of a watched webhook have gone. The columns up to `error_detail` are those of
-- recorder/trouble/streak.h. Every batch of history updates its rows, so pages keep room for that.
CREATE TABLE hookfleet.streaks (
    webhook_id uuid PRIMARY KEY,
    succeeded_at bigint NOT NULL,
    failing_since bigint NOT NULL,
    failed_at bigint NOT NULL,
    failures bigint NOT NULL,
    gone_at bigint NOT NULL,
    exhausted_at bigint NOT NULL,
    exhausted_since bigint NOT NULL,
    exhausted bigint NOT NULL,
    http_status integer,
    error text,
    error_detail text,
    told_failing_since bigint NOT NULL DEFAULT 0,
    told_exhausted_at bigint NOT NULL DEFAULT 0,
    due_at timestamptz -- when it is next to be judged
) WITH (fillfactor = 50);
CREATE INDEX ON hookfleet.streaks (due_at) WHERE due_at IS NOT NULL;

-- Since when failures from `first` to `last` are known to be unbroken, given the newest success.
CREATE FUNCTION hookfleet.unbroken_since(first bigint, last bigint, success bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN first > success THEN first WHEN last > success THEN last END;

-- Notices on their way to the events topic.
CREATE TABLE hookfleet.notices (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    webhook_id uuid NOT NULL,
    event_id text COLLATE "C" NOT NULL,
    body text NOT NULL,
    sent_at timestamptz -- of the last try, whose outcome is not known
);
