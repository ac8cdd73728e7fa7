/* Scenarios drawn at random with one known fault, among things that do not matter. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum {
    FAULT_SPLIT_WRITE,
    FAULT_CORK,
    FAULT_SMALL_BUFFER,
    FAULT_CAP,
    FAULT_IDLE_RESTART,
    FAULT_NO_SCALING,
    FAULT_LOSS,
    FAULT_BACKLOG,
    FAULT_QUOTA,
    FAULT_SLOW_APPLICATION,
    FAULT_NONE,
    FAULT_COUNT,
} Fault;

/* The same number always gives the same text. The caller frees it. */
char *plant_fault(Fault fault, uint32_t number);
