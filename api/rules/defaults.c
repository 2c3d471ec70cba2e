#include "api/rules/defaults.h"

#include "api/rules/signing.h"
#include "api/rules/webhook.h"
#include "common/json/document.h"

bool defaults_check(const char *defaults, GError **error)
{
    static const char *const each_its_own[] = {"url", "uid", "secret"};
    if (!defaults)
        return true;
    g_autoptr(json_object) members = NULL;
    if (!json_document_parse(span_of_text(defaults), "the file", &members, error))
        return false;
    if (!json_object_is_type(members, json_type_object) || strlen(defaults) > INPUT_MAX_BYTES)
        return error_set(error, ERROR_INVALID, "the file must hold one object, of 64 KiB at most");
    for (size_t i = 0; i < G_N_ELEMENTS(each_its_own); i++) {
        if (input_has(members, each_its_own[i]))
            return refuse_field(error, each_its_own[i], "is each webhook's own, so has no default");
    }
    g_autoptr(json_object) as_a_request = input_parse(span_of_text(defaults), error);
    if (!as_a_request)
        return false;
    json_set_text(as_a_request, "url", WEBHOOK_STAND_IN_URL);
    g_autoptr(webhook_t) blank = webhook_new_default();
    g_autoptr(webhook_t) webhook = webhook_change(blank, as_a_request, error);
    return webhook != NULL;
}

json_object *defaults_fill_in(const char *defaults, json_object *request)
{
    json_object *filled = input_parse(span_of_text(defaults ? defaults : ""), NULL);
    if (input_has(request, "signature") &&
        !json_object_equal(input_member(request, "signature"), input_member(filled, "signature")))
        signing_drop_options(filled);
    json_object_iter member;
    json_object_object_foreachC(request, member)
    {
        json_object_object_add(filled, member.key, json_object_get(member.val));
    }
    return filled;
}
