#include "common/rules/attributes.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_DIGITS "ABCDEF%-._~"

/* As the CloudEvents HTTP binding has it. g_uri_escape_bytes() would let a NUL through. */
static void append_encoded(GString *text, struct span value)
{
    for (size_t i = 0; i < value.size; i++) {
        char byte = value.data[i];
        if (g_ascii_isgraph(byte) && byte != '"' && byte != '%')
            g_string_append_c(text, byte);
        else
            g_string_append_printf(text, "%%%02X", (unsigned char)byte);
    }
}

void attributes_add(GString *attributes, const char *prefix, const char *name, struct span value)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_string_append_uri_escaped(g_string_append(attributes, prefix), lower, NULL, FALSE);
    append_encoded(g_string_append(attributes, ": "), value);
    g_string_append_c(attributes, '\n');
}

bool attributes_next(const char **rest, struct attribute *attribute)
{
    struct span name = span_of(*rest, strspn(*rest, NAME_CHARACTERS));
    if (name.size == 0 || strncmp(name.data + name.size, ": ", 2) != 0)
        return false;
    struct span value = span_of(name.data + name.size + 2, 0);
    while (g_ascii_isgraph(value.data[value.size]))
        value.size++;
    if (value.data[value.size] != '\n')
        return false;
    *attribute = (struct attribute){name, value};
    *rest = value.data + value.size + 1;
    return true;
}

bool attributes_are_sound(const char *attributes)
{
    struct attribute attribute;
    while (attributes_next(&attributes, &attribute))
        continue;
    return *attributes == '\0';
}
