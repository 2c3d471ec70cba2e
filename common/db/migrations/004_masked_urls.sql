-- Many receivers take a key in the URL's path or query, which readers of the views must not see.

-- The rule of url_mask_keys() in common/rules/url.h.
CREATE FUNCTION hookfleet.mask_url(url text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (
    SELECT part[1] || regexp_replace(part[2], '/[^/]{16}.*', '/***') || part[3] || coalesce((
        SELECT string_agg(CASE WHEN parameter = '' THEN ''
                          ELSE coalesce(substring(parameter FROM '^([^=]*=)[^=]'), '') || '***' END,
                          '&' ORDER BY position)
        FROM string_to_table(part[4], '&') WITH ORDINALITY AS query (parameter, position)), '')
    FROM regexp_match(url, '^([^/]*//[^/?#]*)([^?#]*)([?]?)([^#]*)') AS part);

CREATE OR REPLACE VIEW hookfleet.webhook_list AS
SELECT id, account_id, hookfleet.mask_url(url) AS url, description, events, enabled, paused,
       created_at, deleted_at
FROM hookfleet.webhooks;
