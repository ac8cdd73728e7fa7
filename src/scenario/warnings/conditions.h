/* Conditions on a host, as the tables of this folder write them.
 *
 * A condition is terms with spaces between, all of which must hold. A term is either
 * "group.name=value|value", about the host's kernel, or a word such as "no-link", about what the
 * scenario does on the host. conditions.c lists the words. */
#pragma once

#include "model/fields.h"
#include "model/scenario.h"

typedef struct HostUse {
    const HostSpec *spec;
    unsigned features; /* a bit for each that the scenario uses on it */
} HostUse;

/* One for each host. The caller frees the array. */
HostUse *host_uses_new(const Scenario *scenario);

/* The host as if the scenario used everything on it, so that only terms about the kernel hold. */
HostUse host_use_of_everything(const HostSpec *spec);

/* If the condition holds, says so in words, such as "send.rule is stream-bsd". Otherwise NULL.
 * The caller frees it. */
char *condition_explain(const char *condition, const HostUse *host);

/* The kernel's field "group.name", which must exist. */
const Field *kernel_field(const char *path);

/* "group.name is VALUE". The caller frees it. */
char *kernel_describe(const KernelModel *kernel, const char *path);
