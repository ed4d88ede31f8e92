/* The list of cleanups. It is global because a signal handler reads it, and it changes only by
 * single stores, so the handler always finds it whole. */
#include "harness/cleanup.h"

#include "base/arena.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static Cleanup *volatile cleanups;

void cleanup_add(Cleanup *cleanup)
{
    cleanup->next = cleanups;
    cleanups = cleanup;
}

void cleanup_remove(Cleanup *cleanup)
{
    for (Cleanup *volatile *link = &cleanups; *link; link = &(*link)->next)
        if (*link == cleanup) {
            *link = cleanup->next;
            return;
        }
}

void cleanup_run(void)
{
    for (; cleanups; cleanups = cleanups->next) {
        if (cleanups->path)
            unlink(cleanups->path);
        else if (kill(cleanups->child, SIGKILL) == 0)
            waitpid(cleanups->child, NULL, 0);
    }
}

static void end_by_signal(int number)
{
    cleanup_run();
    signal(number, SIG_DFL);
    raise(number);
}

void cleanup_on_signals(void)
{
    static const int ENDINGS[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    struct sigaction action = {.sa_handler = end_by_signal}, inherited;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < LENGTH(ENDINGS); i++) {
        /* Under nohup a hang-up stays ignored. */
        sigaction(ENDINGS[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN || ENDINGS[i] == SIGINT)
            sigaction(ENDINGS[i], &action, NULL);
    }
    /* Passing the limit on a file's size is then a write error like any other. */
    signal(SIGXFSZ, SIG_IGN);
    /* Children cannot be waited for while this is ignored, which is inherited. */
    signal(SIGCHLD, SIG_DFL);
}

pid_t cleanup_fork(Cleanup *cleanup)
{
    sigset_t all, before;
    sigfillset(&all);
    fflush(NULL);
    sigprocmask(SIG_BLOCK, &all, &before);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        cleanups = NULL;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            raise(SIGKILL);
    } else if (child > 0) {
        *cleanup = (Cleanup){.child = child};
        cleanup_add(cleanup);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return child;
}
