// Type names and declarators.
#include "gen/print/printer.h"

// CUDA's plain char and long follow the host, so they are never printed.
static const struct {
    const char *opencl, *cuda;
    const char *cuda_meaning; // if `cuda` is a typedef
    const char *cuda_vector;
} scalars[SCALAR_COUNT] = {
    [SCALAR_I8] = {"char", "schar", "signed char", "char"},
    [SCALAR_U8] = {"uchar", "uchar", "unsigned char", "uchar"},
    [SCALAR_I16] = {"short", "short", NULL, "short"},
    [SCALAR_U16] = {"ushort", "ushort", "unsigned short", "ushort"},
    [SCALAR_I32] = {"int", "int", NULL, "int"},
    [SCALAR_U32] = {"uint", "unsigned", NULL, "uint"},
    [SCALAR_I64] = {"long", "llong", "long long", "longlong"},
    [SCALAR_U64] = {"ulong", "ullong", "unsigned long long", "ulonglong"},
    [SCALAR_F32] = {"float", "float", NULL, "float"},
    [SCALAR_F64] = {"double", "double", NULL, "double"},
};

enum { CUDA_MAX_ALIGNMENT = 16 };

bool vector_is_builtin(const Printer *printer, const Type *vector) {
    return !printer->is_cuda ||
           ((vector->count == 2 || vector->count == 4) && type_size(vector) <= CUDA_MAX_ALIGNMENT);
}

const char *type_tag(Printer *printer, const Type *type) {
    const char *scalar = scalar_name(type->scalar);
    return type->kind == TYPE_SCALAR ? scalar : FORMAT(printer, "%sx%u", scalar, type->count);
}

const Type *type_innermost(const Type *type) {
    while (type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER)
        type = type->element;
    return type;
}

const char *type_text(Printer *printer, const Type *type) {
    if (type_is_record(type)) {
        const char *name = record_name(printer->arena, printer->kernel, type);
        if (!record_is_template(printer, type))
            return name;
        return FORMAT(printer, "%s<%s>", name, type_text(printer, type_innermost(type->fields.items[0])));
    }
    printer->lanes_used[type->scalar] |= 1u << type->count;
    if (type->kind == TYPE_SCALAR)
        return printer->is_cuda ? scalars[type->scalar].cuda : scalars[type->scalar].opencl;
    if (!vector_is_builtin(printer, type)) {
        printer->lanes_used[type->scalar] |= 1u << 1;
        return type_tag(printer, type);
    }
    const char *stem = printer->is_cuda ? scalars[type->scalar].cuda_vector : scalars[type->scalar].opencl;
    return FORMAT(printer, "%s%u", stem, type->count);
}

const char *pointee_text(Printer *printer, const char *element, Space space, bool is_const) {
    static const char *const spaces[] = {[SPACE_PRIVATE] = "",
                                         [SPACE_SHARED] = "local ",
                                         [SPACE_GLOBAL] = "global ",
                                         [SPACE_CONSTANT] = "constant "};
    bool says_const = space == SPACE_CONSTANT ? printer->is_cuda : is_const;
    return FORMAT(printer, "%s%s%s", printer->is_cuda ? "" : spaces[space], says_const ? "const " : "",
                  element);
}

const char *declarator_text(Printer *printer, const Type *type, const char *base, const char *name) {
    for (; type->kind == TYPE_ARRAY; type = type->element)
        name = FORMAT(printer, "%s[%u]", name, type->count);
    base = base ? base : type_text(printer, type_innermost(type));
    if (type->kind == TYPE_POINTER)
        return FORMAT(printer, "%s *%s", pointee_text(printer, base, type->space, type->is_const), name);
    return FORMAT(printer, "%s %s", base, name);
}

const char *alignment_text(Printer *printer, size_t alignment) {
    return printer->is_cuda ? FORMAT(printer, "__align__(%zu) ", alignment)
                            : FORMAT(printer, "__attribute__((aligned(%zu))) ", alignment);
}

const char *lane_text(const Type *vector, uint32_t lane) {
    static const char *const letters[] = {"x", "y", "z", "w"};
    static const char *const numbers[MAX_LANES] = {"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7",
                                                   "s8", "s9", "sa", "sb", "sc", "sd", "se", "sf"};
    return vector->count <= COUNT_OF(letters) ? letters[lane] : numbers[lane];
}

static void define_vector(Printer *printer, const Type *vector) {
    StringList lanes = {0};
    for (uint32_t lane = 0; lane < vector->count; lane++)
        LIST_PUSH(printer->arena, &lanes, lane_text(vector, lane));
    size_t size = type_size(vector);
    printer_line(printer, "struct %s%s { %s %s; };",
                 alignment_text(printer, MIN_OF(size, CUDA_MAX_ALIGNMENT)), type_tag(printer, vector),
                 scalars[vector->scalar].cuda, printer_join(printer, &lanes, ", "));
}

void types_define(Printer *printer) {
    if (!printer->is_cuda)
        return;
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++) {
        if (printer->lanes_used[scalar] >> 1 & 1 && scalars[scalar].cuda_meaning)
            printer_line(printer, "typedef %s %s;", scalars[scalar].cuda_meaning, scalars[scalar].cuda);
    }
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++) {
        for (uint32_t lanes = 2; lanes <= MAX_LANES; lanes++) {
            if (printer->lanes_used[scalar] >> lanes & 1 &&
                !vector_is_builtin(printer, type_vector(scalar, lanes)))
                define_vector(printer, type_vector(scalar, lanes));
        }
    }
}
