/* A captured request, at sources that read forms, queries, gzip and batches. Whatever it holds, the
 * rows can be stored; a form becomes JSON; and nothing inflates past its limit. */
#include "inbox/config/config.h"
#include "inbox/rules/capture.h"
#include "inbox/rules/form.h"
#include "inbox/rules/gzip.h"
#include "inbox/rules/intake.h"
#include "tests/fuzz/fuzz.h"

#define LIMIT 4096
#define REST "'secrets':['a shared secret of some length'],'handler':{'function':'f'}}"
#define TOKEN "'signature':'token','signatureHeader':'T','forwardHeaders':['F'],"

static const struct inbox_config *sources(void)
{
    static struct inbox_config *config;
    char text[] = "{'maxBodyBytes':4096,'sources':{"
                  "'one':{" TOKEN REST ",'batch':{'itemsPointer':''," TOKEN REST ","
                  "'slack':{'preset':'slack'," REST ","
                  "'meta':{'preset':'meta','verifyToken':'v'," REST ","
                  "'twilio':{'preset':'twilio','publicUrl':'https://a.example'," REST "}}";
    if (!config)
        config = inbox_config_parse(g_strdelimit(text, "'", '"'), NULL);
    g_assert_nonnull(config);
    return config;
}

static void try_request(const struct source *source, const struct sender_request *request)
{
    g_auto(intake_t) intake = {0};
    intake_read(&intake, source, request, 0);
    g_assert_true(intake.count == 0 || (!intake.refusal && !intake.challenge));
    g_assert_true(!intake.headers || g_utf8_validate(intake.headers, -1, NULL));
    for (size_t i = 0; i < intake.count; i++) {
        const struct arrival *arrival = &intake.arrivals[i];
        g_assert_true(*arrival->id);
        const char *texts[] = {arrival->id, arrival->type, arrival->ce_source, arrival->problem};
        for (size_t n = 0; n < G_N_ELEMENTS(texts); n++)
            g_assert_true(!*texts[n] || name_check("", span_of_text(texts[n]), NULL));
    }
}

static void try_decoders(struct span bytes)
{
    GError *error = NULL;
    g_autoptr(GBytes) plain = gzip_inflate(bytes, LIMIT, &error);
    explained(plain != NULL, &error);
    g_assert_cmpuint(span_of_bytes(plain).size, <=, LIMIT);

    g_autoptr(GArray) fields = form_parse(bytes, &error);
    if (!explained(fields != NULL, &error))
        return;
    g_autoptr(GBytes) json = form_to_json(fields);
    g_auto(json_body_t) body = json_body_of(span_of_bytes(json), sources()->sources->pointers);
    g_assert_true(json_body_check(&body, NULL));
}

FUZZ
{
    try_decoders(bytes);
    GError *error = NULL;
    g_autoptr(capture_t) capture = capture_parse(bytes, &error);
    if (!explained(capture != NULL, &error))
        return;
    g_hash_table_replace(capture->headers, g_strdup("t"),
                         g_strdup("a shared secret of some length"));
    for (size_t i = 0; i < sources()->source_count; i++)
        try_request(&sources()->sources[i], &capture->request);
}
