/* Constants that are each in range, but cannot work together. */
#pragma once

#include "model/kernel.h"

/* Why no connection could work under this kernel, or NULL. The text is static. */
const char *kernel_conflict(const KernelModel *kernel);
