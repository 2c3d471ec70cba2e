#include "common/rules/spelling.h"

#define LONGEST_ESCAPE 12

/* HTML's names for ASCII's punctuation. */
static const struct {
    const char *name;
    char character;
} entities[] = {
    {"amp", '&'},    {"lt", '<'},     {"gt", '>'},     {"quot", '"'},   {"apos", '\''},
    {"sol", '/'},    {"bsol", '\\'},  {"plus", '+'},   {"equals", '='}, {"colon", ':'},
    {"semi", ';'},   {"comma", ','},  {"period", '.'}, {"excl", '!'},   {"quest", '?'},
    {"num", '#'},    {"dollar", '$'}, {"percnt", '%'}, {"commat", '@'}, {"ast", '*'},
    {"lowbar", '_'}, {"grave", '`'},  {"Hat", '^'},    {"vert", '|'},   {"lpar", '('},
    {"rpar", ')'},   {"lbrack", '['}, {"rsqb", ']'},   {"lbrace", '{'}, {"rcub", '}'},
    {"nbsp", ' '},
};

static void push(struct reading *reading, char byte, uint16_t from, uint16_t to)
{
    reading->bytes[reading->size] = byte;
    reading->from[reading->size] = from;
    reading->to[reading->size++] = to;
}

void reading_of_text(struct reading *reading, struct span text)
{
    size_t size = reading->size = MIN(text.size, READING_MAX_BYTES);
    memcpy(reading->bytes, text.data, size);
    for (size_t i = 0; i < size; i++) {
        reading->from[i] = (uint16_t)i;
        reading->to[i] = (uint16_t)(i + 1);
    }
}

/* One escape at the end of a text. It never stands for more bytes than it has. */
struct escape {
    size_t size; /* 0 if there is none */
    gunichar value;
    bool is_byte; /* and not a character */
};

/* The number that these digits spell, or -1. */
static int64_t number_of(const char *digits, size_t count, int base)
{
    int64_t number = count > 0 ? 0 : -1;
    for (size_t i = 0; i < count; i++) {
        int digit = g_ascii_xdigit_value(digits[i]);
        if (digit < 0 || digit >= base)
            return -1;
        number = number * base + digit;
    }
    return number;
}

/* The number in a text that ends with the prefix and so many hex digits, or -1. */
static inline int64_t hex_after(const char *prefix, size_t digits, const char *text, size_t size)
{
    size_t whole = strlen(prefix) + digits;
    if (size < whole || memcmp(text + size - whole, prefix, strlen(prefix)) != 0)
        return -1;
    return number_of(text + size - digits, digits, 16);
}

static struct escape numeric_escape(const char *text, size_t size)
{
    int64_t value = 0;
    if ((value = hex_after("%", 2, text, size)) >= 0)
        return (struct escape){3, (gunichar)value, true};
    if ((value = hex_after("\\x", 2, text, size)) >= 0)
        return (struct escape){4, (gunichar)value, true};
    if ((value = hex_after("\\u", 4, text, size)) < 0)
        return (struct escape){0};
    if (value < 0xd800 || value > 0xdfff)
        return (struct escape){6, (gunichar)value, false};
    int64_t high = hex_after("\\u", 4, text, size - 6);
    if (value < 0xdc00 || high < 0xd800 || high > 0xdbff)
        return (struct escape){0};
    return (struct escape){12, (gunichar)(0x10000 + ((high & 0x3ff) << 10) + (value & 0x3ff)),
                           false};
}

static struct escape entity(const char *text, size_t size)
{
    size_t reach = MIN(size, LONGEST_ESCAPE);
    const char *start = memrchr(text + size - reach, '&', reach);
    if (!start)
        return (struct escape){0};
    size_t whole = (size_t)(text + size - start);
    struct span name = span_of(start + 1, whole - 2);
    if (name.size >= 2 && name.data[0] == '#') {
        size_t skip = g_ascii_tolower(name.data[1]) == 'x' ? 2 : 1;
        int64_t value = number_of(name.data + skip, name.size - skip, skip == 2 ? 16 : 10);
        return (struct escape){value >= 0 && value <= 0x10ffff ? whole : 0, (gunichar)value, false};
    }
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++) {
        if (span_equal(name, span_of_text(entities[i].name)))
            return (struct escape){whole, (gunichar)entities[i].character, true};
    }
    return (struct escape){0};
}

static struct escape escape_at_end(const char *text, size_t size)
{
    char last = text[size - 1];
    if (last == '\0' || last == '\r' || last == '\n')
        return (struct escape){1, 0, true};
    if (size >= 2 && text[size - 2] == '\\') {
        if (last == 'n' || last == 'r' || last == 't')
            return (struct escape){2, last == 't' ? '\t' : 0, true};
        if (g_ascii_ispunct(last) && last != '%' && last != '&') /* those may begin an escape */
            return (struct escape){2, (gunichar)last, true};
    }
    if (last == ';')
        return entity(text, size);
    return g_ascii_isxdigit(last) ? numeric_escape(text, size) : (struct escape){0};
}

