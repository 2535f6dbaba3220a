/* Iris's proxy takes a credential in a URL's path: /proxy/t/TOKEN/ or /proxy/t/cluster=C/TOKEN/. */
#pragma once

#include <stdbool.h>

/* What is shown in place of any secret. */
#define HIDDEN_SECRET "[hidden]"

/*
 * Overwrites each such token in the text, also in a URL that is slightly mistyped, and says whether
 * there was one. The text never grows: a token shorter than HIDDEN_SECRET becomes asterisks.
 */
bool url_token_hide(char *text);
