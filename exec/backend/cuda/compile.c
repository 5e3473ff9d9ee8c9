// Compiles CUDA with NVRTC. The declarations are those of nvrtc.h, which the build does not need.
#include "exec/backend/cuda/driver.h"
#include "exec/backend/cuda/headers.h"
#include "exec/worker/worker.h"
#include "util/text.h"

#include <dlfcn.h>
#include <libgen.h>
#include <unistd.h>

enum {
    NVRTC_SUCCESS = 0,
    NVRTC_ERROR_OUT_OF_MEMORY = 1,
    NVRTC_ERROR_INVALID_OPTION = 5,
    NVRTC_ERROR_COMPILATION = 6,
    NVRTC_ERROR_BUILTIN_OPERATION_FAILURE = 7,
    NVRTC_ERROR_INTERNAL_ERROR = 11,
};

typedef struct NvrtcProgram NvrtcProgram;
typedef int (*GetSize)(NvrtcProgram *, size_t *);
typedef int (*GetBytes)(NvrtcProgram *, char *);

typedef struct {
    void *library;
    bool has_toolkit;
    int (*Version)(int *, int *);
    int (*GetNumSupportedArchs)(int *);
    int (*GetSupportedArchs)(int *);
    int (*CreateProgram)(NvrtcProgram **, const char *, const char *, int, const char *const *,
                         const char *const *);
    int (*DestroyProgram)(NvrtcProgram **);
    int (*CompileProgram)(NvrtcProgram *, int, const char *const *);
    int (*AddNameExpression)(NvrtcProgram *, const char *);
    int (*GetLoweredName)(NvrtcProgram *, const char *, const char **);
    GetSize GetProgramLogSize, GetPTXSize, GetCUBINSize;
    GetBytes GetProgramLog, GetPTX, GetCUBIN;
} Nvrtc;

