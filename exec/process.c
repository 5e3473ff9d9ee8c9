// Starts a worker, talks to it and reaps it. The worker leads a process group, so a terminal's signals
// miss it and its children can be killed with it. It enforces its own limits (worker/watchdog.c); the parent
// only gives up on one that gets no CPU to do so.
#include "exec/process.h"

#include "exec/discover/installed.h"
#include "exec/postmortem.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    KEPT_HEAD = 16 << 10, // of a long log
    KEPT_TAIL = 16 << 10,
    POLL_MS = 250,
    STARVED_FACTOR = 20, // times the limits on CPU time
    STARVED_MARGIN_SECONDS = 10,
    REAP_MICROSECONDS = 5 * 1000 * 1000, // a process that is stuck in a GPU's driver may never end
    FIRST_SPARE_FD = WORKER_STATUS_FD + 1,
};

// The worker's ends of the streams, and then the status page.
typedef struct {
    int fds[STREAM_COUNT + 1];
} ChildFiles;

static void close_all(int *fds, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fds[i] >= 0)
            close(fds[i]);
        fds[i] = -1;
    }
}

// Moves a descriptor clear of the numbers that the worker expects its files at.
static bool move_clear(int *fd) {
    int moved = fcntl(*fd, F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
    if (moved < 0)
        return false;
    close(*fd);
    *fd = moved;
    return true;
}

static bool open_streams(Process *process, ChildFiles *child) {
    for (Stream stream = 0; stream < STREAM_COUNT; stream++) {
        int ends[2];
        if (stream == STREAM_SOCKET ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                                    : pipe2(ends, O_CLOEXEC))
            return false;
        process->streams[stream] = ends[0];
        child->fds[stream] = ends[1];
        if (fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0 || !move_clear(&child->fds[stream]))
            return false;
    }
    return true;
}

static bool open_status(Process *process, ChildFiles *child) {
    int *fd = &child->fds[STREAM_COUNT];
    *fd = memfd_create("lanesmith-status", MFD_CLOEXEC);
    if (*fd < 0 || !move_clear(fd) || ftruncate(*fd, sizeof(WorkerStatus)) != 0)
        return false;
    void *page = mmap(NULL, sizeof(WorkerStatus), PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
    process->status = page == MAP_FAILED ? NULL : page;
    return process->status != NULL;
}

// Returns 0 or the cause of failure, as do the spawn functions.
static int describe_child(const ChildFiles *child, posix_spawn_file_actions_t *actions,
                          posix_spawnattr_t *attributes) {
    static const int places[] = {WORKER_SOCKET_FD, STDOUT_FILENO, STDERR_FILENO, WORKER_STATUS_FD};
    int cause = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (size_t i = 0; i < COUNT_OF(places) && !cause; i++)
        cause = posix_spawn_file_actions_adddup2(actions, child->fds[i], places[i]);
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    cause = cause ? cause : posix_spawnattr_setsigmask(attributes, &none);
    cause = cause ? cause : posix_spawnattr_setsigdefault(attributes, &all);
    // A process group is enough to miss a terminal's signals. A session would also get a share of the CPU of
    // its own, and so escape `nice`.
    short flags = POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
    return cause ? cause : posix_spawnattr_setflags(attributes, flags);
}

static int spawn(Process *process, const char *program, const WorkerSpec *spec, const ChildFiles *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return cause;
    cause = posix_spawnattr_init(&attributes);
    if (!cause) {
        Arena arena = {0};
        char *argv[] = {"lanesmith",
                        WORKER_COMMAND,
                        arena_strdup(&arena, spec->type->name),
                        arena_format(&arena, "%u,%u,%u,%d", spec->variant, spec->platform_index,
                                     spec->device_index, (int)getpid()),
                        arena_strdup(&arena, spec->library),
                        process->folder,
                        NULL};
        char **environment = installed_environment(&arena, spec->library);
        cause = describe_child(child, &actions, &attributes);
        cause = cause ? cause : posix_spawn(&process->pid, program, &actions, &attributes, argv, environment);
        arena_free(&arena);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

// If whoever started us ignores SIGCHLD, we inherit that, and would never learn how a worker ended.
static void keep_exit_statuses(void) {
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        (void)signal(SIGCHLD, SIG_DFL);
}

bool process_start(Process *process, const char *program, const char *scratch, const WorkerSpec *spec,
                   Reply *reply) {
    keep_exit_statuses();
    program = program ? program : "/proc/self/exe";
    Buffer folder = {0};
    buffer_printf(&folder, "%s/XXXXXX", scratch);
    if (!mkdtemp(folder.data)) {
        int cause = errno;
        buffer_free(&folder);
        return reply_trouble(reply, TROUBLE_DISK, "cannot make a folder in %s: %s", scratch, strerror(cause));
    }
    *process = (Process){.type = spec->type, .streams = {-1, -1, -1}, .folder = folder.data};
    ChildFiles child = {{-1, -1, -1, -1}};
    bool opened = open_streams(process, &child) && open_status(process, &child);
    int cause = opened ? spawn(process, program, spec, &child) : errno;
    close_all(child.fds, COUNT_OF(child.fds));
    if (!cause)
        return true;
    process->pid = 0;
    process_stop(process);
    return reply_trouble(reply, cause == ENOMEM ? TROUBLE_MEMORY : TROUBLE_WORKER,
                         "cannot start the worker %s: %s", program, strerror(cause));
}

bool process_is_alive(const Process *process) {
    siginfo_t info = {0};
    return process->pid && waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           info.si_pid == 0;
}

void process_kill(const Process *process) {
    if (process->pid)
        kill(-process->pid, SIGKILL);
}

// Returns the wait status, and the CPU time that the worker used in all.
static int reap(Process *process, double *cpu_seconds) {
    int status = SIGKILL;
    struct rusage usage = {0};
    process_kill(process);
    for (unsigned waited = 0; process->pid && waited < REAP_MICROSECONDS;) {
        if (wait4(process->pid, &status, WNOHANG, &usage) != 0)
            break;
        unsigned pause = 200 + waited / 8;
        usleep(pause);
        waited += pause;
    }
    process->pid = 0;
    *cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    return status;
}

void process_stop(Process *process) {
    double cpu_seconds;
    reap(process, &cpu_seconds);
    close_all(process->streams, STREAM_COUNT);
    if (process->status)
        munmap(process->status, sizeof *process->status);
    folder_remove(process->folder, NULL); // what is left goes with the scratch folder
    free(process->folder);
    process->status = NULL;
    process->folder = NULL;
}

// Under a pass limit LLVM lists each pass that it skips, which would push the last one that ran into the cut.
static void drop_skipped_passes(Buffer *text) {
    static const char skipped[] = "BISECT: NOT running ";
    size_t kept = 0;
    for (size_t at = 0, length; at < text->length; at += length) {
        const char *line = text->data + at, *end = memchr(line, '\n', text->length - at);
        length = end ? (size_t)(end - line) + 1 : text->length - at;
        if (end && strncmp(line, skipped, sizeof skipped - 1) == 0)
            continue;
        memmove(text->data + kept, line, length);
        kept += length;
    }
    buffer_truncate(text, kept);
}

// The start says what went wrong first, and the end what killed the worker.
static void cut_middle(Buffer *text) {
    static const char mark[] = "\n[...]\n";
    size_t tail_at = KEPT_HEAD + strlen(mark);
    if (text->length > tail_at + KEPT_TAIL)
        drop_skipped_passes(text);
    if (text->length <= tail_at + KEPT_TAIL)
        return;
    memmove(text->data + tail_at, text->data + text->length - KEPT_TAIL, KEPT_TAIL);
    memcpy(text->data + KEPT_HEAD, mark, sizeof mark - 1);
    buffer_truncate(text, tail_at + KEPT_TAIL);
}

// Reads what is ready, up to a pipe's capacity. Returns false at the end of the stream.
static bool read_ready(const Process *process, Stream stream, Buffer *into) {
    char block[65536];
    ssize_t got = read(process->streams[stream], block, sizeof block);
    if (got <= 0)
        return got < 0 && (errno == EAGAIN || errno == EINTR);
    buffer_append(into, block, (size_t)got);
    if (stream != STREAM_SOCKET)
        cut_middle(into);
    return true;
}

static void read_chatter(const Process *process, Buffer received[STREAM_COUNT]) {
    // A worker that has replied has nothing more in flight than its pipes hold.
    enum { MOST_READS = 32 };
    for (Stream stream = STREAM_STDOUT; stream < STREAM_COUNT; stream++) {
        struct pollfd ready = {process->streams[stream], POLLIN, 0};
        for (int i = 0; i < MOST_READS && poll(&ready, 1, 0) > 0; i++)
            if (!read_ready(process, stream, &received[stream]))
                break;
    }
}

typedef enum { WAIT_REPLIED, WAIT_DIED, WAIT_CANCELLED, WAIT_STARVED } WaitEnd;

static WaitEnd converse(const Process *process, const Buffer *message, double patience, int cancel_fd,
                        Buffer received[STREAM_COUNT]) {
    struct pollfd fds[STREAM_COUNT + 1] = {[STREAM_COUNT] = {cancel_fd, POLLIN, 0}};
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        fds[stream] = (struct pollfd){process->streams[stream], POLLIN, 0};
    struct pollfd *socket = &fds[STREAM_SOCKET];
    size_t sent = 0;
    // Only timeouts use up patience, so time in which the parent was stopped is not held against the worker.
    while (patience > 0) {
        socket->events = sent < message->length ? POLLIN | POLLOUT : POLLIN;
        int ready = poll(fds, COUNT_OF(fds), POLL_MS);
        if (ready <= 0) {
            // The worker's children may be keeping its socket open.
            if (!process_is_alive(process))
                return WAIT_DIED;
            patience -= ready == 0 ? POLL_MS / 1000.0 : 0;
            continue;
        }
        if (fds[STREAM_COUNT].revents)
            return WAIT_CANCELLED;
        if (socket->revents & POLLOUT) {
            ssize_t count = send(socket->fd, message->data + sent, message->length - sent, MSG_NOSIGNAL);
            sent += count > 0 ? (size_t)count : 0;
        }
        for (Stream stream = 0; stream < STREAM_COUNT; stream++)
            if ((fds[stream].revents & ~POLLOUT) && !read_ready(process, stream, &received[stream]))
                fds[stream].fd = -1;
        if (message_is_complete(&received[STREAM_SOCKET]))
            return WAIT_REPLIED;
        if (socket->fd < 0)
            return WAIT_DIED;
    }
    return WAIT_STARVED;
}

static void add_chatter(Buffer *part, Buffer *chatter) {
    if (part->length && chatter->length && part->data[part->length - 1] != '\n')
        buffer_putc(part, '\n');
    buffer_append(part, buffer_text(chatter), chatter->length);
    cut_middle(part);
    for (size_t i = 0; i < part->length; i++)
        if (part->data[i] == '\0')
            part->data[i] = ' ';
}

static double patience_for(const Limits *limits) {
    double seconds = limits->seconds[PHASE_COMPILE] + limits->seconds[PHASE_RUN];
    return STARVED_FACTOR * seconds + limits->seconds[PHASE_SETUP] + STARVED_MARGIN_SECONDS;
}

// Reaps a worker that gave no reply, and gives the CPU time that it had not yet booked to its last phase.
static int settle(Process *process) {
    double unbooked;
    int wait_status = reap(process, &unbooked);
    WorkerStatus *status = process->status;
    if (status->phase >= PHASE_COUNT) // a wild store can reach this page too
        status->phase = PHASE_RUN;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        unbooked -= status->spent[phase];
    status->spent[status->phase] += MAX_OF(unbooked, 0);
    if (status->phase == PHASE_COMPILE && status->lazy_codegen && !status->ending &&
        process->type->code_is_built && process->type->code_is_built(process->folder))
        status->phase = PHASE_RUN;
    return wait_status;
}

void process_ask(Process *process, const Request *request, int cancel_fd, Answer *answer) {
    Buffer message = {0}, received[STREAM_COUNT] = {0};
    Reply *reply = &answer->reply;
    request_encode(request, &message);
    WaitEnd end = converse(process, &message, patience_for(&request->flags.limits), cancel_fd, received);
    answer->died = end != WAIT_REPLIED;
    int wait_status = answer->died ? settle(process) : 0;
    read_chatter(process, received);

    if (end == WAIT_CANCELLED)
        reply_trouble(reply, TROUBLE_CANCELLED, "cancelled");
    else if (end == WAIT_STARVED)
        reply_trouble(reply, TROUBLE_STARVED, "the worker got too little CPU time to finish");
    else if (end == WAIT_DIED)
        postmortem_explain(process->status, wait_status, &request->flags.limits, reply);
    else if (!reply_decode(&received[STREAM_SOCKET], reply))
        reply_trouble(reply, TROUBLE_WORKER, "the worker's reply is damaged");

    add_chatter(&reply->parts[PART_LOG], &received[STREAM_STDERR]);
    // A compiler that dies may have had only standard output to say why.
    bool last_words = answer->died && process->status->phase != PHASE_RUN && !reply->parts[PART_LOG].length;
    add_chatter(&reply->parts[last_words ? PART_LOG : PART_PRINTED], &received[STREAM_STDOUT]);
    postmortem_blame_linking(reply);
    postmortem_excuse(process->folder, reply);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        answer->spent[phase] = process->status->spent[phase] - process->counted[phase];
        process->counted[phase] = process->status->spent[phase];
    }
    buffer_free(&message);
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        buffer_free(&received[stream]);
}
