#include "inbox/rules/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#define STEP_BYTES ((size_t)64 * 1024)
#define GZIP_WRAPPER 16

bool gzip_is_named(const char *encoding)
{
    return encoding && (g_ascii_strcasecmp(encoding, "gzip") == 0 ||
                        g_ascii_strcasecmp(encoding, "x-gzip") == 0);
}

GBytes *gzip_inflate(struct span packed, size_t limit, GError **error)
{
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = packed.size};
    if (inflateInit2(&stream, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
        g_error("out of memory");
    g_autoptr(GString) plain = g_string_new(NULL);
    int status = Z_OK;
    while (status == Z_OK && plain->len <= limit) {
        size_t room = MIN(STEP_BYTES, limit + 1 - plain->len);
        g_string_set_size(plain, plain->len + room);
        stream.next_out = (Bytef *)plain->str + plain->len - room;
        stream.avail_out = room;
        status = inflate(&stream, Z_NO_FLUSH);
        g_string_truncate(plain, plain->len - stream.avail_out);
        if (status == Z_STREAM_END && stream.avail_in)
            status = inflateReset(&stream); /* a further member follows */
    }
    inflateEnd(&stream);

    if (plain->len > limit)
        error_report(error, ERROR_TOO_LARGE, "the body inflates to over the limit of %zu bytes",
                     limit);
    else if (status != Z_STREAM_END)
        error_report(error, ERROR_INVALID, "the body is not whole gzip, as Content-Encoding says");
    else
        return g_bytes_new(plain->str, plain->len); /* without the room to grow */
    return NULL;
}
