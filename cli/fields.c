/* `fields`: the tables of common/fields/, for people and for tools. */
#include "cli/options.h"
#include "cli/output/print.h"
#include "cli/output/table.h"
#include "common/fields/account.h"
#include "common/fields/table.h"
#include "common/fields/webhook.h"

#include <stdlib.h>

static const char *const form_names[] = {
    [FORM_TEXT] = "text",     [FORM_FLAG] = "boolean", [FORM_INTEGER] = "integer",
    [FORM_NUMBER] = "number", [FORM_TIME] = "time",    [FORM_LIST] = "list",
    [FORM_OBJECT] = "object", [FORM_JSON] = "json",
};

static void add_limit(json_object *row, const char *key, double limit)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.15g", limit);
    json_object_object_add(row, key, limit > 0 ? json_object_new_double_s(limit, text) : NULL);
}

static json_object *names_of(const struct field_choice *choices)
{
    json_object *names = choices ? json_object_new_array() : NULL;
    for (; choices && choices->name; choices++)
        json_object_array_add(names, json_object_new_string(choices->name));
    return names;
}

static void add_rows(json_object *rows, const struct field_table *table)
{
    FOR_EACH_FIELD (field, table) {
        if (!field->name)
            continue;
        json_object *row = json_object_new_object();
        json_set_text(row, "of", table->noun);
        json_set_text(row, "name", field->name);
        json_set_text(row, "type", form_names[field->type->form]);
        json_object_object_add(row, "default", field_show(field, field->fallback));
        add_limit(row, "least", field->least);
        add_limit(row, "most", field->most);
        json_object_object_add(row, "choices", names_of(field->choices));
        json_set_bool(row, "settable", field_is_settable(field));
        json_set_bool(row, "required", field->traits & FIELD_REQUIRED);
        json_set_bool(row, "secret", field->traits & FIELD_SECRET);
        json_set_text(row, "meaning", field_is_settable(field) ? field->help : "read only");
        json_object_array_add(rows, row);
    }
}

static int run_fields(const struct invocation *invocation)
{
    static const struct column columns[] = {
        {"OF", "of"},       {"FIELD", "name"}, {"TYPE", "type"},       {"DEFAULT", "default"},
        {"LEAST", "least"}, {"MOST", "most"},  {"MEANING", "meaning"}, {0}};
    g_autoptr(json_object) rows = json_object_new_array();
    add_rows(rows, &account_fields);
    add_rows(rows, &webhook_fields);
    if (invocation_option(invocation, "json"))
        print_json(rows);
    else
        print_rows(rows, columns, "");
    return EXIT_SUCCESS;
}

const struct command fields_command = {
    .name = "fields",
    .summary = "Lists the fields of an account and of a webhook, with their defaults and limits.",
    .example = "hookfleet fields",
    .options = (const struct command_option[]){JSON_OPTION, {0}},
    .run = run_fields,
};
