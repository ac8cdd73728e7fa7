/* A scenario's "reported" key: figures that someone measured, and the runs that should give them.
 */
#pragma once

#include <stdbool.h>

#include "scenario/scenario_file.h"

typedef enum {
    REPORTED_PREDICTED,  /* nothing was fitted to it */
    REPORTED_CALIBRATED, /* a machine's or a card's cost was */
} ReportedKind;

const char *reported_kind_name(ReportedKind kind);

/* It owns every string, but not the source. */
typedef struct Reported {
    char *id;
    char *metric; /* a summary path */
    double value;
    double low; /* both ends are included */
    double high;
    ReportedKind kind;
    char *unit; /* may be NULL, as may the next three */
    char *note;
    char *known_miss; /* why the simulation does not reach it */
    char *variant;
    const ScenarioFile *source;
    /* For each run, its settings as ScenarioChanges takes them. The figure is their median. */
    GPtrArray *runs;
} Reported;

/* With no runs yet. */
Reported *reported_new(const ScenarioFile *source);
void reported_free(Reported *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reported, reported_free)

/* An empty list that frees its elements. */
GPtrArray *reported_list_new(void);

/* Appends the source's figures to `list`, refusing an id that it already has. Each of their runs
 * is built, with `settings` (which may be NULL) after its own, so that it is known to be valid. */
bool reported_read(const ScenarioFile *source, const char *const *settings, GPtrArray *list,
                   GError **error);

ScenarioChanges reported_changes(const Reported *figure, guint run);

/* False for NaN. */
bool reported_in_range(const Reported *figure, double value);
