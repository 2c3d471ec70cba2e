/* What `emit` finds in its input is a part of that input, in order, from a brace to a brace. */
#include "cli/emit/event_reader.h"
#include "tests/fuzz/fuzz.h"

FUZZ
{
    FILE *input = fmemopen((void *)bytes.data, bytes.size, "r");
    g_assert_nonnull(input);
    g_autoptr(event_reader_t) reader = event_reader_new(input);
    g_autoptr(GError) error = NULL;
    struct span object;
    while (event_reader_next(reader, &object, &error) && object.data) {
        g_assert_true(object.data[0] == '{' && object.data[object.size - 1] == '}');
        g_assert_true(
            span_equal(object, span_of(bytes.data + ftell(input) - object.size, object.size)));
    }
    g_assert_true(!error || g_str_has_prefix(error->message, "line "));
    fclose(input);
}
