#include "report/html/head.h"

#include "base/os/file.h"
#include "base/text/text.h"
#include "report/html/element.h"

#include <nettle/base64.h>
#include <nettle/sha2.h>

/* The folder `assets`, which the build embeds. */
extern const MemoryFile page_files[];
extern const size_t page_files_count;

static const MemoryFile *file_ending(const char *extension)
{
    const MemoryFile *file = page_files;
    while (file + 1 < page_files + page_files_count && !text_ends_with(file->path, extension))
        file++;
    return file;
}

static void put_hash(Buffer *out, const char *directive, const MemoryFile *file)
{
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char text[BASE64_ENCODE_RAW_LENGTH(SHA256_DIGEST_SIZE) + 1] = {0};
    sha256_init(&context);
    sha256_update(&context, file->length, file->bytes);
    sha256_digest(&context, sizeof digest, digest);
    base64_encode_raw(text, sizeof digest, digest);
    buffer_printf(out, "; %s 'sha256-%s'", directive, text);
}

void html_head(Buffer *out, const char *title)
{
    const MemoryFile *style = file_ending(".css");
    const MemoryFile *script = file_ending(".js");
    buffer_puts(out, "<head><meta charset=\"utf-8\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none'; base-uri 'none'; form-action 'none'");
    put_hash(out, "style-src", style);
    put_hash(out, "script-src", script);
    buffer_puts(out,
                "\">\n<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n");
    html_element(out, "title", NULL, title);
    buffer_printf(out, "\n<style>%s</style>\n<script type=\"module\">%s</script></head>",
                  (const char *)style->bytes, (const char *)script->bytes);
}
