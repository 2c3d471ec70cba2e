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

static void take_name(struct arrival *arrival, const char *what,
                      const struct pointer_target *target, const char *label, char *field)
{
    g_autoptr(GError) error = NULL;
    if (target->unusable)
        complain(arrival, "%s at %s is not a number or 1 to %d bytes of printable text", what,
                 target->pointer->text, NAME_MAX_BYTES);
    else if (target->pointer)
        g_strlcpy(field, target->name, NAME_MAX_BYTES + 1);
    else if (label && *label && !event_name_copy(what, span_of_text(label), field, &error))
        complain(arrival, "%s", error->message);
}

static void scan(struct arrival *arrival, struct pointer_target *targets, size_t count)
{
    g_autoptr(GError) error = NULL;
    if (pointers_read(arrival->raw, targets, count, &error))
        return;
    complain(arrival, "%s", error->message);
    for (size_t i = 0; i < count; i++)
        *targets[i].name = '\0';
}

static void name_by_digest(struct arrival *arrival, const char *prefix, const char *context)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(digest, (const guchar *)arrival->raw.data, (gssize)arrival->raw.size);
    g_checksum_update(digest, (const guchar *)context, -1);
    g_snprintf(arrival->id, sizeof arrival->id, "%s:%s", prefix, g_checksum_get_string(digest));
}

void arrival_read(struct arrival *arrival, const struct source *source, const char *origin,
                  struct span body, struct arrival_labels labels)
{
    *arrival = (struct arrival){.source = source, .origin = origin, .raw = body};
    struct pointer_target targets[] = {
        {.pointer = source->id_pointer},
        {.pointer = source->type_pointer},
        {.pointer = source->subject_pointer},
    };
    scan(arrival, targets, G_N_ELEMENTS(targets));
    take_name(arrival, "the id", &targets[0], labels.id, arrival->id);
    take_name(arrival, "the type", &targets[1], labels.type, arrival->type);
    take_name(arrival, "the subject", &targets[2], NULL, arrival->subject);
    if (*arrival->id)
        return;
    complain(arrival, "there is no id in %s",
             source->id_pointer ? source->id_pointer->text : source->id_header);
    name_by_digest(arrival, "body", "");
}

void arrival_read_lookup(struct arrival *arrival, const struct source *source, const char *subject,
                         struct span answer)
{
    *arrival = (struct arrival){.source = source, .origin = ORIGIN_LOOKUP, .raw = answer};
    g_strlcpy(arrival->subject, subject, sizeof arrival->subject);
    struct pointer_target status = {.pointer = source->lookup->status_pointer};
    scan(arrival, &status, 1);
    take_name(arrival, "the status", &status, NULL, arrival->type);
    if (!*arrival->type)
        complain(arrival, "there is no status in %s", status.pointer->text);
    const struct state *state = state_for(source, true, arrival->type);
    g_autofree char *context = g_strjoin("\n", "", subject, state ? state->name : "", NULL);
    name_by_digest(arrival, ORIGIN_LOOKUP, context);
}

char *arrival_second_id(const struct arrival *arrival)
{
    if (!arrival->source->type_pointer || !*arrival->type ||
        strcmp(arrival->origin, ORIGIN_LOOKUP) == 0)
        return NULL;
    return g_strconcat(arrival->id, SECOND_ID_JOINT, arrival->type, NULL);
}
