#include "inbox/rules/arrival.h"

#include "common/rules/event_json.h"
#include "inbox/rules/state.h"

/* The first problem is the one that is kept. */
G_GNUC_PRINTF(2, 3) static void complain(struct arrival *arrival, const char *format, ...)
{
    if (*arrival->problem)
        return;
    va_list args;
    va_start(args, format);
    g_vsnprintf(arrival->problem, sizeof arrival->problem, format, args);
    va_end(args);
    const char *end = NULL;
    g_utf8_validate(arrival->problem, -1, &end); /* it may have been cut inside a character */
    arrival->problem[end - arrival->problem] = '\0';
}

/* An absent value, null and "" leave the field empty. */
static void take_name(struct arrival *arrival, const char *what, struct json_body *body,
                      const struct pointer *pointer, const char *label, char *field)
{
    g_autoptr(GError) error = NULL;
    if (!pointer) {
        if (label && *label && !event_name_copy(what, span_of_text(label), field, &error))
            complain(arrival, "%s", error->message);
        return;
    }
    struct json_value value = json_body_get(body, pointer);
    if (value.kind == JSON_NULL || value.text.size == 0)
        return;
    if ((value.kind != JSON_STRING && value.kind != JSON_NUMBER) ||
        !event_name_copy(what, value.text, field, NULL))
        complain(arrival, "%s at %s is not a number or 1 to %d bytes of printable text", what,
                 pointer->text, NAME_MAX_BYTES);
}

static struct json_body scan(struct arrival *arrival)
{
    struct json_body body = json_body_of(arrival->raw, arrival->source->pointers);
    g_autoptr(GError) error = NULL;
    if (!json_body_check(&body, &error))
        complain(arrival, "%s", error->message);
    return body;
}

static void name_by_digest(struct arrival *arrival, const char *prefix, const char *context)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(digest, (const guchar *)arrival->raw.data, (gssize)arrival->raw.size);
    g_checksum_update(digest, (const guchar *)context, -1);
    g_snprintf(arrival->id, sizeof arrival->id, "%s:%s", prefix, g_checksum_get_string(digest));
}

/* A source may be any URI, so one that is no fit name goes by its hash. */
static void take_ce_source(struct arrival *arrival, struct json_body *body, const char *label)
{
    const struct source *source = arrival->source;
    struct span text = span_of_text(label);
    if (!label && json_body_get(body, source->ce_version_pointer).kind == JSON_STRING)
        text = json_body_get(body, source->ce_source_pointer).text;
    if (text.size == 0 || event_name_copy("", text, arrival->ce_source, NULL))
        return;
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text.data, text.size);
    g_snprintf(arrival->ce_source, sizeof arrival->ce_source, "sha256:%s", digest);
}

void arrival_read(struct arrival *arrival, const struct source *source, const char *origin,
                  struct span body, struct arrival_labels labels)
{
    *arrival = (struct arrival){
        .source = source, .origin = origin, .raw = body, .headers = labels.headers};
    if (labels.problem)
        complain(arrival, "%s", labels.problem);
    g_auto(json_body_t) json = scan(arrival);
    take_name(arrival, "the id", &json, source->id_pointer, labels.id, arrival->id);
    take_name(arrival, "the type", &json, source->type_pointer, labels.type, arrival->type);
    if (!*arrival->type && source->second_type_pointer)
        take_name(arrival, "the type", &json, source->second_type_pointer, NULL, arrival->type);
    arrival->type_is_in_body = source->type_pointer && *arrival->type;
    if (!*arrival->type)
        take_name(arrival, "the type", &json, NULL, labels.ce_type, arrival->type);
    take_name(arrival, "the subject", &json, source->subject_pointer, labels.subject,
              arrival->subject);
    take_ce_source(arrival, &json, labels.ce_source);
    if (!*arrival->id)
        take_name(arrival, "the id", &json, NULL, labels.ce_id, arrival->id);
    if (!*arrival->id)
        name_by_digest(arrival, "body", "");
}

void arrival_read_lookup(struct arrival *arrival, const struct source *source, const char *subject,
                         struct span answer)
{
    *arrival = (struct arrival){.source = source, .origin = ORIGIN_LOOKUP, .raw = answer};
    g_strlcpy(arrival->subject, subject, sizeof arrival->subject);
    const struct pointer *status = source->subject_lookup->status_pointer;
    g_auto(json_body_t) json = scan(arrival);
    take_name(arrival, "the status", &json, status, NULL, arrival->type);
    if (!*arrival->type)
        complain(arrival, "there is no status in %s", status->text);
    const struct state *state = state_for(source, true, arrival->type);
    g_autofree char *context = g_strjoin("\n", "", subject, state ? state->name : "", NULL);
    name_by_digest(arrival, ORIGIN_LOOKUP, context);
}
