#include "inbox/rules/intake.h"

#include "common/base/json.h"
#include "common/rules/webhook_id.h"
#include "inbox/rules/form.h"
#include "inbox/rules/gzip.h"

/* What is known of the request as it is read. */
struct reading {
    struct intake *intake;
    const struct source *source;
    const struct sender_request *request;
    struct authenticity authenticity;
    struct span body; /* as far as it has been decoded */
    GError *fault;    /* why it could be decoded no further */
};

static void replace_body(struct reading *reading, GBytes *decoded)
{
    g_clear_pointer(&reading->intake->decoded, g_bytes_unref);
    reading->intake->decoded = decoded;
    reading->body = span_of_bytes(decoded);
}

/* Senders sign the bytes that they send, or those that they compressed. */
static enum refusal authenticate(struct reading *reading, int64_t now)
{
    static const enum refusal refusals[] = {[VERDICT_AUTHENTIC] = REFUSAL_NONE,
                                            [VERDICT_UNSIGNED] = REFUSAL_UNSIGNED,
                                            [VERDICT_WRONG_KEY] = REFUSAL_WRONG_KEY,
                                            [VERDICT_STALE] = REFUSAL_CLOCK_SKEW};
    const struct source *source = reading->source;
    reading->authenticity = authenticity_of(source, reading->request, reading->body, now);
    enum verdict verdict = reading->authenticity.verification.verdict;
    bool may_sign_plain = verdict == VERDICT_WRONG_KEY && !source->token_header;
    if (!gzip_is_named(sender_header(reading->request, "Content-Encoding")) ||
        (verdict != VERDICT_AUTHENTIC && !may_sign_plain))
        return refusals[verdict];

    GBytes *plain = gzip_inflate(reading->body, source->max_body, &reading->fault);
    if (error_is(reading->fault, ERROR_TOO_LARGE)) {
        reading->intake->detail = g_strdup(reading->fault->message);
        return REFUSAL_TOO_LARGE;
    }
    if (plain)
        replace_body(reading, plain);
    if (plain && may_sign_plain)
        reading->authenticity = authenticity_of(source, reading->request, reading->body, now);
    return refusals[reading->authenticity.verification.verdict];
}

/* curl, among others, calls JSON a form unless it is told otherwise. */
static bool is_form(const struct reading *reading)
{
    if (reading->authenticity.is_form)
        return true;
    if (!form_is_named(sender_header(reading->request, "Content-Type")))
        return false;
    struct span text = json_skip_lead(reading->body);
    return text.size && !strchr("{[\"", *text.data) && memchr(text.data, '=', text.size);
}

static void decode_form(struct reading *reading)
{
    g_autoptr(GArray) fields =
        !reading->fault && is_form(reading) ? form_parse(reading->body, &reading->fault) : NULL;
    if (fields)
        replace_body(reading, form_to_json(fields));
}

static char *slack_challenge(const struct source *source, struct json_body *body)
{
    struct json_value type = json_body_get(body, source->challenge_type_pointer);
    struct json_value challenge = json_body_get(body, source->challenge_pointer);
    return span_equal(type.text, span_of_text("url_verification")) && challenge.kind == JSON_STRING
               ? g_strndup(challenge.text.data, challenge.text.size)
               : NULL;
}

static enum refusal answer_meta(struct intake *intake, const struct source *source,
                                const char *query_text)
{
    g_autoptr(GArray) query = form_parse(span_of_text(query_text), NULL);
    const char *challenge = form_get(query, "hub.challenge");
    const char *token = form_get(query, "hub.verify_token");
    if (!challenge || g_strcmp0(form_get(query, "hub.mode"), "subscribe") != 0)
        return REFUSAL_METHOD;
    if (!token || !secret_equals(source->verify_token, token))
        return REFUSAL_VERIFY_TOKEN;
    intake->challenge = g_strdup(challenge);
    return REFUSAL_NONE;
}

/* A JSON object by lower-case name, or NULL if the request has none of them. */
static char *forwarded_headers(const struct source *source, const struct sender_request *request)
{
    g_autoptr(json_object) headers = NULL;
    for (const char **name = source->forward_headers; *name; name++) {
        const char *value = sender_header(request, *name);
        g_autofree char *trimmed = g_strstrip(g_strdup(value ? value : ""));
        if (!*trimmed)
            continue;
        g_autofree char *lower = g_ascii_strdown(*name, -1);
        g_autofree char *printable = text_printable(span_of_text(trimmed));
        headers = headers ? headers : json_object_new_object();
        json_set_text(headers, lower, printable);
    }
    return headers ? g_strdup(json_text(headers)) : NULL;
}

