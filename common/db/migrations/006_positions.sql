-- How far a topic has been loaded into this database (common/loader/loader.h). A row changes in
-- the transaction that writes what was read, so it goes back whenever that does. Deleting it has
-- the partition read again from its start.
CREATE TABLE hookfleet.positions (
    reader text COLLATE "C" NOT NULL,
    topic text COLLATE "C" NOT NULL,
    partition integer NOT NULL,
    next_offset bigint NOT NULL,
    landmark_offset bigint NOT NULL, -- with the next, tells this topic from one made anew
    landmark_time bigint NOT NULL,
    PRIMARY KEY (reader, topic, partition)
);

-- Set if a day's rows came in late. Its retention then counts from here, and not from its end.
ALTER TABLE hookfleet.days ADD COLUMN kept_from timestamptz;

-- Makes sure of the partitions for an instant's day, even if that day has been dropped. `trail` is
-- how long the rows that are about to be written have waited for the recorder.
CREATE FUNCTION hookfleet.keep_day(instant timestamptz, brings_events boolean, trail interval)
RETURNS void LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    day_end timestamptz := instant::date + 1;
    due timestamptz := least(now(), CASE WHEN NOT brings_events THEN day_end + trail END);
    slack constant interval := '1 minute'; -- so that recorders seldom wait for each other here
BEGIN
    IF NOT hookfleet.open_day(instant) THEN
        DELETE FROM hookfleet.days WHERE day = instant::date AND dropped_at IS NOT NULL;
        PERFORM hookfleet.open_day(instant);
    END IF;
    UPDATE hookfleet.days SET kept_from = due + slack
    WHERE day = instant::date AND coalesce(kept_from, day_end + slack) < due;
END $$;
