// A worker always ends by being killed, so it cannot clear up after a program. A keeper does: a fork of the
// worker, outside its process group, that adopts the program's orphans and kills them when the program or the
// worker ends.
#include "exec/worker/program.h"

#include "exec/postmortem.h"
#include "exec/worker/descendants.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT_BYTES = 256 << 20 };

// The keeper's report, in memory that it shares with the worker.
typedef struct {
    int cause; // why the program did not start, or 0
    int wait_status;
} Ended;

// In the keeper. The program joins the worker's group, and so dies at the same moment. Returns 0 or an errno.
static int start(const Program *program, char **words, int output, pid_t worker, pid_t *child) {
    if (chdir(program->folder) != 0 || setenv("TMPDIR", program->folder, 1) != 0 ||
        setenv("PWD", program->folder, 1) != 0 ||
        (program->variable && setenv(program->variable, program->value, 1) != 0))
        return errno;
    int input = program->input ? open(program->input, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (input < 0 || dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
        (program->takes_errors && dup2(output, STDERR_FILENO) < 0))
        return errno;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    int cause = posix_spawnattr_init(&attributes);
    cause = cause ? cause : posix_spawnattr_setsigmask(&attributes, &none);
    cause = cause ? cause : posix_spawnattr_setpgroup(&attributes, worker);
    cause =
        cause ? cause : posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    return cause ? cause : posix_spawnp(child, words[0], NULL, &attributes, words, environ);
}

static _Noreturn void keep(const Program *program, char **words, int output, pid_t worker, Ended *ended) {
    sigset_t all;
    sigfillset(&all);
    close(WORKER_SOCKET_FD);
    // Its name is not one that `pkill lanesmith` matches.
    bool is_ready = sigprocmask(SIG_SETMASK, &all, NULL) == 0 && setpgid(0, 0) == 0 &&
                    prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && prctl(PR_SET_PDEATHSIG, SIGCHLD) == 0 &&
                    prctl(PR_SET_NAME, "program-keeper") == 0;
    pid_t child = 0;
    ended->cause = is_ready ? start(program, words, output, worker, &child) : errno;
    while (!ended->cause && getppid() == worker && waitpid(child, &ended->wait_status, WNOHANG) == 0)
        sigwaitinfo(&all, NULL);
    descendants_kill();
    _exit(EXIT_SUCCESS);
}

static void read_all(int fd, Buffer *into) {
    char block[65536];
    for (ssize_t got; (got = read(fd, block, sizeof block)) > 0 || (got < 0 && errno == EINTR);)
        if (got > 0 && into && into->length < MOST_OUTPUT_BYTES)
            buffer_append(into, block, (size_t)got);
}

static Ended run_kept(const Program *program, char **words) {
    int ends[2];
    Ended *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return (Ended){.cause = errno};
    *shared = (Ended){.wait_status = SIGKILL}; // stands if the keeper itself is killed
    if (pipe2(ends, O_CLOEXEC) == 0) {
        pid_t worker = getpid(), keeper = fork();
        if (keeper == 0)
            keep(program, words, program->output ? ends[1] : STDERR_FILENO, worker, shared);
        if (keeper < 0)
            shared->cause = errno;
        close(ends[1]);
        read_all(ends[0], program->output);
        close(ends[0]);
        while (keeper > 0 && waitpid(keeper, NULL, 0) < 0 && errno == EINTR) {
        }
    } else {
        shared->cause = errno;
    }
    Ended ended = *shared;
    munmap(shared, sizeof *shared);
    return ended;
}

bool program_run(Worker *worker, const Program *program, Reply *reply) {
    char **words = ARENA_ARRAY(&worker->arena, char *, program->words.count + 1);
    memcpy((void *)words, (const void *)program->words.items, program->words.count * sizeof *words);
    watchdog_enter(&worker->watchdog, program->phase);
    Ended ended = run_kept(program, words);
    watchdog_enter(&worker->watchdog, PHASE_IDLE);
    if (ended.cause)
        return reply_trouble(reply, ended.cause == ENOMEM ? TROUBLE_MEMORY : TROUBLE_WORKER,
                             "cannot start %s: %s", words[0], strerror(ended.cause));
    if (ended.wait_status == 0)
        return true;
    postmortem_explain(&(WorkerStatus){.phase = program->phase}, ended.wait_status, &(Limits){0}, reply);
    reply->outcome.retire = reply->outcome.trouble != TROUBLE_NONE;
    return false;
}
