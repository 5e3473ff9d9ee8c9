// How a run ends early, and what it says.
#include "exec/ptx/machine.h"
#include "util/text.h"

const char *ptx_undefined_name(PtxUndefined kind) {
    static const char *const names[] = {"none",
                                        "race",
                                        "out-of-bounds",
                                        "misaligned",
                                        "divergent-barrier",
                                        "idle-lane",
                                        "uninitialised",
                                        "read-only",
                                        "signed-overflow",
                                        "shift",
                                        "division",
                                        "float-conversion",
                                        "missing-return",
                                        "invalid-value",
                                        "lifetime",
                                        "restrict",
                                        "aliasing"};
    REQUIRE(kind < COUNT_OF(names));
    return names[kind];
}

// In a debug build an intrinsic is a call, to code with no line or with one in NVRTC's own header.
static bool is_users(const Machine *machine, const PtxInstruction *instruction) {
    return instruction->line != 0 &&
           !text_ends_with(ptx_file_path(machine->program.module, instruction->file),
                           "__nv_nvrtc_builtin_header.h");
}

Site ptx_site(const Machine *machine, unsigned lane) {
    const PtxInstruction *instruction = machine->program.steps[machine->at.step].instruction;
    Site site = {machine->block * machine->block_threads + thread_in_block(machine, lane), instruction,
                 instruction};
    for (const Frame *frame = machine->at.frame; frame->caller && !is_users(machine, site.source);
         frame = frame->caller)
        site.source = machine->program.steps[frame->call].instruction;
    return site;
}

static void put_coordinates(Buffer *text, const char *what, uint32_t index, const uint32_t size[3]) {
    if (size[1] == 1 && size[2] == 1)
        buffer_printf(text, "%s %u", what, index);
    else
        buffer_printf(text, "%s (%u, %u, %u)", what, coordinate(index, size, 0), coordinate(index, size, 1),
                      coordinate(index, size, 2));
}

const char *ptx_describe_site(Machine *machine, Site site) {
    Buffer text = {0};
    put_coordinates(&text, "thread", site.thread % machine->block_threads, machine->launch->block);
    put_coordinates(&text, " of block", site.thread / machine->block_threads, machine->launch->grid);
    if (site.source->line != 0)
        buffer_printf(&text, " at line %u", site.source->line);
    const char *kept = arena_strdup(&machine->scratch, buffer_text(&text));
    buffer_free(&text);
    return kept;
}

static void stop_at(Machine *machine, const Site *site, PtxStatus status, const char *format,
                    va_list arguments) PRINTF_LIKE(4, 0);

static void stop_at(Machine *machine, const Site *site, PtxStatus status, const char *format,
                    va_list arguments) {
    if (machine->has_stopped)
        return;
    machine->has_stopped = true;
    PtxResult *result = &machine->result;
    Buffer message = {0};
    buffer_vprintf(&message, format, arguments);
    if (site) {
        buffer_printf(&message, " (%s)", ptx_describe_site(machine, *site));
        for (unsigned axis = 0; axis < 3; axis++) {
            result->thread[axis] =
                coordinate(site->thread % machine->block_threads, machine->launch->block, axis);
            result->block[axis] =
                coordinate(site->thread / machine->block_threads, machine->launch->grid, axis);
        }
        result->file =
            arena_strdup(machine->arena, ptx_file_path(machine->program.module, site->source->file));
        result->line = site->source->line;
    }
    result->status = status;
    result->message = arena_strdup(machine->arena, buffer_text(&message));
    buffer_free(&message);
}

void ptx_stop(Machine *machine, unsigned lane, PtxStatus status, const char *format, ...) {
    Site site = ptx_site(machine, lane);
    va_list arguments;
    va_start(arguments, format);
    stop_at(machine, &site, status, format, arguments);
    va_end(arguments);
}

void ptx_stop_undefined(Machine *machine, Site site, PtxUndefined kind, const char *format, ...) {
    if (machine->check && !machine->has_stopped)
        machine->result.undefined = kind;
    va_list arguments;
    va_start(arguments, format);
    stop_at(machine, &site, machine->check ? PTX_UNDEFINED : PTX_FAULT, format, arguments);
    va_end(arguments);
}

void ptx_refuse(Machine *machine, PtxStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    stop_at(machine, NULL, status, format, arguments);
    va_end(arguments);
}

void ptx_doubt(Machine *machine, unsigned lane, const char *text) {
    if (!machine->result.doubt)
        machine->result.doubt =
            arena_format(machine->arena, "%s (line %u)", text, ptx_site(machine, lane).source->line);
}

void ptx_stop_approximate(Machine *machine) {
    ptx_refuse(machine, PTX_UNSUPPORTED, "only a GPU knows the exact result of %s",
               machine->approximation->opcode);
}

bool ptx_reserve(Machine *machine, uint64_t bytes) {
    if (bytes > MAX_RUN_BYTES - machine->bytes_held) {
        ptx_refuse(machine, PTX_UNSUPPORTED, "interpreting this launch would take more than %u MiB",
                   (unsigned)(MAX_RUN_BYTES >> 20));
        return false;
    }
    machine->bytes_held += bytes;
    return true;
}
