/* JSON Lines, or objects laid out in any other way that `emit` reads. */
#include "cli/transfer/sources.h"

#include "cli/emit/event_reader.h"
#include "cli/transfer/cells.h"
#include "cli/transfer/headings.h"
#include "common/fields/values.h"
#include "common/json/document.h"

/* A file that was made from a table has strings for everything, and ids that became numbers. */
static json_object *value_for(enum field_form form, json_object *given, GError **error)
{
    struct span text = value_span(given);
    if (text.data && strlen(text.data) != text.size) {
        error_report(error, ERROR_INVALID, "holds a NUL");
        return NULL;
    }
    if (text.data && form != FORM_JSON)
        return text.size ? cell_parse(form, text.data, false, error) : NULL;
    if (form == FORM_TEXT && value_is_number(given))
        return json_object_new_string(json_text(given));
    if (form == FORM_TEXT && given) {
        error_report(error, ERROR_INVALID, "must be a string");
        return NULL;
    }
    return json_object_get(given);
}

static void read_member(struct plan *plan, struct origin origin, json_object_iter member,
                        json_object *row)
{
    g_autoptr(GError) error = NULL;
    const struct heading *heading = heading_named(member.key);
    json_object *value = NULL;
    if (!heading)
        error_report(&error, ERROR_INVALID, PLAN_UNKNOWN_FIELD);
    else if (json_object_object_get_ex(row, heading->name, NULL))
        error_report(&error, ERROR_INVALID, "is there twice");
    else
        value =
            value_for(heading->field ? heading->field->type->form : FORM_TEXT, member.val, &error);
    if (heading && !error)
        json_object_object_add(row, heading->name, value);
    else
        plan_add_mistake(plan, origin, member.key, "%s", error->message);
}

static void read_object(struct plan *plan, size_t line, struct span text)
{
    g_autofree char *name = g_strdup_printf("line %zu", line);
    struct origin origin = {line, name};
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) given = NULL;
    if (!json_document_parse(text, "the object", &given, &error)) {
        plan_add_mistake(plan, origin, NULL, "%s", error->message);
        return;
    }
    g_autoptr(json_object) row = json_object_new_object();
    json_object_iter member;
    json_object_object_foreachC(given, member)
    {
        if (!heading_is_ignored(member.key, plan->ignored))
            read_member(plan, origin, member, row);
    }
    plan_add_row(plan, origin, row, NULL);
}

bool json_source_is_named(const char *path)
{
    return g_regex_match_simple("\\.(json|jsonl|ndjson)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool json_source_read(const char *text, struct plan *plan, GError **error)
{
    if (!*text)
        return error_set(error, ERROR_INVALID, "the file is empty");
    FILE *input = fmemopen((char *)text, strlen(text), "r");
    g_autoptr(event_reader_t) reader = event_reader_new(input);
    event_reader_set_noun(reader, "item");
    struct span object = {0};
    bool is_sound = false;
    while ((is_sound = event_reader_next(reader, &object, error)) && object.data)
        read_object(plan, event_reader_line(reader), object);
    fclose(input);
    return is_sound;
}
