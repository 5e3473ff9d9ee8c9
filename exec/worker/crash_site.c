#include "exec/worker/crash_site.h"

#include "exec/target.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { FRAMES_TAKEN = 24, FRAMES_SHOWN = 2, HANDLER_STACK_BYTES = 256 << 10 };

static void put(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        return; // the signal will still tell
}

// The heap may be broken, so this does without printf.
static void put_frame(const Dl_info *object, const void *address) {
    char digits[2 * sizeof address + 1] = "", *first = digits + sizeof digits - 1;
    for (uintptr_t offset = (uintptr_t)address - (uintptr_t)object->dli_fbase; offset; offset /= 16)
        *--first = "0123456789abcdef"[offset % 16];
    put(" ");
    put(basename(object->dli_fname));
    put("+0x");
    put(first);
}

bool library_is_in_every_crash(const char *name) {
    static const char *const common[] = {"libc.so", "libstdc++", "libgcc_s", "libpthread", "libasan"};
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        if (strncmp(name, common[i], strlen(common[i])) == 0)
            return true;
    }
    return false;
}

static void report_site(int number) {
    void *frames[FRAMES_TAKEN];
    int count = backtrace(frames, FRAMES_TAKEN), shown = 0;
    static const char in_worker;
    Dl_info own = {0}, object;
    (void)dladdr(&in_worker, &own);
    for (int i = 0; i < count && shown < FRAMES_SHOWN; i++) {
        // Code in no library is a kernel's, and its callers are not at fault.
        if (!dladdr(frames[i], &object))
            break;
        if (object.dli_fbase == own.dli_fbase || library_is_in_every_crash(basename(object.dli_fname)))
            continue;
        put(shown++ ? "" : "\n" CRASH_SITE_SIGN);
        put_frame(&object, frames[i]);
    }
    put(shown ? "\n" : "");
    (void)raise(number);
}

bool crash_site_install(void) {
    // The first backtrace loads the unwinder, which a handler cannot safely do.
    void *frame;
    (void)backtrace(&frame, 1);
    // Endless recursion leaves no room on the stack that it used.
    static char stack[HANDLER_STACK_BYTES];
    if (sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) != 0)
        return false;
    struct sigaction action = {.sa_handler = report_site, .sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER};
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        if (sigaction(faults[i], &action, NULL) != 0)
            return false;
    }
    // An abort has its own message. A sanitizer has a handler on it.
    return signal(SIGABRT, SIG_DFL) != SIG_ERR;
}
