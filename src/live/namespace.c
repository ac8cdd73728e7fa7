#include "live/namespace.h"

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/live.h"

enum {
    USUAL_LOOPBACK_MTU = 65536
};

static void close_keeping_errno(int descriptor)
{
    int cause = errno;
    close(descriptor);
    errno = cause;
}

bool kernel_file_write(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool written = write(file, text, strlen(text)) >= 0;
    close_keeping_errno(file);
    return written;
}

char *kernel_file_read(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

static bool ask_loopback(unsigned long question, struct ifreq *request)
{
    g_strlcpy(request->ifr_name, "lo", sizeof request->ifr_name);
    int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (handle < 0)
        return false;
    bool answered = ioctl(handle, question, request) == 0;
    close_keeping_errno(handle);
    return answered;
}

bool loopback_raise(int64_t mtu)
{
    return ask_loopback(SIOCSIFMTU, &(struct ifreq){.ifr_mtu = (int)mtu}) &&
           ask_loopback(SIOCSIFFLAGS, &(struct ifreq){.ifr_flags = IFF_UP});
}

int loopback_mtu(void)
{
    struct ifreq device = {0};
    return ask_loopback(SIOCGIFMTU, &device) ? device.ifr_mtu : 0;
}

/* A user namespace gives anyone the right to a network namespace. Root does without, and so keeps
 * its right to raise priorities. */
static bool leave_machine(void)
{
    g_autofree char *as_root = g_strdup_printf("0 %u 1", geteuid());
    if (unshare(CLONE_NEWNET) == 0)
        return true;
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0)
        return false;
    /* Only the namespace's root passes its rights on to ip and tc. Without that, they will say
     * that they lack them, and a run that needs neither still works. */
    kernel_file_write("/proc/self/uid_map", as_root);
    return true;
}

/* Some systems grant the namespace but no rights in it, and a process cannot leave it again. So a
 * child process tries. */
const char *namespace_refusal(void)
{
    pid_t scout = fork();
    if (scout == 0)
        _exit(leave_machine() && loopback_raise(USUAL_LOOPBACK_MTU) ? 0 : errno);
    int status = 0;
    if (scout < 0 || TEMP_FAILURE_RETRY(waitpid(scout, &status, 0)) < 0)
        return g_strerror(errno);
    int cause = WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
    if (cause == 0)
        return NULL;
    return cause == ENOSPC ? "no more namespaces are allowed" : g_strerror(cause);
}

bool namespace_enter_first(GError **error)
{
    return leave_machine() || live_system_error(error, "cannot make a network namespace");
}

int namespace_new(GError **error)
{
    int descriptor = NO_NAMESPACE;
    if (unshare(CLONE_NEWNET) == 0)
        descriptor = open("/proc/thread-self/ns/net", O_RDONLY);
    if (descriptor < 0)
        live_system_error(error, "cannot make another network namespace%s",
                          errno == ENOSPC ? " (see user.max_net_namespaces)" : "");
    return descriptor;
}

bool namespace_enter(int descriptor, GError **error)
{
    return descriptor == NO_NAMESPACE || setns(descriptor, CLONE_NEWNET) == 0 ||
           live_system_error(error, "cannot enter a network namespace");
}
