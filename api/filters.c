#include "api/filters.h"

#include "common/fields/values.h"

static void point_to(const struct filter_texts *texts, struct search *search)
{
    search->event_type = *texts->type.text ? texts->type.text : NULL;
    if (*texts->event_id.given.text)
        search->event =
            (struct event_ids){texts->event_id.given.text, texts->event_id.decoded.text};
}

static bool read_statuses(const struct call *call, unsigned *statuses, GError **error)
{
    g_auto(GStrv) names = NULL;
    if (!query_list(call, "status", &names, error))
        return false;
    *statuses = *names ? 0 : IS_ANY;
    for (char **name = names; *name; name++) {
        if (!history_status_named(*name))
            return refuse_field(error, "status",
                                "must be PENDING, DELIVERED, FAILED or SKIPPED, or a comma list");
        *statuses |= history_status_named(*name);
    }
    return true;
}

bool filters_of_query(const struct call *call, struct filter_texts *texts, struct search *search,
                      GError **error)
{
    if (!read_statuses(call, &search->statuses, error) ||
        !query_text(call, "event", &texts->type, error) ||
        !query_event_id(call, &texts->event_id, error) ||
        !query_bool(call, "unresolved", &search->unresolved, error))
        return false;
    point_to(texts, search);
    return true;
}

static bool read_member(const struct call *call, const char *name, struct span *text,
                        GError **error)
{
    json_object *member = input_member(call->body, name);
    *text = member ? value_span(member) : (struct span){0};
    return !member || text->data || refuse_field(error, name, "must be a string");
}

bool filters_of_body(const struct call *call, struct filter_texts *texts, struct search *search,
                     GError **error)
{
    const char *status = NULL;
    struct span type;
    struct span event_id;
    if (!input_text(call->body, "status", NAME_MAX_BYTES, &status, error) ||
        !read_member(call, "event", &type, error) ||
        !query_text_of("event", type, &texts->type, error) ||
        !read_member(call, "eventId", &event_id, error) ||
        !query_event_id_of(event_id, &texts->event_id, error))
        return false;
    point_to(texts, search);
    search->statuses = IS_RESENDABLE & (status ? history_status_named(status) : IS_ANY);
    return search->statuses || refuse_field(error, "status", "must be FAILED or SKIPPED");
}
