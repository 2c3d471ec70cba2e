-- What travels with an event beside its body, in the form of common/rules/attributes.h.
ALTER TABLE hookfleet.bodies ADD COLUMN attributes text;

-- A CloudEvent's source, which is part of its identity. NULL for any other event.
CREATE FUNCTION hookfleet.event_source(body_id uuid) RETURNS text
LANGUAGE sql STABLE STRICT PARALLEL SAFE AS $$
    SELECT substring(attributes FROM '(?n)^(?:ce-)?source: (.*)$')
    FROM hookfleet.bodies WHERE id = body_id
$$;
