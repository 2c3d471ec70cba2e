#include "common/tracing/context.h"

/* Where the fields of "00-TRACE-SPAN-FLAGS" start. */
enum {
    TRACE_AT = 3,
    SPAN_AT = 36,
    FLAGS_AT = 53,
    END_AT = 55
};

/* W3C has the last seven bytes of a trace's id be random. */
#define RANDOM_BYTES 7

static bool read_hex(const char *digits, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < 2 * size; i++) {
        if (!g_ascii_isxdigit(digits[i]) || g_ascii_isupper(digits[i]))
            return false;
    }
    for (size_t i = 0; i < size; i++, digits += 2)
        bytes[i] =
            (uint8_t)(g_ascii_xdigit_value(digits[0]) * 16 + g_ascii_xdigit_value(digits[1]));
    return true;
}

static void write_hex(char *digits, const uint8_t *bytes, size_t size)
{
    static const char alphabet[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) {
        *digits++ = alphabet[bytes[i] >> 4];
        *digits++ = alphabet[bytes[i] & 15];
    }
}

static bool is_zero(const uint8_t *bytes, size_t size)
{
    return memcmp(bytes, (uint8_t[16]){0}, size) == 0;
}

bool traceparent_parse(struct span text, struct trace_context *context)
{
    const char *at = text.data;
    uint8_t version = 0;
    uint8_t flags = 0;
    if (text.size < END_AT || !read_hex(at, &version, 1) || version == 0xff)
        return false;
    /* A later version may have further fields. */
    if (text.size > END_AT && (version == 0 || at[END_AT] != '-'))
        return false;
    if (at[TRACE_AT - 1] != '-' || at[SPAN_AT - 1] != '-' || at[FLAGS_AT - 1] != '-' ||
        !read_hex(at + TRACE_AT, context->trace_id, sizeof context->trace_id) ||
        !read_hex(at + SPAN_AT, context->span_id, sizeof context->span_id) ||
        !read_hex(at + FLAGS_AT, &flags, 1))
        return false;
    context->is_sampled = flags & 1;
    return !is_zero(context->trace_id, sizeof context->trace_id) && trace_has_parent(context);
}

struct traceparent traceparent_format(const struct trace_context *context)
{
    struct traceparent header = {"00-................................-................-00"};
    write_hex(header.text + TRACE_AT, context->trace_id, sizeof context->trace_id);
    write_hex(header.text + SPAN_AT, context->span_id, sizeof context->span_id);
    write_hex(header.text + FLAGS_AT, &(uint8_t){context->is_sampled}, 1);
    return header;
}

bool tracestate_is_sound(struct span text)
{
    if (text.size == 0 || text.size > TRACESTATE_MAX_BYTES)
        return false;
    for (size_t i = 0; i < text.size; i++) {
        if (!g_ascii_isprint(text.data[i]))
            return false;
    }
    return true;
}

struct trace_context trace_context_of(struct span traceparent, const struct uuid *body_id)
{
    struct trace_context context;
    if (!traceparent_parse(traceparent, &context)) {
        context = (struct trace_context){0};
        memcpy(context.trace_id, body_id->bytes, sizeof context.trace_id);
        /* Samplers take the last seven bytes for random, and uuid_ranked() sets the first. */
        context.trace_id[sizeof context.trace_id - RANDOM_BYTES] ^= body_id->bytes[15];
    }
    return context;
}

bool trace_has_parent(const struct trace_context *context)
{
    return !is_zero(context->span_id, sizeof context->span_id);
}

struct trace_context trace_child(const struct trace_context *parent, struct uuid unique)
{
    struct trace_context child = *parent;
    child.is_sampled = true;
    memcpy(child.span_id, unique.bytes + sizeof unique - sizeof child.span_id,
           sizeof child.span_id);
    return child;
}

bool sampler_takes(struct sampler sampler, const struct trace_context *parent)
{
    if (sampler.follows_parent && trace_has_parent(parent))
        return parent->is_sampled;
    uint64_t draw = 0;
    for (size_t i = sizeof parent->trace_id - RANDOM_BYTES; i < sizeof parent->trace_id; i++)
        draw = draw << 8 | parent->trace_id[i];
    return draw >= (uint64_t)((1 - sampler.ratio) * (double)(UINT64_C(1) << 8 * RANDOM_BYTES));
}
