#include "bridge/avro/spelling.h"

#include "common/base/uuid.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <openssl/bn.h>
#include <stdlib.h>
#include <time.h>

#define DAY_SECONDS 86400
#define YEAR_1_SECONDS INT64_C(-62135596800)
#define YEAR_10000_SECONDS INT64_C(253402300800)

static bool spell_time(GString *out, const struct avro_type *type, int64_t number)
{
    int64_t unit = 1;
    for (int i = 0; i < type->scale; i++)
        unit *= 10;
    int64_t fraction = (number % unit + unit) % unit;
    time_t seconds = number / unit - (number % unit < 0);
    if (type->meaning == AVRO_DATE && __builtin_mul_overflow(seconds, DAY_SECONDS, &seconds))
        return false;
    if (type->meaning == AVRO_TIME ? seconds < 0 || seconds >= DAY_SECONDS
                                   : seconds < YEAR_1_SECONDS || seconds >= YEAR_10000_SECONDS)
        return false;
    struct tm at;
    gmtime_r(&seconds, &at);
    g_string_append_c(out, '"');
    if (type->meaning != AVRO_TIME)
        g_string_append_printf(out, "%04d-%02d-%02d%s", at.tm_year + 1900, at.tm_mon + 1,
                               at.tm_mday, type->meaning == AVRO_DATE ? "" : "T");
    if (type->meaning != AVRO_DATE)
        g_string_append_printf(out, "%02d:%02d:%02d.%0*" PRId64, at.tm_hour, at.tm_min, at.tm_sec,
                               type->scale, fraction);
    g_string_append(out, type->meaning == AVRO_TIMESTAMP ? "Z\"" : "\"");
    return true;
}

void avro_spell_integer(GString *out, const struct avro_type *type, int64_t number)
{
    if (type->meaning == AVRO_PLAIN || !spell_time(out, type, number))
        g_string_append_printf(out, "%" PRId64, number);
}

void avro_spell_real(GString *out, const struct avro_type *type, double number)
{
    if (!isfinite(number)) {
        g_string_append(out, isnan(number) ? "\"NaN\""
                             : number > 0  ? "\"Infinity\""
                                           : "\"-Infinity\"");
        return;
    }
    bool is_float = type->kind == AVRO_FLOAT;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (int digits = is_float ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        g_snprintf(text, sizeof text, "%.*g", digits, number);
        if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
    g_string_append(out, text);
}

/* The bytes are a big-endian number in two's complement. */
static void spell_decimal(GString *out, struct span bytes, size_t scale)
{
    bool is_negative = bytes.size > 0 && (uint8_t)bytes.data[0] >= 0x80;
    uint8_t magnitude[AVRO_MAX_DECIMAL_BYTES];
    for (size_t i = 0; i < bytes.size; i++)
        magnitude[i] = (uint8_t)(is_negative ? ~bytes.data[i] : bytes.data[i]);
    BIGNUM *number = BN_bin2bn(magnitude, (int)bytes.size, NULL);
    char *digits = number && BN_add_word(number, is_negative) ? BN_bn2dec(number) : NULL;
    if (!digits)
        g_error("out of memory");

    g_string_append(out, is_negative ? "-" : "");
    for (size_t count = strlen(digits); count <= scale; count++)
        g_string_append_c(out, '0');
    g_string_append(out, digits);
    if (scale > 0)
        g_string_insert_c(out, (gssize)(out->len - scale), '.');
    OPENSSL_free(digits);
    BN_free(number);
}

void avro_spell_bytes(GString *out, const struct avro_type *type, struct span bytes)
{
    struct uuid id;
    if (type->meaning == AVRO_DECIMAL) {
        spell_decimal(out, bytes, (size_t)type->scale);
    } else if (type->meaning == AVRO_UUID && uuid_from_bytes(bytes, &id)) {
        g_string_append_printf(out, "\"%s\"", uuid_format(&id).text);
    } else {
        g_autofree char *text = g_base64_encode((const guchar *)bytes.data, bytes.size);
        g_string_append_printf(out, "\"%s\"", text);
    }
}
