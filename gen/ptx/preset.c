// Thread ids and the kernel's parameters. Each has a register, which the function's first lines set.
#include "gen/ptx/writer.h"

#include "util/text.h"

static void add(Writer *writer, const char *text) {
    LIST_PUSH(writer->arena, &writer->prologue, (Line){.text = text});
}

static bool is_new(Writer *writer, const char *name, unsigned bits) {
    StringList *preset = &writer->preset[bits / 32];
    if (strings_hold(preset, name))
        return false;
    LIST_PUSH(writer->arena, preset, name);
    return true;
}

// The id's digits, from the lowest, are queries whose ranges are `sizes`.
static const char *linear_id(Writer *writer, const char *name, const ThreadQuery *digits,
                             const uint32_t *sizes, size_t count) {
    if (strings_hold(&writer->preset[1], name))
        return name;
    const char *sum = asm_thread(writer, digits[0]);
    for (uint32_t i = 1, stride = sizes[0]; i < count; stride *= sizes[i++]) {
        if (sizes[i] == 1)
            continue;
        const char *digit = asm_thread(writer, digits[i]);
        is_new(writer, name, 32);
        add(writer, TEXT(writer, "mad.lo.u32 %s, %s, %u, %s;", name, digit, stride, sum));
        sum = name;
    }
    return sum;
}

const char *asm_thread(Writer *writer, ThreadQuery query) {
    static const char *const names[THREAD_QUERY_COUNT][2] = {{"t"},
                                                             {"lid"},
                                                             {"group"},
                                                             {"tx", "%tid.x"},
                                                             {"ty", "%tid.y"},
                                                             {"tz", "%tid.z"},
                                                             {"bx", "%ctaid.x"},
                                                             {"by", "%ctaid.y"},
                                                             {"bz", "%ctaid.z"},
                                                             {"width", "%ntid.x"}};
    const Kernel *kernel = writer->kernel;
    const char *name = names[query][0];
    if (query == THREAD_GLOBAL) {
        uint32_t threads = kernel_block_threads(kernel);
        return linear_id(writer, name, (ThreadQuery[]){THREAD_LOCAL, THREAD_GROUP},
                         (uint32_t[]){threads, kernel_threads(kernel) / threads}, 2);
    }
    if (query == THREAD_LOCAL)
        return linear_id(writer, name, (ThreadQuery[]){THREAD_LOCAL_X, THREAD_LOCAL_Y, THREAD_LOCAL_Z},
                         kernel->block, 3);
    if (query == THREAD_GROUP)
        return linear_id(writer, name, (ThreadQuery[]){THREAD_GROUP_X, THREAD_GROUP_Y, THREAD_GROUP_Z},
                         kernel->grid, 3);
    if (is_new(writer, name, 32))
        add(writer, TEXT(writer, "mov.u32 %s, %s;", name, names[query][1]));
    return name;
}

const char *asm_buffer(Writer *writer, const Var *buffer) {
    const char *param = writer->printer->names[buffer->id];
    const char *name = buffer == writer->kernel->in ? "in_base" : "out_base";
    if (is_new(writer, name, 64)) {
        add(writer, TEXT(writer, "ld.param.u64 %s, [%s];", name, param));
        add(writer, TEXT(writer, "cvta.to.global.u64 %s, %s;", name, name));
    }
    return name;
}

const char *asm_own_row(Writer *writer, const Var *buffer) {
    const char *name = buffer == writer->kernel->in ? "in_row" : "out_row";
    if (is_new(writer, name, 64)) {
        const char *thread = asm_thread(writer, THREAD_GLOBAL), *base = asm_buffer(writer, buffer);
        add(writer,
            TEXT(writer, "mad.wide.u32 %s, %s, %u, %s;", name, thread, 4 * var_columns(buffer), base));
    }
    return name;
}

const char *asm_texture(Writer *writer) {
    writer->printer->uses_texture = true;
    if (is_new(writer, "texture", 64))
        add(writer, "ld.param.u64 texture, [tex];");
    return "texture";
}

// A grid is never 32768 groups deep.
const char *asm_always(Writer *writer) {
    if (is_new(writer, "shallow", PREDICATE_BITS))
        add(writer, TEXT(writer, "setp.lt.u32 shallow, %s, 0x8000;", asm_thread(writer, THREAD_GROUP_Z)));
    if (has_style(writer, STYLE_UNIFORM))
        return "shallow";
    if (is_new(writer, "always", PREDICATE_BITS))
        add(writer,
            TEXT(writer, "setp.eq.or.u32 always, %s, 1, shallow;", asm_thread(writer, THREAD_LOCAL_X)));
    return "always";
}

const char *asm_alternate(Writer *writer) {
    if (is_new(writer, "even", PREDICATE_BITS)) {
        is_new(writer, "parity", 32);
        add(writer, TEXT(writer, "and.b32 parity, %s, 1;", asm_thread(writer, THREAD_LOCAL_X)));
        add(writer, "setp.eq.u32 even, parity, 0;");
    }
    return "even";
}
