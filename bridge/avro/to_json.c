#include "bridge/avro/to_json.h"

#include "bridge/avro/spelling.h"
#include "common/json/value.h"

struct avro_decoder {
    struct span rest;
    GString *out;
    int depth;
    GError **error;
};

static bool decode(struct avro_decoder *decoder, const struct avro_type *type);

static bool fail(struct avro_decoder *decoder, const char *why)
{
    return error_set(decoder->error, ERROR_INVALID, "%s", why);
}

static bool take(struct avro_decoder *decoder, uint64_t size, struct span *bytes)
{
    if (size > decoder->rest.size)
        return fail(decoder, "it ends too soon");
    *bytes = span_of(decoder->rest.data, size);
    decoder->rest = span_of(decoder->rest.data + size, decoder->rest.size - size);
    return true;
}

/* Seven bits to a byte, lowest first, with the sign in the lowest bit of all. */
static bool take_number(struct avro_decoder *decoder, int64_t *number)
{
    uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        struct span next;
        if (!take(decoder, 1, &next))
            return false;
        uint8_t byte = (uint8_t)*next.data;
        bits |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *number = (int64_t)(bits & 1 ? ~(bits >> 1) : bits >> 1);
            return true;
        }
    }
    return fail(decoder, "a number has more than 64 bits");
}

static bool take_sized(struct avro_decoder *decoder, struct span *bytes)
{
    int64_t size = 0;
    return take_number(decoder, &size) && take(decoder, (uint64_t)size, bytes);
}

static bool decode_string(struct avro_decoder *decoder)
{
    struct span text;
    if (!take_sized(decoder, &text))
        return false;
    json_append_string(decoder->out, text);
    return true;
}

static bool decode_bytes(struct avro_decoder *decoder, const struct avro_type *type)
{
    struct span bytes;
    if (!(type->kind == AVRO_FIXED ? take(decoder, type->size, &bytes)
                                   : take_sized(decoder, &bytes)))
        return false;
    if (type->meaning == AVRO_DECIMAL && bytes.size > AVRO_MAX_DECIMAL_BYTES)
        return fail(decoder,
                    "a decimal is over " G_STRINGIFY(AVRO_MAX_DECIMAL_BYTES) " bytes long");
    avro_spell_bytes(decoder->out, type, bytes);
    return true;
}

static bool decode_real(struct avro_decoder *decoder, const struct avro_type *type)
{
    struct span bytes;
    if (!take(decoder, type->kind == AVRO_FLOAT ? sizeof(float) : sizeof(double), &bytes))
        return false;
    uint64_t bits = 0;
    memcpy(&bits, bytes.data, bytes.size);
    union {
        uint64_t bits;
        double number;
    } wide = {GUINT64_FROM_LE(bits)};
    union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)wide.bits};
    avro_spell_real(decoder->out, type, type->kind == AVRO_FLOAT ? narrow.number : wide.number);
    return true;
}

static bool decode_boolean(struct avro_decoder *decoder)
{
    struct span byte;
    if (!take(decoder, 1, &byte))
        return false;
    g_string_append(decoder->out, *byte.data ? "true" : "false");
    return (uint8_t)*byte.data <= 1 || fail(decoder, "a boolean is neither 0 nor 1");
}

static bool decode_integer(struct avro_decoder *decoder, const struct avro_type *type)
{
    int64_t number = 0;
    if (!take_number(decoder, &number))
        return false;
    avro_spell_integer(decoder->out, type, number);
    return true;
}

/* An enum's symbol, or a union's value with nothing around it. */
static bool decode_choice(struct avro_decoder *decoder, const struct avro_type *type)
{
    int64_t index = 0;
    if (!take_number(decoder, &index))
        return false;
    if ((uint64_t)index >= type->size)
        return fail(decoder, "a union or an enum has no such choice");
    if (type->kind == AVRO_UNION)
        return decode(decoder, type->members[index].type);
    g_string_append(decoder->out, type->members[index].quoted_name);
    return true;
}

static bool decode_record(struct avro_decoder *decoder, const struct avro_type *type)
{
    g_string_append_c(decoder->out, '{');
    for (size_t i = 0; i < type->size; i++) {
        if (i > 0)
            g_string_append_c(decoder->out, ',');
        g_string_append_c(g_string_append(decoder->out, type->members[i].quoted_name), ':');
        if (!decode(decoder, type->members[i].type))
            return false;
    }
    g_string_append_c(decoder->out, '}');
    return true;
}

/* Items come in blocks, and an empty one ends them. A negative count has the block's size in bytes
 * after it. */
static bool take_block_count(struct avro_decoder *decoder, uint64_t *count)
{
    int64_t number = 0;
    int64_t size = 0;
    if (!take_number(decoder, &number) || (number < 0 && !take_number(decoder, &size)))
        return false;
    *count = number < 0 ? -(uint64_t)number : (uint64_t)number;
    return true;
}

static bool decode_items(struct avro_decoder *decoder, const struct avro_type *type)
{
    bool is_map = type->kind == AVRO_MAP;
    g_string_append_c(decoder->out, is_map ? '{' : '[');
    uint64_t left = 0;
    for (bool is_first = true;; is_first = false, left--) {
        if (left == 0 && !take_block_count(decoder, &left))
            return false;
        if (left == 0)
            break;
        if (!is_first)
            g_string_append_c(decoder->out, ',');
        if (is_map && !decode_string(decoder))
            return false;
        if (is_map)
            g_string_append_c(decoder->out, ':');
        if (!decode(decoder, type->items))
            return false;
    }
    g_string_append_c(decoder->out, is_map ? '}' : ']');
    return true;
}

static bool decode_by_kind(struct avro_decoder *decoder, const struct avro_type *type)
{
    switch (type->kind) {
    case AVRO_NULL:
        g_string_append(decoder->out, "null");
        return true;
    case AVRO_BOOLEAN:
        return decode_boolean(decoder);
    case AVRO_INT:
    case AVRO_LONG:
        return decode_integer(decoder, type);
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        return decode_real(decoder, type);
    case AVRO_BYTES:
    case AVRO_FIXED:
        return decode_bytes(decoder, type);
    case AVRO_STRING:
        return decode_string(decoder);
    case AVRO_RECORD:
        return decode_record(decoder, type);
    case AVRO_ENUM:
    case AVRO_UNION:
        return decode_choice(decoder, type);
    default:
        return decode_items(decoder, type);
    }
}

/* A null takes no bytes, so only the size of the result bounds the work. */
static bool decode(struct avro_decoder *decoder, const struct avro_type *type)
{
    if (++decoder->depth > AVRO_MAX_DEPTH)
        return fail(decoder, "it is nested more than " G_STRINGIFY(AVRO_MAX_DEPTH) " levels deep");
    if (!decode_by_kind(decoder, type))
        return false;
    decoder->depth--;
    return decoder->out->len <= AVRO_MAX_JSON || fail(decoder, "it makes over 4 MiB of JSON");
}

bool avro_to_json(const struct avro_type *type, struct span bytes, GString *out, GError **error)
{
    struct avro_decoder decoder = {.rest = bytes, .out = out, .error = error};
    return decode(&decoder, type) &&
           (decoder.rest.size == 0 || fail(&decoder, "more bytes follow the value"));
}
