/* The hosts' sysctls on the real kernel.
 *
 * One that each network namespace has for itself is written in the host's. One that holds for the
 * whole machine is only compared, except in the guest of `./dev lab`, which exists for the run. */
#pragma once

#include <glib.h>

#include "model/scenario.h"

typedef struct RealSysctls RealSysctls;

/* Notes the machine's own values, so call it before leaving the machine's network. */
RealSysctls *real_sysctls_new(const Scenario *scenario);

/* `namespaces` has one for each host. Adds a line to `warnings` for each value that is not met. */
bool real_sysctls_apply(RealSysctls *sysctls, const int *namespaces, GString *warnings,
                        GError **error);

/* Gives the lab's guest its own values back. */
void real_sysctls_free(RealSysctls *sysctls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RealSysctls, real_sysctls_free)
