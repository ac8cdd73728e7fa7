/* The machine or card model that a calibration is making, and its file. */
#pragma once

#include "scenario/models/model.h"

typedef struct ModelDraft {
    /* Stands in for the model in scenarios. Its name is the model's model_identity. */
    Model *model;
    guint starting_values; /* how many of its values are the starting model's */
    const FieldTable *table;
    cJSON *file;       /* what the new file takes over from the model's own */
    char *parent;      /* the model_identity of what it extends; may be NULL */
    GPtrArray *inputs; /* the paths of the files that it rests on */
} ModelDraft;

/* `reference` names the model. With `from`, the draft extends that, and leaves out what the model
 * had fitted before, so that it depends on no earlier fit; the model then need not exist yet. */
ModelDraft *model_draft_new(const char *reference, const char *from, GError **error);
void model_draft_free(ModelDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelDraft, model_draft_free)

/* The value in the model that the draft starts from. */
int64_t model_draft_start(const ModelDraft *draft, const Field *field);
void model_draft_set(ModelDraft *draft, const Field *field, int64_t value);

/* Puts a value in the file, with a note on what it was fitted to. */
void model_draft_record(ModelDraft *draft, const Field *field, int64_t value, const char *note);

void model_draft_set_title(ModelDraft *draft, const char *title);

/* The text of a file in `folder`. The caller frees it. */
char *model_draft_text(const ModelDraft *draft, const char *folder);
