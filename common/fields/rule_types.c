#include "common/fields/rule_types.h"

#include "common/json/document.h"

static char *check_filter(const struct field *field, json_object *given, GError **error)
{
    g_autoptr(filter_t) filter = filter_new(given, field->name, SELECT_FOR_WEBHOOK, error);
    return filter ? g_strdup(json_text(given)) : NULL;
}

static void load_filter(const struct field *field, const char *stored, void *member)
{
    struct stored_filter *filter = member;
    g_free(filter->text);
    filter_free(filter->rule);
    g_autoptr(json_object) value = json_document_of(stored);
    filter->text = g_strdup(stored);
    filter->rule = value ? filter_new(value, field->name, SELECT_FOR_WEBHOOK, NULL) : NULL;
}

static char *store_filter(const struct field *field G_GNUC_UNUSED, const void *member)
{
    return g_strdup(((const struct stored_filter *)member)->text);
}

const struct field_type type_filter = {
    .form = FORM_OBJECT,
    .size = sizeof(struct stored_filter),
    .check = check_filter,
    .show = json_document_of,
    .load = load_filter,
    .store = store_filter,
};

static char *check_template(const struct field *field, json_object *given, GError **error)
{
    g_autoptr(body_template_t) template =
        body_template_new(given, field->name, SELECT_FOR_WEBHOOK, error);
    return template ? g_strdup(json_text(given)) : NULL;
}

static void load_template(const struct field *field, const char *stored, void *member)
{
    struct stored_template *template = member;
    g_free(template->text);
    body_template_free(template->rule);
    g_autoptr(json_object) value = json_document_of(stored);
    template->text = g_strdup(stored);
    template->rule = value ? body_template_new(value, field->name, SELECT_FOR_WEBHOOK, NULL) : NULL;
}

static char *store_template(const struct field *field G_GNUC_UNUSED, const void *member)
{
    return g_strdup(((const struct stored_template *)member)->text);
}

const struct field_type type_template = {
    .form = FORM_JSON,
    .size = sizeof(struct stored_template),
    .check = check_template,
    .show = json_document_of,
    .load = load_template,
    .store = store_template,
};
