/* The outputs of `run`. A new one is a file that defines a RunOutput, and a line of run_outputs.c.
 */
#pragma once

#include "cli/scenario_options.h"
#include "sim/record/summary.h"

typedef struct RunContext {
    const Arguments *arguments;
    const ChosenScenario *chosen;
    OutputSet *files; /* for an output that writes further files */
} RunContext;

typedef struct RunOutput {
    /* The first asks for the output; the others are its own, and are refused without it. If the
     * first has COMPLETE_FILE, its value names `file`. If not, `file` is standard output, the
     * report follows there, and --json is refused. */
    const Option *options;
    /* Before the run. The observer is the output's state: embed it first in a struct. It may ask
     * for no records. Returns NULL with `error` set. */
    Observer *(*start)(const RunContext *run, OutputFile *file, GError **error);
    /* Optional. After a run that gave a summary; the files are committed if all of these pass. */
    bool (*finish)(Observer *state, const RunContext *run, const Summary *summary, GError **error);
    void (*free)(Observer *state); /* NULL for g_free */
} RunOutput;

/* Ends with NULL. */
extern const RunOutput *const run_outputs[];
