// OpenCL C 1.1 and later.
#include "gen/print/printer.h"

static bool has_vector_type(const Type *vector) {
    (void)vector;
    return true;
}

static Code vector_literal(Printer *printer, const Type *vector, const Code *lanes) {
    bool is_splat = true;
    for (uint32_t lane = 0; lane < vector->count; lane++)
        is_splat &= lanes[lane].is_literal && lanes[lane].bits == lanes[0].bits;
    const char *list = lanes_text(printer, lanes, is_splat ? 1 : vector->count, code_wrapped);
    return code_of(FORMAT(printer, "(%s)(%s)", type_text(printer, vector), list), BINDS_UNARY, vector);
}

static const char *vector_load(Printer *printer, const Type *vector, const char *address) {
    return FORMAT(printer, "vload%u(0, %s)", vector->count, address);
}

static const char *vector_store(Printer *printer, const Type *vector, const char *address,
                                const char *value) {
    return FORMAT(printer, "vstore%u(%s, 0, %s)", vector->count, value, address);
}

static const char *texture_read(Printer *printer, const char *index) {
    return printer_call(printer, "fetch", "uint",
                        "(read_only image1d_t tex, int i) { uint4 p = read_imageui(tex, i >> 2); "
                        "return i & 2 ? (i & 1 ? p.w : p.z) : (i & 1 ? p.y : p.x); }",
                        FORMAT(printer, "tex, %s", index));
}

static const char *atomic(Printer *printer, const Stmt *stmt, const char *address, Code value) {
    const char *op = op_info(stmt->op)->name;
    if (!stmt->by_subgroup)
        return FORMAT(printer, "atomic_%s(%s, %s);", op, address, code_exact(printer, value).text);
    printer->uses_subgroups = true;
    // A signed sum might overflow.
    value = stmt->op == OP_ADD ? code_convert(printer, value, type_scalar(SCALAR_U32))
                               : code_exact(printer, value);
    return FORMAT(printer,
                  "{ %s w = sub_group_reduce_%s(%s); if (get_sub_group_local_id() == 0) atomic_%s(%s, w); }",
                  type_text(printer, stmt->value->type), op, value.text, op, address);
}

static const char *fetch(Printer *printer, const Fetch *fetch) {
    if (fetch->kind == FETCH_COMPARE)
        return FORMAT(printer, "atomic_cmpxchg(%s, %s, %s)", fetch->pointer, fetch->expected, fetch->value);
    return FORMAT(printer, "atomic_%s(%s, %s)", fetch->kind == FETCH_OP ? op_info(fetch->op)->name : "xchg",
                  fetch->pointer, fetch->value);
}

static const char *prelude(Printer *printer) {
    if (printer->lanes_used[SCALAR_F64])
        printer_line(printer, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
    if (printer->uses_subgroups)
        printer_line(printer, "#pragma OPENCL EXTENSION cl_khr_subgroups : enable");
    if (printer->may_fuse)
        printer_line(printer, "#pragma OPENCL FP_CONTRACT OFF");
    return printer->uses_subgroups ? "-cl-std=CL3.0" : "";
}

// A compiler may refuse irreducible control flow, so no jump enters a block.
const Dialect dialect_opencl = {
    .has = HAS_SUBGROUPS | HAS_VOLATILE_AGGREGATES | HAS_VECTORS | HAS_UNION_PUNNING | HAS_CPU_RUNTIMES |
           HAS_PRINTF | HAS_FETCH,
    .spellings = IN_OPENCL,
    .scalars = {{"char", "char", "", NULL},
                {"uchar", "uchar", "", NULL},
                {"short", "short", "", NULL},
                {"ushort", "ushort", "", NULL},
                {"int", "int", "", NULL},
                {"uint", "uint", "u", NULL},
                {"long", "long", "L", NULL},
                {"ulong", "ulong", "UL", NULL},
                {"float", "float", "u", NULL},
                {"double", "double", "UL", NULL}},
    .float_of_bits = "as_float",
    .double_of_bits = "as_double",
    .variable_space = {"", "local ", "", "constant "},
    .pointee_space = {"", "local ", "global ", "constant "},
    .restricted = "restrict ",
    .alignment = {"__attribute__((aligned(", "))) "},
    .function = "",
    .no_inline = "__attribute__((noinline)) ",
    .force_inline = "__attribute__((always_inline)) ",
    .entry = "kernel ",
    .texture_param = "read_only image1d_t tex",
    .local_id = {"get_local_id(0)", "get_local_id(1)", "get_local_id(2)"},
    .group_id = {"get_group_id(0)", "get_group_id(1)", "get_group_id(2)"},
    .global_id_x = "get_global_id(0)",
    .group_width = "get_local_size(0)",
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE);",
    .global_barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
    .has_vector_type = has_vector_type,
    .vector = vector_literal,
    .vector_load = vector_load,
    .vector_store = vector_store,
    .texture_read = texture_read,
    .atomic = atomic,
    .fetch = fetch,
    .prelude = prelude,
};
