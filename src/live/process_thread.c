#include "live/process_thread.h"

#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "live/blocking_steps.h"
#include "live/live.h"
#include "live/namespace.h"

enum {
    STACK_SIZE = 256 << 10
};

static void await_start(ProcessThread *thread)
{
    RealRun *run = thread->run;
    int nice = thread->spec->nice;
    thread->id = gettid();
    pthread_getcpuclockid(pthread_self(), &thread->cpu_clock);
    int host = thread->spec->host;
    sched_setaffinity(0, sizeof(cpu_set_t), &run->cpus[host]);
    if (namespace_enter(run->namespaces[host], &thread->error))
        control_groups_join(run->groups, thread->spec, &thread->error);
    if (nice != 0 && setpriority(PRIO_PROCESS, thread->id, nice) != 0)
        run->nice_refused = true;

    g_mutex_lock(&run->lock);
    if (--run->unready == 0)
        g_cond_signal(&run->news);
    while (!run->started)
        g_cond_wait(&run->gate, &run->lock);
    g_mutex_unlock(&run->lock);
}

static void finish(ProcessThread *thread)
{
    RealRun *run = thread->run;
    for (int slot = 0; slot < thread->spec->end_count; slot++) {
        RealSocket *socket = &thread->sockets[slot];
        real_socket_close(socket);
        if (socket->end->side == SIDE_SERVER && socket->listener)
            real_listener_release(socket->listener);
    }
    g_mutex_lock(&run->lock);
    thread->finished = real_run_now(run);
    thread->cpu_time = clock_time(thread->cpu_clock);
    if (!run->error)
        run->error = thread->error;
    run->foreground -= !thread->spec->background;
    if (run->error || run->foreground == 0)
        g_cond_signal(&run->news);
    g_mutex_unlock(&run->lock);
}

static void *thread_main(void *data)
{
    ProcessThread *thread = data;
    await_start(thread);
    if (thread->error || !blocking_steps_run(&thread->runner))
        thread->cut_short = true;
    finish(thread);
    return NULL;
}

ProcessThread *process_thread_start(RealRun *run, int process, int copy, GError **error)
{
    ProcessThread *thread = g_new(ProcessThread, 1);
    const ProcessSpec *spec = &run->scenario->processes[process];
    *thread = (ProcessThread){.run = run,
                              .spec = spec,
                              .process = process,
                              .copy = copy,
                              .runner = {thread, .stopwatch = stopwatch_new(&spec->program)},
                              .sockets = g_new0(RealSocket, spec->end_count),
                              .buffer = g_malloc0(THREAD_BUFFER_SIZE),
                              .finished = TIME_NEVER};
    walker_init(&thread->runner.walker, run->scenario, spec, copy, run->sequences);
    /* GLib's threads cannot be given a small stack. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t handle;
    errno = pthread_create(&handle, &attributes, thread_main, thread);
    if (errno != 0) {
        live_system_error(error, "processes.%s: cannot start a thread", thread->spec->name);
        thread = NULL;
    }
    pthread_attr_destroy(&attributes);
    return thread;
}
