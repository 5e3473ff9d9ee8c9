#include "exec/backend/command/worker.h"

#include "exec/backend/cuda/driver.h"
#include "exec/worker/program.h"
#include "util/files.h"
#include "util/join.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_CODE_BYTES = 256 << 20 };
// As timeout(1), git bisect, shells and ssh use them.
enum { EXIT_TIMED_OUT = 124, EXIT_CANNOT_TEST = 125, EXIT_NOT_FOUND = 127, EXIT_NO_CONNECTION = 255 };

bool runner_takes(const Launch *launch) {
    const LaunchArg *args = launch->args;
    return strcmp(launch->entry, "k") == 0 && !launch->dynamic_shared && !launch->variable_count &&
           (launch->arg_count == 2 ||
            (launch->arg_count == 3 && args[2].kind == ARG_TEXTURE && args[2].size == args[0].size)) &&
           args[0].kind == ARG_BUFFER && args[0].data && !args[0].is_output && args[1].is_output &&
           !args[1].data && (args[0].size | args[1].size) % sizeof(uint32_t) == 0;
}

void runner_input(Buffer *text, const Launch *launch) {
    const uint32_t *block = launch->block, *grid = launch->grid, *in = launch->args[0].data;
    size_t count = launch->args[0].size / sizeof *in;
    buffer_printf(text, "%u %u %u\n%u %u %u\n%zu %zu %d\n", block[0], block[1], block[2], grid[0], grid[1],
                  grid[2], count, launch->args[1].size / sizeof *in, launch->arg_count == 3);
    for (size_t i = 0; i < count; i++)
        buffer_printf(text, "%s%x", i ? " " : "", in[i]);
    buffer_putc(text, '\n');
}

// Text that is not the words may be a greeting or a dropped line, so it says nothing of the compiler.
static bool read_words(const char *text, size_t wanted, Reply *reply) {
    static const char space[] = " \t\r\n";
    Buffer *words = &reply->parts[PART_OUTPUT];
    for (char *end; *(text += strspn(text, space)); text = end) {
        unsigned long long number = strtoull(text, &end, 16);
        if (!isxdigit((unsigned char)*text) || number > UINT32_MAX || !strchr(space, *end))
            return reply_trouble(reply, TROUBLE_DEVICE,
                                 "the runner printed '%.*s', which is no 32-bit word in hex",
                                 (int)MIN_OF(strcspn(text, space), (size_t)40), text);
        buffer_append(words, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
    }
    return words->length == wanted ||
           reply_trouble(reply, TROUBLE_DEVICE, "the runner printed %zu words, and not %zu",
                         words->length / sizeof(uint32_t), wanted / sizeof(uint32_t));
}

static bool write_file(const char *path, const char *data, size_t size, Reply *reply) {
    Error error;
    return file_write(path, data, size, &error) || reply_trouble(reply, TROUBLE_DISK, "%s", error.message);
}

static bool compile(Worker *worker, const char *folder, const Request *request, Reply *reply) {
    Arena *arena = &worker->arena;
    if (!write_file(arena_format(arena, "%s/%s", folder, request->file_name), request->code,
                    request->code_size, reply))
        return false;
    if (!program_run(worker, &(Program){request->options, PHASE_COMPILE, .folder = folder}, reply)) {
        int status = reply->outcome.exit_status;
        return status >= EXIT_CANNOT_TEST && status <= EXIT_NOT_FOUND &&
               reply_trouble(reply, TROUBLE_WORKER, "the command could not compile: it exited with status %d",
                             status);
    }
    if (!*request->output_name)
        return true;
    const char *output = arena_format(arena, "%s/%s", folder, request->output_name);
    struct stat status;
    Error error;
    if (stat(output, &status) != 0 || !status.st_size)
        return reply_verdict(reply, VERDICT_COMPILE_ERROR, "it exited with status 0, and wrote no output");
    return !request->flags.output_part ||
           file_read(output, MOST_CODE_BYTES, &reply->parts[request->flags.output_part], &error) ||
           reply_trouble(reply, TROUBLE_WORKER, "%s", error.message);
}

// The output of a joint compile is put back, in place of compiling.
static bool restore(Worker *worker, const char *folder, const Request *request, Reply *reply) {
    const char *output = arena_format(&worker->arena, "%s/%s", folder, request->output_name);
    return write_file(output, request->code, request->code_size, reply) &&
           (chmod(output, S_IRWXU) == 0 ||
            reply_trouble(reply, TROUBLE_DISK, "%s: %s", output, strerror(errno)));
}

static void run(Worker *worker, const char *folder, const Request *request, Reply *reply) {
    Buffer input = {0}, output = {0};
    runner_input(&input, &request->launch);
    Program runner = {request->runner,
                      PHASE_RUN,
                      folder,
                      arena_format(&worker->arena, "%s/launch", worker->watchdog.folder),
                      .output = &output,
                      .variable = ENTRY_VARIABLE,
                      .value = request->launch.entry};
    if (write_file(runner.input, input.data, input.length, reply) && program_run(worker, &runner, reply))
        read_words(buffer_text(&output), launch_output_size(&request->launch), reply);
    int status = reply->outcome.exit_status;
    if (status == EXIT_TIMED_OUT)
        reply_verdict(reply, VERDICT_KERNEL_HANG, "the runner timed out (status %d)", status);
    else if ((status >= EXIT_CANNOT_TEST && status <= EXIT_NOT_FOUND) || status == EXIT_NO_CONNECTION)
        reply_trouble(reply, TROUBLE_DEVICE, "the runner could not test it (status %d)", status);
    buffer_free(&input);
    buffer_free(&output);
}

static void command_serve(Worker *worker, const Request *request, Reply *reply) {
    const char *folder = arena_format(&worker->arena, "%s/job", worker->watchdog.folder);
    Error error;
    if (!folder_create(folder, &error))
        reply_trouble(reply, TROUBLE_DISK, "%s", error.message);
    else if ((request->flags.is_compiled ? restore : compile)(worker, folder, request, reply) &&
             request->runner.count)
        run(worker, folder, request, reply);
    // The next job must not find this one's output.
    reply->outcome.retire |= !folder_remove(folder, NULL);
}

// Messages are read in English. LLVM's symbolizer can take so long over a crash that it would pass for a
// hang.
const WorkerType command_worker = {"command", command_serve,
                                   .environment =
                                       (const char *const[]){NO_CUDA_CACHE, "CCACHE_DISABLE=1", "LC_ALL=C",
                                                             "LLVM_DISABLE_SYMBOLIZATION=1", NULL}};
