/* A parsed JSON file, with the line and column of each value.
 * reader.h checks the values. */
#pragma once

#include "base/text/input_error.h"
#include "scenario/document/node.h"

typedef struct Document {
    char *name; /* a GRefString: stands for the file in messages */
    char *text; /* a GRefString, in UTF-8 */
    cJSON *root;
    GStringChunk *settings; /* holds the Origin.setting of its nodes; NULL until one is applied */
} Document;

/* Reads standard input if `path` is NULL. */
Document *document_read(const char *path, GError **error);

/* `bytes` are in any encoding that text_decode takes. */
Document *document_parse(const char *bytes, size_t length, const char *name, GError **error);

/* `document` must outlive the copy if settings were applied to it. */
Document *document_copy(const Document *document);

void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* The dotted path of a node of the document. The caller frees it. */
char *document_path(const Document *document, const cJSON *node);

/* "FILE:LINE:COLUMN: PATH" of a node of the document, or of its key. A value from the command
 * line has its --set in place of the line. The caller frees it. */
char *document_place(const Document *document, const cJSON *node, bool of_key);
