// CUDA C++11 and later. For NVRTC it needs no headers.
#include "gen/dialect/cuda_halves.h"
#include "gen/ir/walk.h"

static bool has_vector_type(const Type *vector) {
    return (vector->count == 2 || vector->count == 4) && type_size(vector) <= PORTABLE_ALIGNMENT;
}

static Code vector_literal(Printer *printer, const Type *vector, const Code *lanes) {
    // Braces refuse to narrow anything but a literal that fits.
    bool is_call = has_vector_type(vector);
    const char *list = lanes_text(printer, lanes, vector->count, is_call ? code_wrapped : code_exact);
    return code_of(FORMAT(printer, is_call ? "make_%s(%s)" : "%s{%s}", type_text(printer, vector), list),
                   BINDS_POSTFIX, vector);
}

static const char *texture_read(Printer *printer, const char *index) {
    return FORMAT(printer, "tex1Dfetch<unsigned>(tex, %s)", index);
}

static const char *atomic_call(Printer *printer, OpId op, const char *pointer, const char *value) {
    const char *name = op_info(op)->name;
    return FORMAT(printer, "atomic%c%s(%s, %s)", name[0] - 'a' + 'A', name + 1, pointer, value);
}

static const char *atomic(Printer *printer, const Stmt *stmt, const char *address, Code value) {
    return FORMAT(printer, "%s;", atomic_call(printer, stmt->op, address, code_exact(printer, value).text));
}

// Nothing says which lanes are active together, but the total is the same for any. A signed sum might
// overflow.
static const char *fetch_by_warp(Printer *printer, const Fetch *fetch) {
    const char *type = type_text(printer, fetch->type->element), *op = op_info(fetch->op)->name;
    const char *rest =
        FORMAT(printer,
               "(%s *p, %s a) { unsigned peers = __match_any_sync(__activemask(), (unsigned long long)p), "
               "lane = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) %% 32; "
               "a = __reduce_%s_sync(peers, %sa); if (lane + 1 == __ffs(peers)) %s; }",
               type, type, op, fetch->op == OP_MIN || fetch->op == OP_MAX ? "" : "(unsigned)",
               atomic_call(printer, fetch->op, "p", "a"));
    return printer_call(printer, FORMAT(printer, "warp_%s_%s", op, type_tag(printer, fetch->type->element)),
                        "void", rest, FORMAT(printer, "%s, %s", fetch->pointer, fetch->value));
}

static const char *fetch(Printer *printer, const Fetch *fetch) {
    switch (fetch->kind) {
    case FETCH_BY_WARP: return fetch_by_warp(printer, fetch);
    case FETCH_EXCHANGE: return FORMAT(printer, "atomicExch(%s, %s)", fetch->pointer, fetch->value);
    case FETCH_COMPARE:
        return FORMAT(printer, "atomicCAS(%s, %s, %s)", fetch->pointer, fetch->expected, fetch->value);
    default: return atomic_call(printer, fetch->op, fetch->pointer, fetch->value);
    }
}

// The votes promise only a value that is not zero.
static const char *vote(Printer *printer, const Stmt *stmt) {
    return FORMAT(printer, "__syncthreads_%s(%s)%s", stmt->op == OP_ADD ? "count" : op_info(stmt->op)->name,
                  expr_assigned(printer, stmt->value), stmt->op == OP_ADD ? "" : " != 0");
}

static Code mask_code(Printer *printer, const Stmt *stmt) {
    if (stmt_warp_mask(stmt))
        return code_bare(printer, code_wrapped(printer, expr_code(printer, stmt_warp_mask(stmt))));
    uint32_t threads = MIN_OF(kernel_block_threads(printer->kernel), WARP_SIZE);
    return code_of(FORMAT(printer, "0x%llx", (1ULL << threads) - 1), BINDS_POSTFIX, type_scalar(SCALAR_U32));
}

static const char *warp(Printer *printer, const Stmt *stmt) {
    static const char *const names[WARP_KIND_COUNT] = {"shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot",
                                                       "any",  "all",     "match_any", "reduce_"};
    Code mask = mask_code(printer, stmt);
    if (stmt->kind == STMT_WARP_SYNC)
        return FORMAT(printer, "__syncwarp(%s)", mask.text);
    const char *arguments =
        FORMAT(printer, "%s, %s", mask.text, code_exact(printer, expr_code(printer, stmt->value)).text);
    if (stmt->warp <= WARP_SHUFFLE_XOR) {
        arguments = FORMAT(printer, "%s, %s", arguments, expr_assigned(printer, stmt->args.items[0]));
        if (stmt->width != WARP_SIZE)
            arguments = FORMAT(printer, "%s, %u", arguments, stmt->width);
    }
    const char *after = stmt->warp == WARP_ANY || stmt->warp == WARP_ALL ? " != 0" : "";
    // The guide lets a ballot show any active lane.
    if (stmt->warp == WARP_BALLOT && stmt_warp_mask(stmt))
        after = FORMAT(printer, " & %s", code_within(printer, mask, BINDS_AND, false));
    return FORMAT(printer, "__%s%s_sync(%s)%s", names[stmt->warp],
                  stmt->warp == WARP_REDUCE ? op_info(stmt->op)->name : "", arguments, after);
}

