/* A scenario's document with its changes made and its parameters filled in. The reader of
 * "reported" needs it, because building a scenario skips that key. */
#pragma once

#include "scenario/document/reader.h"
#include "scenario/scenario_file.h"

typedef struct ExpandedScenario ExpandedScenario;

/* The file must outlive the result. One thread at a time may use it. */
ExpandedScenario *expanded_scenario_new(const ScenarioFile *file, const ScenarioChanges *changes,
                                        GError **error);

void expanded_scenario_free(ExpandedScenario *expanded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExpandedScenario, expanded_scenario_free)

/* Its `document->root` is the scenario, and its `lookup` knows the parameters. */
Reader expanded_scenario_reader(const ExpandedScenario *expanded, GError **error);

/* What scenario_build gives for the same file and changes. */
Scenario *expanded_scenario_build(const ExpandedScenario *expanded, GError **error);
