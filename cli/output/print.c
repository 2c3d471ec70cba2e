#include "cli/output/print.h"

#include "common/base/text.h"

#include <stdio.h>

/* json-c escapes the controls below the space, but not DEL or those of Latin-1, such as CSI. */
void print_json(json_object *value)
{
    g_autofree char *text = g_utf8_make_valid(json_text(value), -1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character))
            g_string_append_printf(line, "\\u%04x", character);
        else
            g_string_append_unichar(line, character);
    }
    puts(line->str);
}

void print_line(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *printable = text_printable(span_of_text(line));
    puts(printable);
}

void print_block(struct span text)
{
    while (text.size > 0) {
        const char *end = memchr(text.data, '\n', text.size);
        size_t size = end ? (size_t)(end - text.data) : text.size;
        bool ends_in_crlf = end && size > 0 && end[-1] == '\r';
        g_autofree char *line = text_printable(span_of(text.data, size - ends_in_crlf));
        printf("  %s\n", line);
        size += end != NULL;
        text = span_of(text.data + size, text.size - size);
    }
}
