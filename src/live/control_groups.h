/* The hosts' CPU quotas, as threaded groups of cgroup v2 below the caller's own.
 *
 * Unlike a namespace, a control group outlives its processes. So a process of its own waits for
 * the run to end, in whatever way, and then removes them. */
#pragma once

#include <glib.h>

#include "model/scenario.h"

typedef struct ControlGroups ControlGroups;

/* The folder of this process's control group, or NULL if cgroup v2 is not mounted. The caller
 * frees it. */
char *control_group_own_folder(void);

/* Makes a group in the folder `own` for each quota; if there is none, `own` may be NULL. It forks,
 * so call it while no other thread is at work. */
ControlGroups *control_groups_new(const Scenario *scenario, const char *own, GError **error);

/* Moves the calling thread to the group of `process`, if that has a quota. */
bool control_groups_join(const ControlGroups *groups, const ProcessSpec *process, GError **error);

/* Waits until they are removed, so every process that was forked since must have ended. */
void control_groups_free(ControlGroups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ControlGroups, control_groups_free)
