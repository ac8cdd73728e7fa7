/* JSON as people type it: comments and trailing commas are allowed, a key given twice is not.
 * cJSON's own parser takes neither of the first two, and keeps no positions. */
#pragma once

#include "base/text/input_error.h"
#include "scenario/document/node.h"

/* `text` is UTF-8. Every node's Origin gets `setting`, which may be NULL. On failure,
 * `*error_offset` says where, and the message only what. */
cJSON *json_parse(const char *text, const char *setting, size_t *error_offset, GError **error);
