/* From a scenario file to the checked Scenario that the simulation takes.
 *
 * Open a source once, then build from it as often as needed, from any number of threads.
 * Every error is in the INPUT_ERROR domain. */
#pragma once

#include <cJSON.h>

#include "model/scenario.h"
#include "scenario/document.h"

typedef struct ScenarioSource ScenarioSource;

/* The variant is applied first, then each setting in order. NULL stands for no changes. */
typedef struct ScenarioChanges {
    const char *variant;         /* may be NULL */
    const char *const *settings; /* "PATH=VALUE" as --set takes it; ends with NULL; may be NULL */
} ScenarioChanges;

/* `reference` is a path, "-" for standard input, or the name of a built-in scenario. */
ScenarioSource *scenario_source_open(const char *reference, GError **error);

/* `name` stands for the file in messages. Model paths are relative to `folder`, or to the
 * current folder if that is NULL. */
ScenarioSource *scenario_source_from_text(const char *text, const char *name, const char *folder,
                                          GError **error);

/* A scenario that stands within another file. The result does not refer to `document`. */
ScenarioSource *scenario_source_from_node(const Document *document, const cJSON *node,
                                          const char *folder, GError **error);

void scenario_source_free(ScenarioSource *source);

/* The file as it was read. */
const Document *scenario_source_original(const ScenarioSource *source);

/* The path or the built-in's name, or "standard input". */
const char *scenario_source_name(const ScenarioSource *source);

/* The variants' names in the file's order, ending with NULL. The source owns them. */
const char *const *scenario_source_variants(const ScenarioSource *source);

/* The paths of the files read so far. Model files are read by the first build that needs them,
 * so ask after building. Free with g_strfreev. */
char **scenario_source_files(const ScenarioSource *source);

/* Later builds use `model`, as it is then, wherever a host has the model that it is named for.
 * The caller keeps it. See model_cache_stand_in. */
struct Model;
void scenario_source_stand_in(ScenarioSource *source, const struct Model *model);

/* The document with the changes made, parameters left as "$name", and not yet checked.
 * Free with cJSON_Delete. */
cJSON *scenario_source_document(const ScenarioSource *source, const ScenarioChanges *changes,
                                GError **error);

/* The result does not refer to the source. */
Scenario *scenario_build(const ScenarioSource *source, const ScenarioChanges *changes,
                         GError **error);

void scenario_free(Scenario *scenario);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScenarioSource, scenario_source_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)
