/* Which keys the scenario format allows where. Both the checks of a file and --set read this. */
#pragma once

#include "model/fields.h"
#include "model/program.h"
#include "scenario/document/reader.h"

typedef struct Shape Shape;

typedef struct ShapeChild {
    const char *key;
    const Shape *shape;
} ShapeChild;

/* What an object or a list may hold. A scalar has no Shape. The arrays here end with NULL. */
struct Shape {
    const char *const *keys;     /* of an object with fixed keys */
    const char *const *required; /* those of `keys` that have no default */
    const ShapeChild *children;  /* those of `keys` that have a Shape */
    const Shape *members;        /* of an object with chosen names, or of a list */
    bool is_list;
    bool has_dotted_names;
    const FieldTable *fields; /* its keys are this table's groups */
};

extern const Shape scenario_shape;
extern const Shape host_shape;
extern const Shape route_shape;
extern const Shape group_shape;
extern const Shape overrides_shape;
extern const Shape router_shape;
extern const Shape link_shape;
extern const Shape connection_shape;
extern const Shape client_shape;
extern const Shape server_shape;
extern const Shape listener_shape;
extern const Shape options_shape;
extern const Shape process_shape;
extern const Shape step_shape; /* its keys are those of its StepForm */
extern const Shape amount_shape;
extern const Shape sequence_shape;
extern const Shape part_shape;
extern const Shape figure_shape;
extern const Shape burst_shape;
extern const Shape reported_shape;
extern const Shape over_shape;

/* That the node, unless NULL, is an object with the shape's required keys and no unknown ones. */
bool shape_check(const Reader *reader, const cJSON *node, const Shape *shape);

/* The Shape under a key or a position; NULL for a plain value. */
const Shape *shape_child(const Shape *shape, const char *key);

typedef struct StepForm {
    StepKind kind;
    const char *keys[6]; /* the first is its verb; ends with NULL */
} StepForm;

/* The form of the first verb among the step's keys, or NULL. */
const StepForm *step_form_find(const cJSON *step);

/* Ends with NULL. The caller frees the array, but not the verbs. */
const char **step_verbs(void);

/* Whether any form has this key. */
bool is_step_key(const char *key);

/* The table's groups, or with `group` the names in it. The list ends with NULL. The caller frees
 * the array, but not the names. */
const char **model_field_names(const FieldTable *table, const char *group);
