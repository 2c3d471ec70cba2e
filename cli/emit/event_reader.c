#include "cli/emit/event_reader.h"

#include "common/rules/event.h"

#include <errno.h>
#include <inttypes.h>

/* What may come next between objects. */
enum place {
    OUTSIDE,
    ARRAY_START,
    AFTER_ITEM,
    AFTER_COMMA
};

struct event_reader {
    FILE *input;
    GString *object;
    const char *noun; /* NULL for "event" */
    int64_t line;
    int64_t object_line;
    int last_byte;
    enum place place;
};

struct event_reader *event_reader_new(FILE *input)
{
    struct event_reader *reader = g_new(struct event_reader, 1);
    *reader = (struct event_reader){.input = input, .object = g_string_new(NULL), .line = 1};
    return reader;
}

void event_reader_free(struct event_reader *reader)
{
    g_string_free(reader->object, TRUE);
    g_free(reader);
}

/* A line ends in LF, CRLF or CR, and its end belongs to it. */
static int read_byte(struct event_reader *reader)
{
    int byte = getc_unlocked(reader->input);
    if (byte != EOF && (reader->last_byte == '\n' || (reader->last_byte == '\r' && byte != '\n')))
        reader->line++;
    reader->last_byte = byte;
    return byte;
}

static bool fail_at(const struct event_reader *reader, int64_t line, const char *problem,
                    GError **error)
{
    g_autoptr(GString) words = g_string_new(ferror(reader->input) ? g_strerror(errno) : problem);
    if (reader->noun)
        g_string_replace(words, "event", reader->noun, 0);
    return error_set(error, ERROR_INVALID, "line %" PRId64 ": %s", line, words->str);
}

static bool is_space(int byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

/* Reads the rest of a string, or up to the limit of size. */
static bool read_string(struct event_reader *reader, GError **error)
{
    bool escaped = false;
    while (reader->object->len <= EVENT_MAX_BODY) {
        int byte = read_byte(reader);
        if (byte == EOF || byte == '\n' || byte == '\r')
            return fail_at(reader, reader->line,
                           "a string is not closed; a line break inside one is written \\n", error);
        g_string_append_c(reader->object, (char)byte);
        if (byte == '"' && !escaped)
            break;
        escaped = byte == '\\' && !escaped;
    }
    return true;
}

/* Reads from after an object's opening brace up to its closing one. */
static bool read_object(struct event_reader *reader, GError **error)
{
    g_string_assign(reader->object, "{");
    reader->object_line = reader->line;
    int previous = '{';
    for (size_t depth = 1; depth > 0;) {
        bool starts_line = reader->last_byte == '\n';
        int byte = read_byte(reader);
        /* A brace where no value can start is the next event, after one that was cut short. */
        if (byte == EOF || (byte == '{' && starts_line && !strchr(":,[", previous)))
            return fail_at(reader, reader->object_line, "the object that starts here is not closed",
                           error);
        g_string_append_c(reader->object, (char)byte);
        if (byte == '"' && !read_string(reader, error))
            return false;
        if (reader->object->len > EVENT_MAX_BODY)
            return fail_at(reader, reader->object_line,
                           "the event that starts here is larger than the limit of 1 MiB", error);
        depth += (byte == '{') - (byte == '}');
        previous = is_space(byte) ? previous : byte;
    }
    return true;
}

/* Files that were joined can have a byte order mark before any object. */
static bool skip_order_mark(struct event_reader *reader, int byte)
{
    return byte == 0xef && read_byte(reader) == 0xbb && read_byte(reader) == 0xbf;
}

static const char *describe_stray(const struct event_reader *reader, int byte)
{
    if (byte == 0xff || byte == 0xfe || byte == '\0')
        return "this is not UTF-8 text: save it as UTF-8";
    if (byte == EOF)
        return "the array of events is not closed";
    if (reader->place == AFTER_ITEM)
        return "a comma or ] must follow an event in an array";
    if (byte == ',' && reader->place == OUTSIDE)
        return "a comma stands between events only inside [ and ]";
    if (byte == ']' && reader->place == AFTER_COMMA)
        return "JSON allows no comma after an array's last event";
    if (byte == '/' || byte == '#')
        return "JSON has no comments";
    return "expected an event, which is a JSON object and starts with {";
}

/* Takes a byte of an enclosing array's punctuation, if one may stand here. */
static bool take_punctuation(struct event_reader *reader, int byte)
{
    if (byte == '[' && reader->place == OUTSIDE)
        reader->place = ARRAY_START;
    else if (byte == ',' && reader->place == AFTER_ITEM)
        reader->place = AFTER_COMMA;
    else if (byte == ']' && (reader->place == ARRAY_START || reader->place == AFTER_ITEM))
        reader->place = OUTSIDE;
    else
        return false;
    return true;
}

bool event_reader_next(struct event_reader *reader, struct span *object, GError **error)
{
    *object = (struct span){0};
    int byte = read_byte(reader);
    while (is_space(byte) || skip_order_mark(reader, byte) || take_punctuation(reader, byte))
        byte = read_byte(reader);
    if (byte == EOF && reader->place == OUTSIDE && !ferror(reader->input))
        return true;
    if (byte != '{' || reader->place == AFTER_ITEM)
        return fail_at(reader, reader->line, describe_stray(reader, byte), error);
    if (!read_object(reader, error))
        return false;
    reader->place = reader->place == OUTSIDE ? OUTSIDE : AFTER_ITEM;
    *object = span_of(reader->object->str, reader->object->len);
    return true;
}

void event_reader_set_noun(struct event_reader *reader, const char *noun)
{
    reader->noun = noun;
}

size_t event_reader_line(const struct event_reader *reader)
{
    return (size_t)reader->object_line;
}

void event_reader_locate(const struct event_reader *reader, GError **error)
{
    if (reader->line == reader->object_line)
        g_prefix_error(error, "line %" PRId64 ": ", reader->line);
    else
        g_prefix_error(error, "lines %" PRId64 " to %" PRId64 ": ", reader->object_line,
                       reader->line);
}
