// Builds a kernel for the host with clang, as a shared library, and has host/runner.c run it.
#include "exec/backend/command/description.h"
#include "tests/oracle/oracle.h"
#include "util/files.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLANG "clang", "-O0", "-w", "-fPIC", "-ffp-contract=off", "-fno-sanitize-recover=all"
#define SANITIZERS "-fsanitize=address,undefined"
// Unset variables hold a pattern, so that a read of one shows in the output.
#define KERNEL_FLAGS CLANG, SANITIZERS, "-ftrivial-auto-var-init=pattern", "-shared", "-nostdlib"

enum { LOG_LIMIT = 16 << 20 };

// Returns NULL, or what the program complained of.
static const char *run_program(Arena *arena, const char *log_path, const char *const *arguments) {
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status = -1;
    REQUIRE(posix_spawn_file_actions_init(&actions) == 0);
    REQUIRE(posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_path, O_WRONLY | O_CREAT | O_TRUNC,
                                             0600) == 0);
    int failure = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return arena_format(arena, "cannot start %s", arguments[0]);
    if (waitpid(child, &status, 0) == child && status == 0)
        return NULL;
    Buffer log = {0};
    const char *complaint =
        file_read(log_path, LOG_LIMIT, &log, NULL) ? log_complaint(arena, buffer_text(&log)) : "";
    buffer_free(&log);
    return *complaint ? complaint : arena_format(arena, "%s ended with status %#x", arguments[0], status);
}

#define RUN(arena, log_path, ...) run_program(arena, log_path, (const char *const[]){__VA_ARGS__, NULL})

bool witness_is_host(Witness witness) {
    return witness == WITNESS_HOST_CL || witness == WITNESS_HOST_CUDA || witness == WITNESS_HOST_HIP;
}

bool host_lacks_family(Language language, Feature feature) {
    return language != LANG_HIP &&
           (feature == FEATURE_ASM || feature == FEATURE_PACKED || feature == FEATURE_WARP ||
            feature == FEATURE_ROUNDING || feature == FEATURE_HALF || feature == FEATURE_FP16 ||
            feature == FEATURE_DYNAMIC);
}

bool host_prepare(const Court *court, bool with_opencl, Error *error) {
    Arena arena = {0};
    const char *log = arena_format(&arena, "%s/log", court->folder),
               *runner = arena_format(&arena, "%s/runner", court->folder);
    const char *builtins = with_opencl ? arena_format(&arena, "%s/opencl.o", court->folder) : NULL,
               *complaint = NULL;
    if (builtins)
        complaint =
            RUN(&arena, log, CLANG, "-fsanitize=signed-integer-overflow,float-cast-overflow", "-cl-std=CL1.2",
                "-cl-no-stdinc", "-c", (ORACLE_DIR "/host/opencl.cl"), "-o", builtins);
    if (!complaint)
        complaint = RUN(&arena, log, CLANG, SANITIZERS, "-D_GNU_SOURCE", "-rdynamic",
                        (ORACLE_DIR "/host/runner.c"), (ORACLE_DIR "/host/amdgcn.c"), "-o", runner, builtins);
    if (complaint)
        error_set(error, "%s", complaint);
    arena_free(&arena);
    return !complaint;
}

static bool write_launch(const char *path, const Launch *launch, Error *error) {
    const uint32_t counts[] = {(uint32_t)(launch->args[0].size / 4), (uint32_t)(launch->args[1].size / 4)};
    Buffer bytes = {0};
    buffer_append(&bytes, launch->block, sizeof launch->block);
    buffer_append(&bytes, launch->grid, sizeof launch->grid);
    buffer_append(&bytes, counts, sizeof counts);
    buffer_append(&bytes, launch->args[0].data, launch->args[0].size);
    bool is_written = file_write(path, bytes.data, bytes.length, error);
    buffer_free(&bytes);
    return is_written;
}

// What no macro can do: see host/hip.hpp.
static const char *hip_for_host(Arena *arena, const char *text) {
    static const char *const changes[][2] = {{"__attribute__((shared))", "static"},
                                             {" asm(", " instruction("},
                                             {" : \"=v\"(r) :", ", r,"},
                                             {"\"v\"(", "("}};
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        text = fill_in(arena, text, changes[i][0], changes[i][1]);
    return text;
}

static Testimony testimony_of_file(Arena *arena, const Case *each, const char *path) {
    Buffer output = {0};
    Error error;
    Testimony testimony = file_read(path, KERNEL_FILE_MAX_BUFFER_BYTES, &output, &error)
                              ? testimony_of_output(arena, each, &output)
                              : (Testimony){OUTCOME_UNABLE, arena_strdup(arena, error.message)};
    buffer_free(&output);
    return testimony;
}

Testimony host_hear(Arena *arena, const Court *court, const Case *each, unsigned seat) {
    enum { SOURCE, LIBRARY, LAUNCH, OUTPUT, LOG, FILE_COUNT };
    const char *paths[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++)
        paths[i] = arena_format(arena, "%s/%u-%d", court->folder, seat, i);
    bool is_cxx = each->file.language != LANG_OPENCL, is_hip = each->file.language == LANG_HIP;
    const char *source = arena_format(arena, "%s#line 1 \"%s\"\n%s", is_cxx ? "" : SINGLE_SUBGROUPS,
                                      each->name, is_hip ? hip_for_host(arena, each->text) : each->text);
    Error error;
    if (!file_write(paths[SOURCE], source, strlen(source), &error) ||
        !write_launch(paths[LAUNCH], &each->file.launch, &error))
        return (Testimony){OUTCOME_UNABLE, arena_strdup(arena, error.message)};

    const char *complaint = is_cxx
                                ? RUN(arena, paths[LOG], KERNEL_FLAGS, is_hip ? "-std=c++11" : "-std=c++17",
                                      "-fno-exceptions", "-fno-rtti", "-fno-sanitize=function", "-include",
                                      is_hip ? ORACLE_DIR "/host/hip.hpp" : ORACLE_DIR "/host/cuda.hpp",
                                      "-xc++", paths[SOURCE], "-o", paths[LIBRARY])
                                : RUN(arena, paths[LOG], KERNEL_FLAGS, "-cl-std=CL1.2", "-xcl", paths[SOURCE],
                                      "-o", paths[LIBRARY]);
    Testimony testimony = {complaint ? OUTCOME_OBJECTS : OUTCOME_AGREES, complaint};
    for (unsigned wave = 32; wave <= (is_hip ? 64 : 32) && testimony.outcome == OUTCOME_AGREES; wave *= 2) {
        complaint = RUN(arena, paths[LOG], arena_format(arena, "%s/runner", court->folder), paths[LIBRARY],
                        paths[LAUNCH], paths[OUTPUT], arena_format(arena, "%u", wave));
        testimony = complaint ? (Testimony){OUTCOME_OBJECTS, complaint}
                              : testimony_of_file(arena, each, paths[OUTPUT]);
        if (is_hip && testimony.detail)
            testimony.detail = arena_format(arena, "in waves of %u, %s", wave, testimony.detail);
    }
    return testimony;
}
