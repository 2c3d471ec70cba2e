#include "common/base/uuid.h"

#include "common/base/digest.h"

#include <openssl/rand.h>

#define TIME_BYTES 6
#define LAST_INSTANT ((INT64_C(1) << 48) - 1)

struct uuid uuid_floor(int64_t instant)
{
    uint64_t time = (uint64_t)CLAMP(instant, 0, LAST_INSTANT);
    struct uuid id = {{0}};
    for (int i = 0; i < TIME_BYTES; i++)
        id.bytes[i] = (uint8_t)(time >> (8 * (TIME_BYTES - 1 - i)));
    return id;
}

static struct uuid uuid_assemble(int64_t instant, const uint8_t *entropy)
{
    struct uuid id = uuid_floor(instant);
    memcpy(id.bytes + TIME_BYTES, entropy, sizeof id.bytes - TIME_BYTES);
    id.bytes[6] = 0x70 | (id.bytes[6] & 0x0f);
    id.bytes[8] = 0x80 | (id.bytes[8] & 0x3f);
    return id;
}

struct uuid uuid_random(int64_t instant)
{
    uint8_t entropy[16];
    if (RAND_bytes(entropy, sizeof entropy) != 1)
        g_error("the random number generator failed");
    return uuid_assemble(instant, entropy);
}

struct uuid uuid_derive(int64_t instant, struct span seed)
{
    return uuid_assemble(instant, digest_of(seed).bytes);
}

struct uuid uuid_ranked(struct uuid id, uint64_t rank)
{
    id.bytes[6] = (uint8_t)(0x70 | (rank >> 20 & 0x0f));
    id.bytes[7] = (uint8_t)(rank >> 12);
    id.bytes[8] = (uint8_t)(0x80 | (rank >> 6 & 0x3f));
    id.bytes[9] = (uint8_t)(rank << 2 | (id.bytes[9] & 0x03));
    return id;
}

int64_t uuid_instant(const struct uuid *id)
{
    int64_t instant = 0;
    for (int i = 0; i < TIME_BYTES; i++)
        instant = instant << 8 | id->bytes[i];
    return instant;
}

bool uuid_from_bytes(struct span bytes, struct uuid *id)
{
    if (bytes.size != sizeof id->bytes)
        return false;
    memcpy(id->bytes, bytes.data, bytes.size);
    return true;
}

bool uuid_parse(const char *text, struct uuid *id)
{
    if (!g_uuid_string_is_valid(text))
        return false;
    for (size_t i = 0; i < sizeof id->bytes; i++, text += 2) {
        text += *text == '-';
        id->bytes[i] =
            (uint8_t)(g_ascii_xdigit_value(text[0]) * 16 + g_ascii_xdigit_value(text[1]));
    }
    return true;
}

struct uuid_text uuid_format(const struct uuid *id)
{
    static const char digits[] = "0123456789abcdef";
    struct uuid_text out;
    char *at = out.text;
    for (size_t i = 0; i < sizeof id->bytes; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *at++ = '-';
        *at++ = digits[id->bytes[i] >> 4];
        *at++ = digits[id->bytes[i] & 0x0f];
    }
    *at = '\0';
    return out;
}

guint uuid_hash(gconstpointer id)
{
    guint words[4];
    memcpy(words, id, sizeof words);
    return words[0] ^ words[1] ^ words[2] ^ words[3];
}

gboolean uuid_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(struct uuid)) == 0;
}
