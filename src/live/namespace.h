/* Network namespaces that have no name. Only descriptors and threads of the run's process hold
 * them, so the kernel removes them, with their devices and settings, however that process ends. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    NO_NAMESPACE = -1
};

/* NULL if namespace_enter_first would work, and otherwise the system's reason. */
const char *namespace_refusal(void);

/* Leaves the machine's network for good. The process must have one thread. */
bool namespace_enter_first(GError **error);

/* Moves the calling thread to a new one. Programs that it starts inherit the descriptor. */
int namespace_new(GError **error);

/* Moves the calling thread. It stays where it is for NO_NAMESPACE. */
bool namespace_enter(int descriptor, GError **error);

/* These two act on the loopback of the calling thread's namespace. The MTU is 0 after a failure. */
bool loopback_raise(int64_t mtu);
int loopback_mtu(void);

/* Writes to a file of /proc or /sys in one call, as those need. Sets errno. */
bool kernel_file_write(const char *path, const char *text);

/* Without the white space at its ends, or NULL. The caller frees it. */
char *kernel_file_read(const char *path);
