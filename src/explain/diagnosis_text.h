/* What limits a run that does not stall, and how to confirm a diagnosis on a real machine. */
#pragma once

#include "explain/observe/diagnosis.h"

/* A few sentences; NULL under BOTTLENECK_STALLS. The caller frees them. */
char *diagnosis_limit_text(const Diagnosis *diagnosis);

typedef struct Confirmation {
    const char *command; /* for Linux, with PORT or PID to fill in */
    char *look_for;      /* the caller frees it */
} Confirmation;

Confirmation diagnosis_confirmation(const Diagnosis *diagnosis);
