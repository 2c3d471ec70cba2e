#include "cli/client/members.h"

#include "cli/field_text.h"
#include "cli/options.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/fields/table.h"

static json_object *value_of(const struct invocation *invocation, const struct member *member,
                             const char *text, GError **error)
{
    if (member->style == AS_SWITCH)
        return json_object_new_boolean(true);
    int64_t instant = 0;
    if (member->form == FORM_TIME)
        return option_time(invocation, member->option, &instant, error)
                   ? json_object_new_string(time_format(instant).text)
                   : NULL;
    g_autofree char *upper = member->style == IN_UPPER_CASE ? g_ascii_strup(text, -1) : NULL;
    json_object *value = field_text_parse(member->form, upper ? upper : text, error);
    if (!value)
        g_prefix_error(error, "--%s: ", member->option);
    return value;
}

static bool read_into_tls(const struct invocation *invocation, const char *name,
                          json_object *request, GError **error)
{
    g_autofree char *option = g_strconcat("tls-", name, "-file", NULL);
    const char *path = invocation_option(invocation, option);
    if (!path)
        return true;
    g_autofree char *pem = text_read_file(path, error);
    if (!pem) {
        g_prefix_error(error, "--%s: ", option);
        return false;
    }
    if (!json_object_object_get(request, "tls"))
        json_object_object_add(request, "tls", json_object_new_object());
    json_set_text(json_object_object_get(request, "tls"), name, pem);
    return true;
}

static bool read_member(const struct invocation *invocation, const struct member *member,
                        json_object *request, GError **error)
{
    if (member->style == IN_TLS)
        return read_into_tls(invocation, member->option, request, error);
    g_autofree char *secret = NULL;
    if (member->style == OR_FROM_FILE && !option_secret(invocation, member->option, &secret, error))
        return false;
    const char *text = secret ? secret : invocation_option(invocation, member->option);
    if (!text)
        return true;

    /* An empty secret is a mistake for the API to name, and never a wish for a new one. */
    bool is_null = !*text && member->style != AS_SWITCH && !(secret && member->form == FORM_TEXT);
    json_object *value = is_null ? NULL : value_of(invocation, member, text, error);
    if (!is_null && !value)
        return false;
    g_autofree char *name = field_text_name(member->option);
    json_object_object_add(request, name, value);
    return true;
}

static bool read_fields(const struct invocation *invocation, json_object *request, GError **error)
{
    FOR_EACH_FIELD (field, invocation->command->fields) {
        if (!field_is_settable(field))
            continue;
        g_autofree char *option = field_text_flag(field->name);
        struct member member = {option, field->type->form,
                                field->traits & FIELD_SECRET ? OR_FROM_FILE : AS_TYPED};
        if (!read_member(invocation, &member, request, error))
            return false;
    }
    return true;
}

json_object *members_read(const struct invocation *invocation, const struct member *members,
                          GError **error)
{
    g_autoptr(json_object) request = json_object_new_object();
    if (invocation->command->fields && !read_fields(invocation, request, error))
        return NULL;
    for (const struct member *member = members; member && member->option; member++) {
        if (!read_member(invocation, member, request, error))
            return NULL;
    }
    return g_steal_pointer(&request);
}
