#include "cli/inbox/explain.h"

#include "cli/output/print.h"
#include "common/base/clock.h"
#include "inbox/rules/intake.h"

#include <stdlib.h>

static bool is_signed_rightly(const struct intake *intake)
{
    return intake->verification.secret != 0;
}

/* With no Content-Length to go by, a last line's end may be the sender's or an editor's. */
static void read_capture(struct intake *intake, const struct source *source,
                         const struct capture *capture, int64_t now)
{
    struct sender_request request = capture->request;
    struct span *body = &request.body;
    intake_read(intake, source, &request, now);
    for (const char *end = "\n\r"; *end && !capture->has_length; end++) {
        if (intake->refusal != REFUSAL_WRONG_KEY || !body->size || body->data[--body->size] != *end)
            return;
        intake_clear(intake);
        intake_read(intake, source, &request, now);
    }
}

static void explain_unsigned(const struct capture *capture, const struct verification *found)
{
    if (sender_header(&capture->request, found->header))
        print_line("The header %s holds no %s in the form that the source describes.",
                   found->header, found->lacks);
    else
        print_line("There is no header %s, where the source expects the %s.", found->header,
                   found->lacks);
}

static void explain_mismatch(const struct source *source, const struct capture *capture)
{
    if (source->token_header)
        print_line("The header %s holds none of the source's secrets.", source->token_header);
    else if (source->dialect == DIALECT_TWILIO)
        print_line("Twilio signs its URL too, here taken as %s. So publicUrl or the secret is "
                   "wrong, or the request was changed.",
                   source->signed_urls[0]);
    else
        print_line("The headers are well formed. So the secret or signedContent is wrong, or the "
                   "body's %zu bytes are not those that were signed.",
                   capture->request.body.size);
}

static void explain_skew(const struct verification *found, int64_t now)
{
    print_line("The signature is right, by secret %zu, but its time is %s: %lld s %s.",
               found->secret, time_format(now - found->age).text, llabs(found->age) / SECOND_MS,
               found->age > 0 ? "ago" : "ahead");
    print_line("To judge an old capture, give the time of its arrival with --at.");
}

static void name_better_sources(const struct inbox_config *config, const struct capture *capture,
                                int64_t now)
{
    for (size_t i = 0; i < config->source_count; i++) {
        g_auto(intake_t) intake = {0};
        read_capture(&intake, &config->sources[i], capture, now);
        if (is_signed_rightly(&intake))
            print_line("It is signed for the source %s.", config->sources[i].name);
    }
}

static void explain_events(const struct intake *intake)
{
    print_line("200: it verifies with secret %zu, and holds %zu event%s.",
               intake->verification.secret, intake->count, intake->count == 1 ? "" : "s");
    for (const struct arrival *each = intake->arrivals; each < intake->arrivals + intake->count;
         each++)
        print_line("id %s, type %s, subject %s%s%s", each->id, *each->type ? each->type : "-",
                   *each->subject ? each->subject : "-", *each->problem ? "; kept as dead: " : "",
                   each->problem);
}

bool explain_request(const struct inbox_config *config, const struct source *source,
                     const struct capture *capture, int64_t now)
{
    g_auto(intake_t) intake = {.refusal = REFUSAL_TOO_LARGE};
    if (capture->request.body.size <= source->max_body)
        read_capture(&intake, source, capture, now);
    if (intake.refusal)
        print_line("%d: %s.", refusal_kinds[intake.refusal].status, intake_words(&intake));
    else if (intake.challenge)
        print_line("200: it is a handshake that verifies, and gets its challenge back.");
    else
        explain_events(&intake);

    if (intake.refusal == REFUSAL_UNSIGNED)
        explain_unsigned(capture, &intake.verification);
    if (intake.refusal == REFUSAL_WRONG_KEY)
        explain_mismatch(source, capture);
    if (intake.refusal == REFUSAL_CLOCK_SKEW)
        explain_skew(&intake.verification, now);
    if (intake.refusal == REFUSAL_UNSIGNED || intake.refusal == REFUSAL_WRONG_KEY)
        name_better_sources(config, capture, now);
    return !intake.refusal;
}
