#include "base/text/encoding.h"

#include "base/limits.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <zlib.h>

enum { GZIP_WINDOW = 15 + 16, CHUNK_BYTES = 1 << 16 };

#define UTF8_MARK "\xef\xbb\xbf"
#define GZIP_MARK "\x1f\x8b"

static bool starts_with(const void *bytes, size_t length, const char *mark)
{
    return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

static int take_result(Buffer *bytes, Buffer *result, int status)
{
    buffer_free(status ? result : bytes);
    if (status == 0)
        *bytes = *result;
    return status;
}

/* With a NULL `out` it only measures. */
static int inflate_members(Buffer *out, size_t *size, z_stream *stream, Error *error)
{
    unsigned char chunk[CHUNK_BYTES];
    for (*size = 0;;) {
        stream->next_out = chunk;
        stream->avail_out = sizeof chunk;
        int status = inflate(stream, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR)
            return error_no_memory(error);
        if (status != Z_OK && status != Z_STREAM_END)
            return error_set(error, ERROR_INPUT, "the gzip data is %s",
                             status == Z_BUF_ERROR ? "cut short" : "damaged");
        *size += sizeof chunk - stream->avail_out;
        if (*size > LIMIT_DECOMPRESSED_BYTES)
            return error_set(error, ERROR_TOO_LARGE, "it unpacks to more than the limit of %zu MiB",
                             LIMIT_DECOMPRESSED_BYTES / MEBIBYTE);
        if (out)
            buffer_append(out, chunk, sizeof chunk - stream->avail_out);
        if (status == Z_STREAM_END && (stream->avail_in == 0 || *stream->next_in == 0))
            return 0;
        if (status == Z_STREAM_END)
            inflateReset(stream);
    }
}

static int run_inflate(Buffer *out, size_t *size, const Buffer *packed, Error *error)
{
    z_stream stream = {.next_in = (Bytef *)packed->data, .avail_in = (uInt)packed->length};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return error_no_memory(error);
    int status = inflate_members(out, size, &stream, error);
    inflateEnd(&stream);
    return status;
}

/* Measuring first lets a file past the limit be refused without using memory. */
static int unpack_gzip(Buffer *bytes, Error *error)
{
    size_t size = 0;
    Buffer plain = {0};
    if (run_inflate(NULL, &size, bytes, error))
        return -1;
    if (!buffer_reserve(&plain, size))
        return error_no_memory(error);
    return take_result(bytes, &plain, run_inflate(&plain, &size, bytes, error));
}

/* The name of a wide encoding, from the byte order mark or from the zeros in ASCII text. */
static const char *wide_encoding(const Buffer *bytes)
{
    const char *b = bytes->data;
    if (bytes->length >= 4 && memcmp(b, "\xff\xfe\0\0", 4) == 0)
        return "UTF-32LE";
    if (starts_with(b, bytes->length, "\xff\xfe") ||
        (bytes->length >= 4 && b[0] && !b[1] && b[2] && !b[3]))
        return "UTF-16LE";
    if (starts_with(b, bytes->length, "\xfe\xff") ||
        (bytes->length >= 4 && !b[0] && b[1] && !b[2] && b[3]))
        return "UTF-16BE";
    return NULL;
}

static int convert_to_utf8(Buffer *bytes, const char *encoding, Error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1) // NOLINT(performance-no-int-to-ptr): iconv's sign of failure
        return error_system(error, "cannot convert from %s", encoding);
    Buffer text = {0};
    char *in = bytes->data;
    size_t in_left = bytes->length;
    int status = 0;
    while (in_left && status == 0) {
        char chunk[CHUNK_BYTES];
        char *out = chunk;
        size_t out_left = sizeof chunk;
        if (iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1 && errno != E2BIG)
            status = error_set(error, ERROR_INPUT, "the %s text is damaged at byte %zu", encoding,
                               bytes->length - in_left);
        buffer_append(&text, chunk, sizeof chunk - out_left);
    }
    iconv_close(converter);
    return take_result(bytes, &text, status ? status : buffer_check(&text, error));
}

/* Output copied from a terminal or a CI log keeps its colours. */
static size_t color_code_length(const char *at)
{
    if (at[0] != '\033' || at[1] != '[')
        return 0;
    size_t length = 2 + strspn(at + 2, "0123456789;:");
    return at[length] == 'm' ? length + 1 : 0;
}

/* Joined files have a byte order mark at the start of each part. */
static void clean_lines(Buffer *text)
{
    const char *end = text->data + text->length;
    char *out = text->data;
    for (const char *at = text->data; at < end;) {
        if (*at == UTF8_MARK[0] && (out == text->data || out[-1] == '\n') &&
            starts_with(at, (size_t)(end - at), UTF8_MARK)) {
            at += strlen(UTF8_MARK);
        } else if (color_code_length(at)) {
            at += color_code_length(at);
        } else if (*at == '\r') {
            /* Writing "\r\n" to a file in text mode gives "\r\r\n". */
            at += at[1] == '\r' && at[2] == '\n';
            at += at[1] == '\n' ? 2 : 1;
            *out++ = '\n';
        } else {
            *out++ = *at++;
        }
    }
    buffer_set_length(text, (size_t)(out - text->data));
}

static int refuse_binary(const Buffer *bytes, Error *error)
{
    static const struct {
        const char *mark;
        const char *cause;
    } kinds[] = {
        {"PK\3\4", "it is a zip archive or a workbook; unpack it, or save it as CSV"},
        {"\xd0\xcf\x11\xe0", "it is a workbook; save it as CSV"},
        {"PAR1", "it is Parquet; export it as CSV or JSON"},
        {"\x28\xb5\x2f\xfd", "it is packed with zstd; unpack it first"},
        {"\3757zXZ", "it is packed with xz; unpack it first"},
        {"BZh", "it is packed with bzip2; unpack it first"},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (starts_with(bytes->data, bytes->length, kinds[i].mark))
            return error_set(error, ERROR_INPUT, "%s", kinds[i].cause);
    return error_set(error, ERROR_INPUT, "it is not text: byte %zu is zero", strlen(bytes->data));
}

int encoding_decode(Buffer *bytes, Error *error)
{
    if (starts_with(bytes->data, bytes->length, GZIP_MARK) && unpack_gzip(bytes, error))
        return -1;
    const char *encoding = wide_encoding(bytes);
    if (encoding && convert_to_utf8(bytes, encoding, error))
        return -1;
    if (bytes->length == 0)
        return 0;
    if (memchr(bytes->data, '\0', bytes->length))
        return refuse_binary(bytes, error);
    if (memchr(bytes->data, '\r', bytes->length) || memchr(bytes->data, '\033', bytes->length) ||
        memchr(bytes->data, UTF8_MARK[0], bytes->length))
        clean_lines(bytes);
    return 0;
}
