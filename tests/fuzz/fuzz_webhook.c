/* Whatever the API accepts as a webhook can be signed for and addressed, and how it reads back is
 * accepted again without losing a credential. */
#include "api/rules/webhook.h"
#include "common/fields/table.h"
#include "common/rules/url.h"
#include "tests/fuzz/fuzz.h"

/* A hmac option that is left out reads back as its default, so compare the second trip too. */
static struct webhook *send_back(const struct webhook *webhook)
{
    g_autoptr(json_object) shown = json_object_new_object();
    webhook_show(webhook, 0, shown);
    json_object_object_del(shown, "publicKey");
    FOR_EACH_FIELD (field, &webhook_fields) {
        if (field->name && !field_is_settable(field))
            json_object_object_del(shown, field->name);
    }
    struct webhook *again = webhook_change(webhook, shown, &(GError *){NULL});
    g_assert_nonnull(again);
    return again;
}

static void check_round_trip(const struct webhook *webhook)
{
    g_autoptr(webhook_t) once = send_back(webhook);
    g_autoptr(webhook_t) twice = send_back(once);
    FOR_EACH_FIELD (field, &webhook_fields) {
        g_assert_false(field->traits & FIELD_SECRET && field_differs(field, webhook, once));
        g_assert_false(field_differs(field, once, twice));
    }
}

FUZZ
{
    GError *error = NULL;
    g_autoptr(json_object) changes = input_parse(bytes, &error);
    g_autoptr(webhook_t) blank = webhook_new_default();
    g_autoptr(webhook_t) webhook = changes ? webhook_change(blank, changes, &error) : NULL;
    if (error)
        json_object_put(refusal_document(error));
    if (!explained(webhook, &error) || !webhook)
        return;

    const char *whole = webhook->details->url_with_credentials;
    g_autoptr(url_t) url = url_parse(whole ? whole : webhook->url, NULL);
    g_assert_nonnull(url);
    struct signer *signer =
        signer_new(&webhook->signature, webhook->details->secret, NULL, 0, NULL);
    g_assert_nonnull(signer);
    signer_free(signer);
    check_round_trip(webhook);
}
