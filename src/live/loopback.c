#include "live/loopback.h"

#include <errno.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/live.h"

static bool ask_device(unsigned long question, struct ifreq *request)
{
    g_strlcpy(request->ifr_name, "lo", sizeof request->ifr_name);
    int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (handle < 0)
        return false;
    bool answered = ioctl(handle, question, request) == 0;
    int cause = errno;
    close(handle);
    errno = cause;
    return answered;
}

/* A user namespace gives anyone the right to a network namespace. Root does without, and so keeps
 * its right to raise priorities. */
static bool enter_namespace(void)
{
    return unshare(CLONE_NEWNET) == 0 || unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0;
}

static bool raise_device(int64_t mtu)
{
    return ask_device(SIOCSIFMTU, &(struct ifreq){.ifr_mtu = (int)mtu}) &&
           ask_device(SIOCSIFFLAGS, &(struct ifreq){.ifr_flags = IFF_UP});
}

/* Some systems grant the namespace but no rights in it, and a process cannot leave it again. So a
 * child process tries first. Returns 0 or an errno. */
static int try_namespace(int64_t mtu)
{
    pid_t scout = fork();
    if (scout == 0)
        _exit(enter_namespace() && raise_device(mtu) ? 0 : errno);
    int status = 0;
    if (scout < 0 || TEMP_FAILURE_RETRY(waitpid(scout, &status, 0)) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

bool loopback_prepare(int64_t mtu, GError **error)
{
    int refusal = try_namespace(mtu);
    if (refusal == 0)
        return (enter_namespace() && raise_device(mtu)) ||
               live_system_error(error, "cannot set up a network namespace");

    struct ifreq device = {0};
    if (!ask_device(SIOCGIFMTU, &device))
        return live_system_error(error, "cannot find the loopback device");
    if (device.ifr_mtu == mtu)
        return true;
    g_set_error(error, LIVE_ERROR, LIVE_ERROR_SYSTEM,
                "a loopback MTU of %" G_GINT64_FORMAT " needs a network namespace, which this "
                "system refuses (%s); to use the machine's own loopback, add "
                "--set 'hosts.*.loopback_mtu=%d'",
                mtu, refusal == ENOSPC ? "no more namespaces are allowed" : g_strerror(refusal),
                device.ifr_mtu);
    return false;
}
