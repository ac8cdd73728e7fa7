/* A scenario's named parameters. */
#pragma once

#include "scenario/document/reader.h"

typedef struct Params Params;

/* Checks the document's "params", and replaces every "$name" in the document by a copy of that
 * parameter's value. Expressions stay as text, for a Reader with params_lookup. */
Params *params_fill_in(Document *document, GError **error);

void params_free(Params *params);

/* An ExpressionLookup whose context is the Params. */
bool params_lookup(const char *name, Quantity *value, void *context, GError **error);
