// SYCL 2020, with no extension. sycl_entry.c has the host code, and sycl_groups.c atomics and groups.
#include "gen/dialect/sycl.h"

// ---- Vectors ----

static bool has_all_vectors(const Type *vector) {
    (void)vector;
    return true;
}

static bool has_no_vectors(const Type *vector) {
    return !has_all_vectors(vector);
}

// The constructors take lanes of the element type only.
static Code vector_literal(Printer *printer, const Type *vector, const Code *lanes) {
    StringList texts = {0};
    for (uint32_t lane = 0; lane < vector->count; lane++)
        LIST_PUSH(printer->arena, &texts, code_exact(printer, lanes[lane]).text);
    return code_of(FORMAT(printer, "%s{%s}", type_text(printer, vector), printer_join(printer, &texts, ", ")),
                   BINDS_POSTFIX, vector);
}

static const char *subscript(Printer *printer, const Type *vector, uint32_t lane) {
    (void)vector;
    return FORMAT(printer, "[%u]", lane);
}

static const char *vec_lane(Printer *printer, const Type *vector, uint32_t lane) {
    return vector->count > 4 ? subscript(printer, vector, lane)
                             : FORMAT(printer, ".%s()", lane_text(vector, lane));
}

static const char *vec_swizzle(Printer *printer, const Expr *swizzle) {
    StringList lanes = {0};
    for (uint32_t i = 0; i < swizzle->type->count; i++)
        LIST_PUSH(printer->arena, &lanes, FORMAT(printer, "%u", swizzle->lanes[i]));
    return FORMAT(printer, ".swizzle<%s>()", printer_join(printer, &lanes, ", "));
}

#define MULTI_PTR                                                                                            \
    "sycl::address_space_cast<sycl::access::address_space::generic_space, sycl::access::decorated::no>(p)"

static const char *vec_load(Printer *printer, const Type *vector, const char *address) {
    const char *name = type_text(printer, vector);
    const char *rest = FORMAT(printer, "(const %s *p) { %s w; w.load(0, " MULTI_PTR "); return w; }",
                              type_text(printer, type_scalar(vector->scalar)), name);
    return printer_call(printer, FORMAT(printer, "load_%s", type_tag(printer, vector)), name, rest, address);
}

static const char *vec_store(Printer *printer, const Type *vector, const char *address, const char *value) {
    const char *rest = FORMAT(printer, "(%s *p, %s w) { w.store(0, " MULTI_PTR "); }",
                              type_text(printer, type_scalar(vector->scalar)), type_text(printer, vector));
    return printer_call(printer, FORMAT(printer, "store_%s", type_tag(printer, vector)), "void", rest,
                        FORMAT(printer, "%s, %s", address, value));
}

static bool has_union(const Kernel *kernel) {
    LIST_EACH(record, &kernel->records) {
        if ((*record)->kind == TYPE_UNION)
            return true;
    }
    return false;
}

// The library's vectors work through references, which would hide a union from the compiler, so beside one
// they are plain structs. An marray's alignment is not a vec's.
static void fit_vectors(Printer *printer, Dialect *dialect) {
    const Kernel *kernel = printer->kernel;
    if (has_union(kernel)) {
        dialect->has &= ~(uint32_t)HAS_VECTORS;
        dialect->has_vector_type = has_no_vectors;
    } else if (kernel->style & KERNEL_MARRAY && !sycl_is_viewed(kernel, NULL)) {
        dialect->lane = subscript;
        for (ScalarWords *words = dialect->scalars; words < dialect->scalars + SCALAR_COUNT; words++)
            words->vector = FORMAT(printer, "sycl::m%s", words->vector + strlen("sycl::"));
    } else {
        dialect->lane = vec_lane;
        dialect->swizzle = vec_swizzle;
        dialect->vector_load = vec_load;
        dialect->vector_store = vec_store;
    }
}

// ---- The rest ----

// Few SYCL devices have images, so the words come from the input itself.
static const char *texture_read(Printer *printer, const char *index) {
    return FORMAT(printer, "%s[%s]", printer->names[printer->kernel->in->id], index);
}

static const char *prelude(Printer *printer) {
    printer_line(printer, "#include <cstdint>");
    printer_line(printer, "#include <cstring>");
    printer_line(printer, "#include <sycl/sycl.hpp>");
    if (printer->may_fuse)
        printer_line(printer, "#pragma STDC FP_CONTRACT OFF");
    return "";
}

static void fit(Printer *printer, Dialect *dialect) {
    fit_vectors(printer, dialect);
    sycl_entry_fit(printer, dialect);
}

// Most devices take SPIR-V, where irreducible control flow is the implementation's choice.
const Dialect dialect_sycl = {
    .has = HAS_SUBGROUPS | HAS_VIEWS | HAS_CXX | HAS_VECTORS | HAS_CPU_RUNTIMES | HAS_HOST_CODE |
           HAS_GROUP_ALGORITHMS | HAS_FETCH | HAS_BARRIER_VOTES | HAS_TEMPLATE_BUILTINS,
    .spellings = IN_SYCL,
    .scalars = {{"int8_t", "sycl::char", "", NULL},
                {"uint8_t", "sycl::uchar", "", NULL},
                {"short", "sycl::short", "", NULL},
                {"uint16_t", "sycl::ushort", "", NULL},
                {"int", "sycl::int", "", NULL},
                {"unsigned", "sycl::uint", "u", NULL},
                {"int64_t", "sycl::long", "L", NULL},
                {"uint64_t", "sycl::ulong", "UL", NULL},
                {"float", "sycl::float", "u", NULL},
                {"double", "sycl::double", "UL", NULL}},
    .float_of_bits = "sycl::bit_cast<float>",
    .double_of_bits = "sycl::bit_cast<double>",
    .variable_space = {"", "", "", "const "},
    .pointee_space = {"", "", "", "const "},
    .restricted = "__restrict__ ",
    .alignment = {"alignas(", ") "},
    .function = "",
    .no_inline = "__attribute__((noinline)) ",
    .force_inline = "inline __attribute__((always_inline)) ",
    .barrier = "sycl::group_barrier(item.get_group());",
    .global_barrier = "sycl::group_barrier(item.get_group());",
    .has_vector_type = has_all_vectors,
    .vector = vector_literal,
    .texture_read = texture_read,
    .atomic = sycl_atomic,
    .fetch = sycl_fetch,
    .vote = sycl_vote,
    .prelude = prelude,
    .fit = fit,
    .item = "item",
    .print_entry = sycl_entry_print,
};
