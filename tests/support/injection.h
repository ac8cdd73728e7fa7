/* Hands one endpoint the segments of a script's "inject:" lines, as if its peer had sent them. */
#pragma once

#include "sim/world.h"

typedef struct Injector Injector;

/* Call it before the world runs, and free the result after the run. */
Injector *injector_new(World *world, const GPtrArray *setup);
void injector_free(Injector *injector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Injector, injector_free)
