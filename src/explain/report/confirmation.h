/* How to confirm a verdict on a real machine. */
#pragma once

#include "explain/limit.h"

typedef struct Confirmation {
    const char *command; /* for Linux, with PORT or PID to fill in */
    char *look_for;      /* the caller frees it */
} Confirmation;

Confirmation diagnosis_confirmation(const Diagnosis *diagnosis, const Limit *limit);
