#pragma once

#include "base/memory/buffer.h"

void base64_encode(Buffer *out, const char *text);
/* Replaces `text` with the bytes that it stands for. False when it is not standard base64. */
bool base64_decode_in_place(size_t *length, char *text);
