/* The steps of a program outside any task. They wait in their system calls. */
#pragma once

#include "live/runner.h"

/* Runs a thread's program. False if it could not get to the end. */
bool blocking_steps_run(Runner *runner);
