#include "exec/backend/command/failure.h"

#include "exec/postmortem.h"
#include "exec/worker/crash_site.h"
#include "exec/worker/worker.h"
#include "util/text.h"

#include <signal.h>
#include <stdlib.h>

enum { FRAMES_SHOWN = 2, MOST_NAME_BYTES = 70 };

// The first line that holds one of the signs, which end with NULL. Warnings are passed over, and so is quoted
// source, which is indented.
static const char *line_with_any(const char *log, const char *const *signs) {
    for (const char *line = log, *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        bool is_aside = *line == ' ' || memmem(line, (size_t)(end - line), "warning:", strlen("warning:"));
        for (const char *const *sign = signs; *sign && !is_aside; sign++)
            if (memmem(line, (size_t)(end - line), *sign, strlen(*sign)))
                return line;
    }
    return NULL;
}
#define LINE_WITH(log, ...) line_with_any(log, (const char *const[]){__VA_ARGS__, NULL})

// Their names differ from run to run.
static void hide_temporary_files(const char *scratch, Buffer *log) {
    Buffer plain = {0};
    const char *text = buffer_text(log);
    for (const char *at; (at = strstr(text, scratch)); text += strcspn(text, " \t\n'\",:)")) {
        buffer_printf(&plain, "%.*stempfile", (int)(at - text), text);
        text = at + strlen(scratch);
    }
    buffer_puts(&plain, text);
    buffer_free(log);
    *log = plain;
}

// glibc's backtrace_symbols gives "PATH(SYMBOL+0xOFFSET) [0xADDRESS]". With no symbol, the offset is the
// file's.
typedef struct {
    const char *file, *symbol;
    unsigned long long offset, address;
} Frame;
typedef LIST_OF(Frame) FrameList;

// The frames below the signal's, without the runtime's own.
static FrameList glibc_frames(Arena *arena, const char *log) {
    FrameList frames = {0};
    StringList lines = text_split(arena, log, "\n");
    bool is_below = false;
    LIST_EACH(line, &lines) {
        const char *end = strstr(*line, ") [0x"), *open = strrchr(*line, '(');
        const char *plus = open ? strchr(open, '+') : NULL;
        if (!end || !plus)
            continue;
        const char *file = basename(arena_strndup(arena, *line, (size_t)(open - *line)));
        is_below |= text_starts_with(file, "libc.so");
        if (is_below && !library_is_in_every_crash(file))
            LIST_PUSH(arena, &frames,
                      (Frame){file, arena_strndup(arena, open + 1, (size_t)(plus - open - 1)),
                              strtoull(plus + 1, NULL, 16), strtoull(end + strlen(") ["), NULL, 16)});
    }
    return frames;
}

// As a worker gives it for a crash of its own, so that a library's crash is the same through either.
static const char *glibc_site(Arena *arena, const char *log) {
    const char *site = "";
    FrameList frames = glibc_frames(arena, log);
    for (size_t i = 0; i < MIN_OF(frames.count, (size_t)FRAMES_SHOWN); i++) {
        const Frame *frame = &frames.items[i];
        const char *place =
            arena_format(arena, ":%.*s+0x%llx", MOST_NAME_BYTES, frame->symbol, frame->offset);
        LIST_EACH(other, &frames)
            if (!*other->symbol && strcmp(other->file, frame->file) == 0)
                place = arena_format(arena, "+0x%llx", frame->address - (other->address - other->offset));
        site = arena_format(arena, "%s %s%s", site, frame->file, place);
    }
    return site;
}

// LLVM prints frames as "4  libLLVM.so 0x00007f7b037eaf64 NAME(PARAMETERS) + 57". Those of its handler come
// first.
static void add_crash_site(Arena *arena, Buffer *log) {
    const char *site = "", *at = strstr(buffer_text(log), "Stack dump");
    for (int shown = 0; at && shown < FRAMES_SHOWN && (at = strstr(at + 1, " 0x0000"));) {
        const char *name = at + 1 + strcspn(at + 1, " \n");
        const char *frame = arena_strndup(arena, name, strcspn(name, "\n"));
        if (!strstr(frame, " + ") || LINE_WITH(frame + 1, "llvm::sys::", "SignalHandler", "signal + ",
                                               "raise + ", "abort + ", "pthread_kill + "))
            continue;
        site = arena_format(arena, "%s %.*s", site,
                            (int)MIN_OF(1 + strcspn(frame + 2, "( <"), (size_t)MOST_NAME_BYTES),
                            frame + 1 + (frame[1] == '(' ? strlen("(anonymous namespace)::") : 0));
        shown++;
    }
    site = *site ? site : glibc_site(arena, buffer_text(log));
    if (*site)
        buffer_printf(log, "\n" CRASH_SITE_SIGN "%s\n", site);
}

// The signal that a driver or a shell says that its child died of, or 0.
static int signal_reported(Arena *arena, const char *log) {
    static const int signals[] = {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU, SIGXFSZ,
                                  SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL,  SIGTRAP};
    for (const int *signal = signals; signal < signals + COUNT_OF(signals); signal++) {
        const char *name = strsignal(*signal);
        if (LINE_WITH(log, arena_format(arena, "died due to signal %d ", *signal),
                      arena_format(arena, "unable to execute command: %s", name),
                      arena_format(arena, "%s signal terminated program", name)))
            return *signal;
    }
    return 0;
}

void command_judge(Arena *arena, const char *scratch, Reply *reply) {
    Buffer *log = &reply->parts[PART_LOG];
    if (scratch)
        hide_temporary_files(scratch, log);
    if (reply->outcome.verdict != VERDICT_COMPILER_CRASH ||
        !(reply->outcome.exit_status || reply->outcome.signal))
        return;
    const char *text = buffer_text(log), *refusal;
    int signal = signal_reported(arena, text);
    if (signal)
        postmortem_explain(&(WorkerStatus){.phase = PHASE_COMPILE}, signal, &(Limits){0}, reply);
    // A driver says the same of every crash, which would make one bug of them all.
    const char *driver =
        LINE_WITH(text, "died due to signal", "died with status", "unable to execute command",
                  "failed due to signal", "signal terminated program");
    if (driver || reply->outcome.signal ||
        LINE_WITH(text, "PLEASE submit a bug report",
                  "LLVM ERROR: ", "error in backend: ", "Segmentation fault")) {
        buffer_truncate(log, driver ? (size_t)(driver - text) : log->length);
        add_crash_site(arena, log);
    } else if ((refusal = LINE_WITH(
                    text, "Unknown option", "unknown argument", "Unknown command line argument",
                    "Unrecognized build options", "unsupported option", "unrecognized command-line option",
                    "Unsupported gpu arch", "unsupported CUDA gpu arch", "is not defined for option"))) {
        reply_misuse(reply, "%s", refusal);
    } else {
        build_failed(reply);
    }
}
