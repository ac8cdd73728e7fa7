#pragma once

#include "scenario/models/model.h"

/* A model, by name or path, as `show` prints it. Free with cJSON_Delete. */
static inline cJSON *merged_model(BuiltinKind kind, const char *reference, GError **error)
{
    g_autoptr(Model) model = model_load(kind, reference, NULL, error);
    return model ? model_merge(model) : NULL;
}
