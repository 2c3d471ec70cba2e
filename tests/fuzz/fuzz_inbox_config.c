/* The inbox's configuration file: it is whole, or refused with a reason. */
#include "inbox/config/config.h"
#include "tests/fuzz/fuzz.h"

FUZZ
{
    if (!g_utf8_validate(text, -1, NULL))
        return; /* reading the file refuses these */
    GError *error = NULL;
    g_autoptr(inbox_config_t) config = inbox_config_parse(text, &error);
    explained(config != NULL, &error);
    for (size_t i = 0; config && i < config->source_count; i++) {
        const struct source *source = &config->sources[i];
        g_assert_true(!source->verifier_count != !source->token_header);
        g_assert_true(!source->handler->url != !source->handler->function);
        g_assert_true(!source->id_pointer != !source->id_header);
        g_assert_true(!source->subject_lookup ||
                      (source->provider && source_subject_place(source)));
    }
}
