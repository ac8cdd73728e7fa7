/* A scenario whose figures can be worked out by hand, for the tests of figures, verify and
 * calibrate. All text here has ' in place of ", for legibility. */
#pragma once

#include "support/program.h"

/* The folder holds "bench.json", in which the process "worker" on the host "box" makes the mark
 * "job" after each $work (10 ms) of computing, for 1.005 s. Its variant "slow" takes 20 ms. In its
 * variant "talk", the worker trades messages with "echo" over the AF_UNIX connection "pipe", as
 * fast as the machine "base.json" allows. `extra` is further members. */
TempFolder *workbench_new(const char *extra);

void workbench_write(TempFolder *folder, const char *name, const char *text);