static char *id_in_header(const struct reading *reading)
{
    const struct source *source = reading->source;
    if (!source->id_header)
        return NULL;
    const char *name = source->id_is_prefixed ? reading->authenticity.id_header : source->id_header;
    const char *id = sender_header(reading->request, name);
    bool is_encoded = source->id_is_prefixed || strcmp(name, SIGNATURE_ID_HEADER) == 0;
    return id && is_encoded ? webhook_id_decode(id) : g_strdup(id);
}

static char *ce_attribute(const struct sender_request *request, const char *name)
{
    const char *value = sender_header(request, name);
    char *decoded = g_uri_unescape_string(value, NULL);
    return decoded ? decoded : g_strdup(value);
}

/* The bodies of the events. NULL, with the reading's fault set, if it is no batch. */
static GArray *split(struct reading *reading, struct json_body *body)
{
    const struct pointer *place = reading->source->items_pointer;
    struct json_value array = json_body_get(body, place);
    GArray *items =
        array.kind == JSON_ARRAY ? json_array_items(array.source, INTAKE_MAX_ITEMS) : NULL;
    if (!items && !reading->fault && json_body_check(body, &reading->fault))
        error_report(&reading->fault, ERROR_INVALID,
                     "itemsPointer \"%s\" does not lead to a list of up to %d items", place->text,
                     INTAKE_MAX_ITEMS);
    return items;
}

static void read_events(struct reading *reading, struct json_body *body)
{
    const struct source *source = reading->source;
    struct intake *intake = reading->intake;
    g_autoptr(GArray) items = source->items_pointer ? split(reading, body) : NULL;
    g_autofree char *id = id_in_header(reading);
    g_autofree char *ce_id = items ? NULL : ce_attribute(reading->request, "ce-id");
    g_autofree char *ce_type = ce_attribute(reading->request, "ce-type");
    g_autofree char *ce_source = ce_attribute(reading->request, "ce-source");
    intake->headers = forwarded_headers(source, reading->request);
    /* A proxy may inflate a body and leave the header, so JSON is taken whatever went before. */
    bool is_unusable =
        reading->fault && (source->items_pointer ? !items : !json_body_check(body, NULL));
    struct arrival_labels labels = {
        .id = id,
        .type = sender_header(reading->request, source->type_header),
        .subject = sender_header(reading->request, source->subject_header),
        .ce_id = ce_id,
        .ce_type = ce_type,
        .ce_source = ce_source,
        .headers = intake->headers,
        .problem = is_unusable ? reading->fault->message : NULL,
    };
    intake->count = items ? items->len : 1;
    intake->arrivals = g_new(struct arrival, intake->count);
    for (size_t i = 0; i < intake->count; i++)
        arrival_read(&intake->arrivals[i], source, ORIGIN_WEBHOOK,
                     items ? g_array_index(items, struct span, i) : reading->body, labels);
}

/* Twilio wants instructions back, and Slack shows its user any answer to a command. */
static struct receipt receipt_for(const struct reading *reading)
{
    if (reading->source->dialect == DIALECT_TWILIO)
        return (struct receipt){"text/xml", "<Response/>"};
    if (reading->source->dialect == DIALECT_SLACK && is_form(reading))
        return (struct receipt){"text/plain", ""};
    return (struct receipt){"application/json", "{\"received\":true}"};
}

static void read_post(struct reading *reading, int64_t now)
{
    struct intake *intake = reading->intake;
    intake->refusal = authenticate(reading, now);
    intake->verification = reading->authenticity.verification;
    if (intake->refusal)
        return;
    intake->receipt = receipt_for(reading);
    decode_form(reading);
    g_auto(json_body_t) body = json_body_of(reading->body, reading->source->pointers);
    if (reading->source->dialect == DIALECT_SLACK)
        intake->challenge = slack_challenge(reading->source, &body);
    if (!intake->challenge)
        read_events(reading, &body);
}

void intake_read(struct intake *intake, const struct source *source,
                 const struct sender_request *request, int64_t now)
{
    *intake = (struct intake){.refusal = REFUSAL_METHOD};
    struct reading reading = {intake, source, request, .body = request->body};
    if (strcmp(request->method, "POST") == 0)
        read_post(&reading, now);
    else if (strcmp(request->method, "GET") == 0 && source->dialect == DIALECT_META)
        intake->refusal = answer_meta(intake, source, request->query);
    g_clear_error(&reading.fault);
}

void intake_clear(struct intake *intake)
{
    g_free(intake->detail);
    g_free(intake->challenge);
    g_free(intake->arrivals);
    g_free(intake->headers);
    g_clear_pointer(&intake->decoded, g_bytes_unref);
    *intake = (struct intake){0};
}

const char *intake_words(const struct intake *intake)
{
    return intake->detail ? intake->detail : refusal_kinds[intake->refusal].words;
}

size_t intake_size(const struct intake *intake)
{
    return span_of_bytes(intake->decoded).size +
           intake->count * (sizeof *intake->arrivals + span_of_text(intake->headers).size);
}