// NVRTC's --minimal leaves the texture functions out.
static void define_texture_read(Printer *printer) {
    printer_line(printer, "#ifdef __CUDACC_RTC_MINIMAL__");
    printer_line(printer, "typedef unsigned long long cudaTextureObject_t;");
    printer_line(printer, "%s",
                 "template <class T> __device__ T tex1Dfetch(cudaTextureObject_t tex, int i) { T x, y, z, w; "
                 "asm(\"tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5}];\" : \"=r\"(x), \"=r\"(y), \"=r\"(z), "
                 "\"=r\"(w) : "
                 "\"l\"(tex), \"r\"(i)); return x; }");
    printer_line(printer, "#endif");
}

// NVRTC 12.0 declares the dot products, but does not define them. 12.6 does.
static void define_dot_products(Printer *printer) {
    static const char *const instructions[] = {"dp4a", "dp2a.lo", "dp2a.hi"};
    printer_line(printer, "#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 6");
    for (OpId op = OP_DP4A; op <= OP_DP2A_HI; op++) {
        const char *name = op_info(op)->name;
        for (Scalar scalar = SCALAR_I32; scalar <= SCALAR_U32; scalar++) {
            const char *type = dialect_cuda.scalars[scalar].name, *ptx = scalar == SCALAR_I32 ? "s32" : "u32";
            if (printer->results_used[op] >> scalar & 1)
                printer_line(
                    printer,
                    "__device__ %s %s(%s a, %s b, %s c) { asm(\"%s.%s.%s %%0, %%1, %%2, %%0;\" : \"+r\"(c) : "
                    "\"r\"(a), \"r\"(b)); return c; }",
                    type, name, type, type, type, instructions[op - OP_DP4A], ptx, ptx);
        }
        if (printer->results_used[op])
            printer_line(printer, "#define __%s %s", name, name);
    }
    printer_line(printer, "#endif");
}

static void note_assertion(void *found, Stmt *stmt) {
    *(bool *)found |= stmt->kind == STMT_TRAP && stmt->value;
}

// NVRTC has the macro and no such header. clang needs the header.
static void include_assert(Printer *printer) {
    bool asserts = false;
    walk_kernel(&(Walker){.stmt = note_assertion, .context = &asserts}, printer->kernel);
    if (!asserts)
        return;
    printer_line(printer, "#ifndef assert");
    printer_line(printer, "#include <assert.h>");
    printer_line(printer, "#endif");
}

static const char *prelude(Printer *printer) {
    include_assert(printer);
    if (printer->uses_texture)
        define_texture_read(printer);
    if (printer->results_used[OP_DP4A] | printer->results_used[OP_DP2A_LO] |
        printer->results_used[OP_DP2A_HI])
        define_dot_products(printer);
    cuda_define_halves(printer);
    return printer->may_fuse ? "--fmad=false" : "";
}

const Dialect dialect_cuda = {
    .has = HAS_ASM | HAS_WARPS | HAS_WIDE_ATOMICS | HAS_VIEWS | HAS_JUMPS_INTO_BLOCKS | HAS_CXX | HAS_PACKED |
           HAS_FREE_NEGATION | HAS_TRAPS | HAS_PRINTF | HAS_FETCH | HAS_WARP_MASKS | HAS_BARRIER_VOTES |
           HAS_INT128 | HAS_FP16 | HAS_LDG | HAS_DYNAMIC_SHARED | HAS_INSTRUCTIONS,
    .spellings = IN_CUDA,
    // Plain char and long follow the host, so they are never printed.
    .scalars = {{"schar", "char", "", "signed char"},
                {"uchar", "uchar", "", "unsigned char"},
                {"short", "short", "", NULL},
                {"ushort", "ushort", "", "unsigned short"},
                {"int", "int", "", NULL},
                {"unsigned", "uint", "u", NULL},
                {"llong", "longlong", "LL", "long long"},
                {"ullong", "ulonglong", "ULL", "unsigned long long"},
                {"float", "float", "u", NULL},
                {"double", "double", "ULL", NULL}},
    .float_of_bits = "__uint_as_float",
    .double_of_bits = "__longlong_as_double",
    .variable_space = {"", "__shared__ ", "", "__constant__ "},
    .pointee_space = {"", "", "", "const "},
    .restricted = "__restrict__ ",
    .alignment = {"__align__(", ") "},
    .function = "__device__ ",
    .no_inline = "__device__ __noinline__ ",
    .force_inline = "__device__ __forceinline__ ",
    .entry = "extern \"C\" __global__ ",
    .texture_param = "cudaTextureObject_t tex",
    .local_id = {"threadIdx.x", "threadIdx.y", "threadIdx.z"},
    .group_id = {"blockIdx.x", "blockIdx.y", "blockIdx.z"},
    .global_id_x = "blockIdx.x * blockDim.x + threadIdx.x",
    .group_width = "blockDim.x",
    .barrier = "__syncthreads();",
    .global_barrier = "__syncthreads();",
    .trap = "__trap();",
    .asm_constraints = "hrlfd",
    .has_vector_type = has_vector_type,
    .vector = vector_literal,
    .texture_read = texture_read,
    .atomic = atomic,
    .warp = warp,
    .vote = vote,
    .fetch = fetch,
    .prelude = prelude,
};
