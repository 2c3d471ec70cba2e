/* Whatever the API accepts as a webhook can be signed for and addressed, and how it reads back is
 * accepted again without losing a credential. */
#include "api/rules/webhook.h"
#include "common/rules/url.h"
#include "tests/fuzz/fuzz.h"

static char *credentials_of(const struct webhook_form *webhook)
{
    return g_strjoin("\n", webhook->secret, json_text(webhook->headers),
                     webhook->url_with_credentials, NULL);
}

static void check_round_trip(struct webhook_form *webhook)
{
    static const char *const read_only[] = {"id", "publicKey", "rotationEndsAt", "createdAt",
                                            "updatedAt"};
    g_autoptr(json_object) shown = json_object_new_object();
    webhook_form_show(webhook, 0, shown);
    for (size_t i = 0; i < G_N_ELEMENTS(read_only); i++)
        json_object_object_del(shown, read_only[i]);

    g_autofree char *before = credentials_of(webhook);
    g_assert_true(webhook_form_apply(webhook, shown, &(GError *){NULL}));
    g_autofree char *after = credentials_of(webhook);
    g_assert_cmpstr(before, ==, after);
}

FUZZ
{
    GError *error = NULL;
    g_autoptr(json_object) changes = input_parse(bytes, &error);
    g_autoptr(webhook_form_t) webhook = webhook_form_new(uuid_floor(0));
    bool accepted = changes && webhook_form_apply(webhook, changes, &error);
    if (error)
        json_object_put(refusal_document(error));
    if (!explained(accepted, &error))
        return;

    const char *whole = webhook->url_with_credentials;
    g_autoptr(url_t) url = url_parse(whole ? whole : webhook->url, NULL);
    g_assert_nonnull(url);
    struct signer *signer = signer_new(&webhook->signature, webhook->secret, NULL, 0, NULL);
    g_assert_nonnull(signer);
    signer_free(signer);
    check_round_trip(webhook);
}