#define NEEDED(name)                                                                                         \
    { "nvrtc" #name, offsetof(Nvrtc, name), false }
#define OPTIONAL(name)                                                                                       \
    { "nvrtc" #name, offsetof(Nvrtc, name), true }
static const Symbol symbols[] = {
    NEEDED(Version),
    NEEDED(GetNumSupportedArchs),
    NEEDED(GetSupportedArchs),
    NEEDED(CreateProgram),
    NEEDED(DestroyProgram),
    NEEDED(CompileProgram),
    NEEDED(GetProgramLogSize),
    NEEDED(GetProgramLog),
    NEEDED(GetPTXSize),
    NEEDED(GetPTX),
    NEEDED(GetCUBINSize),
    NEEDED(GetCUBIN),
    OPTIONAL(AddNameExpression),
    OPTIONAL(GetLoweredName),
};

static const char *library_folder(Worker *worker) {
    return dirname(arena_strdup(&worker->arena, worker->spec.library));
}

// Some packagings of NVRTC do not look beside themselves for this library. If it is missing, the first
// compile says so.
static void preload_builtins(Worker *worker, const Nvrtc *nvrtc) {
    int major, minor;
    if (nvrtc->Version(&major, &minor) != NVRTC_SUCCESS)
        return;
    const char *folder = library_folder(worker);
    if (folder[0] == '/')
        (void)dlopen(arena_format(&worker->arena, "%s/libnvrtc-builtins.so.%d.%d", folder, major, minor),
                     RTLD_LAZY);
}

static const Nvrtc *open_nvrtc(Worker *worker, Reply *reply) {
    if (worker->state)
        return worker->state;
    Nvrtc nvrtc = {.library = library_open(worker->spec.library, reply)};
    if (!nvrtc.library || !library_bind(nvrtc.library, symbols, COUNT_OF(symbols), &nvrtc, reply)) {
        // One from before CUDA 11.2 is sound, and too old to be tested.
        reply->outcome.absent = nvrtc.Version && !nvrtc.GetNumSupportedArchs;
        return NULL;
    }
    preload_builtins(worker, &nvrtc);
    nvrtc.has_toolkit =
        access(arena_format(&worker->arena, "%s/../include/cooperative_groups.h", library_folder(worker)),
               R_OK) == 0;
    worker->state = checked_calloc(1, sizeof nvrtc);
    return memcpy(worker->state, &nvrtc, sizeof nvrtc);
}

static bool fetch(Arena *arena, NvrtcProgram *program, GetSize get_size, GetBytes get_bytes, bool is_text,
                  Buffer *into) {
    size_t size;
    if (get_size(program, &size) != NVRTC_SUCCESS)
        return false;
    char *bytes = arena_alloc(arena, size + 1, 1);
    if (size && get_bytes(program, bytes) != NVRTC_SUCCESS)
        return false;
    buffer_append(into, bytes, is_text ? strlen(bytes) : size);
    return true;
}

static bool judge_status(int status, Reply *reply) {
    const char *log = buffer_text(&reply->parts[PART_LOG]);
    switch (status) {
    case NVRTC_SUCCESS: return true;
    case NVRTC_ERROR_COMPILATION: return build_failed(reply);
    case NVRTC_ERROR_INVALID_OPTION: return reply_misuse(reply, "%s", *log ? log : "an option was refused");
    case NVRTC_ERROR_OUT_OF_MEMORY: return reply_trouble(reply, TROUBLE_MEMORY, "NVRTC is out of memory");
    case NVRTC_ERROR_BUILTIN_OPERATION_FAILURE: return reply_trouble(reply, TROUBLE_WORKER, "%s", log);
    case NVRTC_ERROR_INTERNAL_ERROR:
        return reply_verdict(reply, VERDICT_COMPILER_CRASH, "NVRTC_ERROR_INTERNAL_ERROR");
    default: return reply_verdict(reply, VERDICT_UNSUPPORTED, "NVRTC error %d", status);
    }
}

// NVRTC has __int128 only on request, by an option that no other compiler knows.
static StringList options_for(Arena *arena, const Request *request) {
    StringList options = {0};
    bool must_ask = strstr(request->code, "__int128");
    LIST_EACH(option, &request->options) {
        must_ask &= !strstr(*option, "-device-int128");
        LIST_PUSH(arena, &options, *option);
    }
    if (must_ask)
        LIST_PUSH(arena, &options, "--device-int128");
    return options;
}

// With `cxx_name`, that kernel is instantiated and its mangled name is put in the reply.
static bool compile(Arena *arena, const Nvrtc *nvrtc, const Request *request, const char *cxx_name,
                    Reply *reply) {
    NvrtcProgram *program;
    StringList names = {0}, headers = {0};
    if (request->flags.users_kernel)
        nvrtc_standard_headers(arena, &names, &headers);
    if (request->flags.users_kernel && !nvrtc->has_toolkit)
        nvrtc_toolkit_headers(arena, &names, &headers);
    int status = nvrtc->CreateProgram(&program, request->code, request->file_name, (int)names.count,
                                      headers.items, names.items);
    if (status != NVRTC_SUCCESS)
        return judge_status(status, reply);
    if (cxx_name)
        status = nvrtc->AddNameExpression(program, cxx_name);
    StringList options = options_for(arena, request);
    if (status == NVRTC_SUCCESS)
        status = nvrtc->CompileProgram(program, (int)options.count, options.items);
    Buffer *parts = reply->parts;
    fetch(arena, program, nvrtc->GetProgramLogSize, nvrtc->GetProgramLog, true, &parts[PART_LOG]);
    if (judge_status(status, reply)) {
        const char *mangled = "";
        if (!fetch(arena, program, nvrtc->GetPTXSize, nvrtc->GetPTX, true, &parts[PART_CODE]) ||
            !fetch(arena, program, nvrtc->GetCUBINSize, nvrtc->GetCUBIN, false, &parts[PART_BINARY]) ||
            (cxx_name && nvrtc->GetLoweredName(program, cxx_name, &mangled) != NVRTC_SUCCESS))
            reply_verdict(reply, VERDICT_UNSUPPORTED, "NVRTC gave no code");
        else
            buffer_puts(&parts[PART_ENTRY], mangled);
    }
    nvrtc->DestroyProgram(&program);
    return reply_passed(reply);
}

// A kernel that is not extern "C" has another name in the PTX, and a template has none until it is named.
static void compile_users_kernel(Arena *arena, const Nvrtc *nvrtc, const Request *request, Reply *reply) {
    const char *entry = request->launch.entry;
    if (!compile(arena, nvrtc, request, NULL, reply) || !*entry || request->flags.is_compiled ||
        !nvrtc->AddNameExpression || !nvrtc->GetLoweredName ||
        strstr(buffer_text(&reply->parts[PART_CODE]), arena_format(arena, ".entry %s(", entry)))
        return;
    reply_free(reply);
    if (!compile(arena, nvrtc, request, entry, reply) && reply->outcome.verdict == VERDICT_COMPILE_ERROR)
        reply_misuse(reply, "the source has no kernel named %s", entry);
}

// nvrtcVersion has no patch level, but the PTX's header does: "release 13.0, V13.0.88".
static void read_version(Arena *arena, const char *ptx, NvrtcFacts *facts) {
    const char *at = strstr(ptx, ", V");
    const char *release = arena_format(arena, "%d.%d", facts->major, facts->minor);
    bool fits = at && text_starts_with(at + 3, release);
    COPY_TEXT(facts->version, fits ? arena_strndup(arena, at + 3, strspn(at + 3, "0123456789.")) : release);
}

static void probe(Arena *arena, const Nvrtc *nvrtc, const Request *request, Reply *reply) {
    NvrtcFacts facts = {.library_size = library_size(nvrtc->library)};
    int count = 0;
    if (nvrtc->Version(&facts.major, &facts.minor) != NVRTC_SUCCESS ||
        nvrtc->GetNumSupportedArchs(&count) != NVRTC_SUCCESS || count < 1 ||
        count > (int)COUNT_OF(facts.archs) || nvrtc->GetSupportedArchs(facts.archs) != NVRTC_SUCCESS) {
        reply_trouble(reply, TROUBLE_WORKER, "it does not tell its version and architectures");
        return;
    }
    facts.arch_count = (size_t)count;
    Request trial = {.code = "extern \"C\" __global__ void probe() {}", .file_name = "probe.cu"};
    for (size_t i = 0; i < request->options.count; i++) {
        Reply attempt = {0};
        LIST_PUSH(arena, &trial.options, request->options.items[i]);
        bool accepted = compile(arena, nvrtc, &trial, NULL, &attempt);
        facts.accepted |= (uint64_t)accepted << i;
        if (accepted && !facts.version[0])
            read_version(arena, buffer_text(&attempt.parts[PART_CODE]), &facts);
        if (!accepted || i >= NVRTC_CHEAP_OPTIONS)
            trial.options.count--;
        reply_free(&attempt);
    }
    if (!facts.accepted && compile(arena, nvrtc, &trial, NULL, reply))
        read_version(arena, buffer_text(&reply->parts[PART_CODE]), &facts);
    buffer_append(&reply->parts[PART_OUTPUT], &facts, sizeof facts);
}

static void nvrtc_serve(Worker *worker, const Request *request, Reply *reply) {
    const Nvrtc *nvrtc = open_nvrtc(worker, reply);
    if (!nvrtc)
        return;
    if (request->flags.probe) {
        probe(&worker->arena, nvrtc, request, reply);
        return;
    }
    watchdog_enter(&worker->watchdog, PHASE_COMPILE);
    if (!request->flags.users_kernel) {
        compile(&worker->arena, nvrtc, request, NULL, reply);
        return;
    }
    // A toolkit keeps cuda_fp16.h and libcu++ beside its libraries.
    Request extended = *request;
    const char *folder = library_folder(worker);
    LIST_PUSH(&worker->arena, &extended.options, arena_format(&worker->arena, "-I%s/../include", folder));
    LIST_PUSH(&worker->arena, &extended.options,
              arena_format(&worker->arena, "-I%s/../include/cccl", folder));
    compile_users_kernel(&worker->arena, nvrtc, &extended, reply);
    // A file may have its own meaning for these names, so they come only to one that lacks some.
    const char *log = buffer_text(&reply->parts[PART_LOG]);
    if (reply->outcome.verdict == VERDICT_COMPILE_ERROR &&
        (strstr(log, "is undefined") || strstr(log, "has no member"))) {
        reply_free(reply);
        LIST_PUSH(&worker->arena, &extended.options, "--pre-include=" NVRTC_IMPLICIT_HEADER);
        compile_users_kernel(&worker->arena, nvrtc, &extended, reply);
    }
}

const WorkerType nvrtc_worker = {"nvrtc", nvrtc_serve, (const char *const[]){NO_CUDA_CACHE, NULL},
                                 .warm_up_seconds = 0.3};