/* Replaces the escape at the end, if there is one. What takes its place may end another. */
static bool unescape_end(struct reading *reading)
{
    struct escape escape =
        reading->size > 0 ? escape_at_end(reading->bytes, reading->size) : (struct escape){0};
    if (escape.size == 0)
        return false;
    uint16_t to = reading->to[reading->size - 1];
    reading->size -= escape.size;
    uint16_t from = reading->from[reading->size];

    char bytes[6] = {(char)escape.value};
    int count = escape.is_byte ? 1 : g_unichar_to_utf8(escape.value, bytes);
    for (int i = 0; i < count && escape.value != 0; i++)
        push(reading, bytes[i], from, to);
    return true;
}

static bool begins_escape(char byte)
{
    static const bool begins[256] = {
        ['%'] = true, ['&'] = true, ['\\'] = true, ['\0'] = true, ['\r'] = true, ['\n'] = true};
    return begins[(guchar)byte];
}

/* Copies up to the next byte that can begin an escape, and returns where that is. */
static size_t copy_plain(struct reading *reading, const struct reading *source, size_t start)
{
    size_t end = start;
    while (end < source->size && !begins_escape(source->bytes[end]))
        end++;
    memcpy(reading->bytes + reading->size, source->bytes + start, end - start);
    memcpy(reading->from + reading->size, source->from + start, (end - start) * sizeof(uint16_t));
    memcpy(reading->to + reading->size, source->to + start, (end - start) * sizeof(uint16_t));
    reading->size += end - start;
    return end;
}

static bool may_be_within_escape(const struct reading *reading)
{
    for (size_t back = 1; back <= MIN(reading->size, LONGEST_ESCAPE); back++) {
        char byte = reading->bytes[reading->size - back];
        if (!g_ascii_isalnum(byte) && byte != '#')
            return begins_escape(byte);
    }
    return false;
}

const struct reading *reading_unescape(const struct reading *source, struct reading *room)
{
    room->size = 0;
    bool has_changed = false;
    for (size_t i = 0; (i = copy_plain(room, source, i)) < source->size;) {
        do {
            push(room, source->bytes[i], source->from[i], source->to[i]);
            while (unescape_end(room))
                has_changed = true;
        } while (++i < source->size && may_be_within_escape(room));
    }
    return has_changed ? room : source;
}

struct digits {
    size_t bits;
    size_t alignments;
    uint8_t values[256]; /* each plus 1, so that 0 is no digit */
};

static void digits_add(struct digits *digits, int first_value, const char *alphabet)
{
    for (int i = 0; alphabet[i]; i++)
        digits->values[(guchar)alphabet[i]] = (uint8_t)(first_value + i + 1);
}

static void *digits_make(void *unused G_GNUC_UNUSED)
{
    static struct digits kinds[] = {
        {.bits = 6, .alignments = 4}, {.bits = 4, .alignments = 2}, {0}};
    digits_add(&kinds[0], 0, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/");
    digits_add(&kinds[0], 62, "-_");
    digits_add(&kinds[1], 0, G_CSET_DIGITS "abcdef");
    digits_add(&kinds[1], 10, "ABCDEF");
    return kinds;
}

static void decode(struct reading *reading, const struct reading *source,
                   const struct digits *digits, size_t start, size_t end)
{
    reading->size = 0;
    unsigned bits = 0;
    size_t held = 0;
    for (size_t i = start; i < end; i++) {
        bits = bits << digits->bits | (digits->values[(guchar)source->bytes[i]] - 1U);
        held += digits->bits;
        if (held >= 8) {
            held -= 8;
            push(reading, (char)(bits >> held), source->from[i - 1], source->to[i]);
        }
    }
}

void reading_decode_runs(const struct reading *source, size_t shortest,
                         void (*visit)(void *context, const struct reading *decoded), void *context)
{
    static GOnce once = G_ONCE_INIT;
    for (const struct digits *digits = g_once(&once, digits_make, NULL); digits->bits; digits++) {
        size_t fewest = (shortest * 8 + digits->bits - 1) / digits->bits;
        for (size_t start = 0, end = 0; start < source->size; start = ++end) {
            while (end < source->size && digits->values[(guchar)source->bytes[end]])
                end++;
            for (size_t at = start; at < start + digits->alignments && at + fewest <= end; at++) {
                struct reading decoded;
                decode(&decoded, source, digits, at, end);
                visit(context, &decoded);
            }
        }
    }
}
