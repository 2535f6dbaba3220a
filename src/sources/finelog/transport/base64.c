#include "sources/finelog/transport/base64.h"

#include <stdint.h>
#include <string.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

enum { NO_DIGIT = 0xFF };

void base64_encode(Buffer *out, const char *text)
{
    size_t length = strlen(text);
    for (size_t start = 0; start < length; start += 3) {
        uint32_t group = 0;
        for (size_t i = start; i < start + 3; i++)
            group = group << 8 | (i < length ? (uint8_t)text[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buffer_putc(out,
                        (char)(start + i > length ? '=' : alphabet[group >> (18 - 6 * i) & 63]));
    }
}

bool base64_decode_in_place(size_t *length, char *text)
{
    uint8_t digits[256];
    memset(digits, NO_DIGIT, sizeof digits);
    for (uint8_t i = 0; i < 64; i++)
        digits[(uint8_t)alphabet[i]] = i;

    uint8_t *out = (uint8_t *)text;
    const uint8_t *in = out;
    for (;; in += 4) {
        uint32_t group = 0;
        size_t count = 0;
        for (; count < 4 && digits[in[count]] != NO_DIGIT; count++)
            group |= (uint32_t)digits[in[count]] << (18 - 6 * count);
        for (size_t i = 0; i + 1 < count; i++)
            *out++ = (uint8_t)(group >> (16 - 8 * i));
        if (count < 4) {
            const char *rest = (const char *)in + count;
            *length = (size_t)(out - (uint8_t *)text);
            return count != 1 && rest[strspn(rest, "=")] == '\0';
        }
    }
}
