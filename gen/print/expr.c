// Expressions other than operations: places, pointers, aggregates, swizzles, spans and texture reads.
#include "gen/print/printer.h"

static Code postfix(const char *text, const Type *type) {
    return code_of(text, BINDS_POSTFIX, type);
}

static const char *as_base(Printer *printer, Code code) {
    return code_within(printer, code, BINDS_POSTFIX, true);
}

static bool is_zero(const Expr *expr) {
    return expr->kind == EXPR_CONST && expr->bits == 0;
}

static bool is_reference(const Printer *printer, const Expr *expr) {
    return printer->is_cxx && expr->kind == EXPR_VAR && expr->var->is_reference && expr->var != printer->self;
}

static bool is_dereference(const Expr *expr) {
    return expr->kind == EXPR_INDEX && expr->args.items[0]->type->kind == TYPE_POINTER &&
           is_zero(expr->args.items[1]);
}

static Code var_code(Printer *printer, const Expr *expr) {
    const char *name = expr->var == printer->self ? "this" : printer->names[expr->var->id];
    if (is_reference(printer, expr))
        return code_of(FORMAT(printer, "&%s", name), BINDS_UNARY, expr->type);
    return postfix(name, expr->type);
}

static Code place_code(Printer *printer, const Expr *place);

Code pointee_code(Printer *printer, const Expr *pointer) {
    const Type *type = pointer->type->element;
    if (is_reference(printer, pointer))
        return postfix(printer->names[pointer->var->id], type);
    if (pointer->kind == EXPR_ADDRESS)
        return place_code(printer, pointer->args.items[0]);
    return code_of(FORMAT(printer, "*%s", expr_code(printer, pointer).text), BINDS_UNARY, type);
}

static Code index_code(Printer *printer, const Expr *index) {
    CodeList *hoisted = printer->hoisted;
    printer->hoisted = NULL;
    Code code = code_bare(printer, code_wrapped(printer, expr_code(printer, index)));
    printer->hoisted = hoisted;
    if (!hoisted || code.is_literal)
        return code;
    LIST_PUSH(printer->arena, hoisted, code);
    return postfix(FORMAT(printer, "at%zu", hoisted->count - 1), code.type);
}

// `in` and `out` are flat. An index that is in range is small, so the sum overflows in no type.
static const char *flat_index(Printer *printer, const Expr *word) {
    const Expr *row_place = word->args.items[0];
    uint32_t columns = row_place->type->count;
    Code row = index_code(printer, row_place->args.items[1]),
         column = index_code(printer, word->args.items[1]);
    if (row.is_literal && column.is_literal && (row.bits | column.bits) <= UINT16_MAX)
        return FORMAT(printer, "%llu", (unsigned long long)(row.bits * columns + column.bits));
    if (row.is_literal && row.bits == 0)
        return column.text;
    if (columns > 1) {
        const char *product =
            FORMAT(printer, "%s * %u", code_within(printer, row, BINDS_MULTIPLY, true), columns);
        row = code_of(product, BINDS_MULTIPLY, row.type);
    }
    if (column.is_literal && column.bits == 0)
        return row.text;
    return FORMAT(printer, "%s + %s", code_within(printer, row, BINDS_ADD, true),
                  code_within(printer, column, BINDS_ADD, false));
}

// operator[] gives a reference, which must not hide a union member from the compiler or point past the end.
static Code element_code(Printer *printer, const Expr *element, bool is_addressed) {
    const Expr *array = element->args.items[0];
    if (is_dereference(element))
        return pointee_code(printer, array);
    const Var *buffer = array->kind == EXPR_INDEX ? array->args.items[0]->var : NULL;
    if (buffer && buffer->space == SPACE_GLOBAL)
        return postfix(FORMAT(printer, "%s[%s]", printer->names[buffer->id], flat_index(printer, element)),
                       element->type);
    if (array->kind == EXPR_MEMBER && array->index == 0 && !is_addressed &&
        record_has_subscript(printer, array->args.items[0]->type) && place_is_addressable(element))
        array = array->args.items[0];
    const char *base = as_base(printer, expr_code(printer, array));
    return postfix(FORMAT(printer, "%s[%s]", base, index_code(printer, element->args.items[1]).text),
                   element->type);
}

// As something that a reference can be bound to.
static Code place_code(Printer *printer, const Expr *place) {
    return place->kind == EXPR_INDEX ? element_code(printer, place, false) : expr_code(printer, place);
}

Code address_code(Printer *printer, const Expr *place) {
    if (is_dereference(place))
        return expr_code(printer, place->args.items[0]);
    Code code = place->kind == EXPR_INDEX ? element_code(printer, place, true) : expr_code(printer, place);
    return code_of(FORMAT(printer, "&%s", code.text), BINDS_UNARY, place->type);
}

static Code member_code(Printer *printer, const Expr *member) {
    const Expr *record = member->args.items[0];
    const Expr *pointer = is_dereference(record) ? record->args.items[0] : NULL;
    bool has_arrow = pointer && pointer->kind == EXPR_VAR && !is_reference(printer, pointer);
    const char *base = as_base(printer, expr_code(printer, has_arrow ? pointer : record));
    return postfix(FORMAT(printer, "%s%sm%u", base, has_arrow ? "->" : ".", member->index), member->type);
}

static Code view_code(Printer *printer, const Expr *view) {
    const Expr *place = view->args.items[0];
    Code start = place->type->kind == TYPE_ARRAY ? expr_code(printer, place) : address_code(printer, place);
    const char *pointee = pointee_text(printer, type_text(printer, view->type->element), place_space(place),
                                       place_is_const(printer->kernel, place));
    return code_of(FORMAT(printer, "(%s *)%s", pointee, start.text), BINDS_UNARY, view->type);
}

const char *expr_assigned(Printer *printer, const Expr *expr) {
    return code_bare(printer, expr_code(printer, expr)).text;
}

static const char *parts_text(Printer *printer, const Expr *build, bool is_static);

// A part between braces. C++ refuses to narrow there, and a static initialiser can call nothing.
static const char *part_text(Printer *printer, const Expr *part, bool is_static) {
    bool is_braced = part->type->kind == TYPE_VECTOR ? !(printer->dialect->has & HAS_VECTORS) && is_static
                                                     : !record_has_constructor(printer, part->type);
    if (part->kind == EXPR_BUILD && is_braced)
        return FORMAT(printer, "{%s}", parts_text(printer, part, is_static));
    Code code = expr_code(printer, part);
    return printer->is_cxx && !code.is_literal ? code_exact(printer, code).text
                                               : code_bare(printer, code).text;
}

static const char *parts_text(Printer *printer, const Expr *build, bool is_static) {
    bool is_call = record_has_constructor(printer, build->type);
    StringList parts = {0};
    LIST_EACH(part, &build->args)
        LIST_PUSH(printer->arena, &parts,
                  is_call ? expr_assigned(printer, *part) : part_text(printer, *part, is_static));
    return printer_join(printer, &parts, ", ");
}

const char *expr_initialiser(Printer *printer, const Expr *expr) {
    return part_text(printer, expr, true);
}

static Code build_code(Printer *printer, const Expr *build) {
    if (build->type->kind == TYPE_VECTOR) {
        Code lanes[MAX_LANES];
        for (size_t lane = 0; lane < build->args.count; lane++)
            lanes[lane] = expr_code(printer, build->args.items[lane]);
        return printer->dialect->vector(printer, build->type, lanes);
    }
    const char *name = type_text(printer, build->type), *parts = parts_text(printer, build, false);
    if (record_has_constructor(printer, build->type))
        return postfix(FORMAT(printer, "%s(%s)", name, parts), build->type);
    return postfix(FORMAT(printer, printer->is_cxx ? "%s{%s}" : "(%s){%s}", name, parts), build->type);
}

// Such as "zyx" or "s07".
static const char *swizzle_letters(Printer *printer, const Expr *swizzle) {
    bool is_numbered = swizzle->args.items[0]->type->count > 4 || swizzle->type->count > 4;
    char letters[MAX_LANES + 1] = {0};
    for (uint32_t i = 0; i < swizzle->type->count; i++)
        letters[i] = (is_numbered ? "0123456789abcdef" : "xyzw")[swizzle->lanes[i]];
    return FORMAT(printer, "%s%s", is_numbered ? "s" : "", letters);
}

// Calls a support function of the parameter `param` that returns the vector `value`.
static Code gather(Printer *printer, const char *stem, const char *param, const Type *vector,
                   const char *value, const char *argument) {
    const char *rest = FORMAT(printer, "(%s) { return %s; }", param, value);
    return postfix(printer_call(printer, stem, type_text(printer, vector), rest, argument), vector);
}

static bool has_swizzle_members(const Printer *printer) {
    return printer->dialect->has & HAS_VECTORS && !printer->dialect->lane;
}

static Code swizzle_code(Printer *printer, const Expr *swizzle) {
    Code source = expr_code(printer, swizzle->args.items[0]);
    const char *letters = swizzle_letters(printer, swizzle);
    if (has_swizzle_members(printer))
        return postfix(FORMAT(printer, "%s.%s", as_base(printer, source), letters), swizzle->type);
    Code lanes[MAX_LANES];
    for (uint32_t i = 0; i < swizzle->type->count; i++)
        lanes[i] = code_lane(printer, postfix("a", source.type), swizzle->lanes[i]);
    const char *value = printer->dialect->swizzle
                            ? FORMAT(printer, "a%s", printer->dialect->swizzle(printer, swizzle))
                            : printer->dialect->vector(printer, swizzle->type, lanes).text;
    return gather(printer, FORMAT(printer, "%s_%s", letters, type_tag(printer, source.type)),
                  declarator_text(printer, source.type, NULL, "a"), swizzle->type, value, source.text);
}

static Code span_code(Printer *printer, const Expr *span) {
    const Expr *first = span->args.items[0];
    const char *address = address_code(printer, first).text;
    if (printer->dialect->vector_load)
        return postfix(printer->dialect->vector_load(printer, span->type, address), span->type);
    Code lanes[MAX_LANES];
    for (uint32_t i = 0; i < span->type->count; i++)
        lanes[i] = postfix(FORMAT(printer, "p[%u]", i), first->type);
    return gather(printer, FORMAT(printer, "load_%s", type_tag(printer, span->type)),
                  FORMAT(printer, "const %s *p", type_text(printer, first->type)), span->type,
                  printer->dialect->vector(printer, span->type, lanes).text, address);
}

static const char *span_store_text(Printer *printer, const Expr *span, const char *value) {
    const Expr *first = span->args.items[0];
    const char *address = address_code(printer, first).text;
    if (printer->dialect->vector_store)
        return printer->dialect->vector_store(printer, span->type, address, value);
    StringList stores = {0};
    for (uint32_t i = 0; i < span->type->count; i++)
        LIST_PUSH(printer->arena, &stores,
                  FORMAT(printer, "p[%u] = %s;", i, code_lane(printer, postfix("w", span->type), i).text));
    const char *rest = FORMAT(printer, "(%s *p, %s w) { %s }", type_text(printer, first->type),
                              type_text(printer, span->type), printer_join(printer, &stores, " "));
    return printer_call(printer, FORMAT(printer, "store_%s", type_tag(printer, span->type)), "void", rest,
                        FORMAT(printer, "%s, %s", address, value));
}

static const char *lane_stores(Printer *printer, const Expr *swizzle, Code vector) {
    if (printer->dialect->swizzle)
        return FORMAT(printer, "%s%s = w;", as_base(printer, vector),
                      printer->dialect->swizzle(printer, swizzle));
    StringList stores = {0};
    for (uint32_t i = 0; i < swizzle->type->count; i++) {
        const char *lane = code_lane(printer, vector, swizzle->lanes[i]).text;
        LIST_PUSH(printer->arena, &stores,
                  FORMAT(printer, "%s = %s;", lane, code_lane(printer, postfix("w", swizzle->type), i).text));
    }
    return printer_join(printer, &stores, " ");
}

// Stores to a vector that no reference may be bound to. A lambda's parameters hold the value and the indices,
// since the first store could change them.
static const char *swizzle_store_in_place(Printer *printer, const Expr *swizzle, const char *value) {
    CodeList indices = {0};
    printer->hoisted = &indices;
    Code vector = expr_code(printer, swizzle->args.items[0]);
    printer->hoisted = NULL;
    const char *params = declarator_text(printer, swizzle->type, NULL, "w");
    for (size_t i = 0; i < indices.count; i++) {
        params = FORMAT(printer, "%s, %s at%zu", params, type_text(printer, indices.items[i].type), i);
        value = FORMAT(printer, "%s, %s", value, indices.items[i].text);
    }
    return FORMAT(printer, "[&](%s) { %s }(%s)", params, lane_stores(printer, swizzle, vector), value);
}

const char *vector_store_text(Printer *printer, const Expr *target, const char *value) {
    if (target->kind == EXPR_SPAN)
        return span_store_text(printer, target, value);
    if (has_swizzle_members(printer))
        return FORMAT(printer, "%s = %s", swizzle_code(printer, target).text, value);
    const Expr *place = target->args.items[0];
    if (!place_is_addressable(place))
        return swizzle_store_in_place(printer, target, value);
    const char *stem =
        FORMAT(printer, "set_%s_%s", swizzle_letters(printer, target), type_tag(printer, place->type));
    const char *rest =
        FORMAT(printer, "(%s &a, %s w) { %s }", type_text(printer, place->type),
               type_text(printer, target->type), lane_stores(printer, target, postfix("a", place->type)));
    return printer_call(printer, stem, "void", rest,
                        FORMAT(printer, "%s, %s", expr_code(printer, place).text, value));
}

// A variable or an element, in its variable's style.
static Code styled_code(Printer *printer, const Expr *place, Code code) {
    // It is no type of the IR, so that a cast is printed wherever one of those is needed.
    static const Type boolean = {.kind = TYPE_SCALAR, .scalar = SCALAR_U8, .count = 1};
    VarStyle style =
        place->type->kind == TYPE_SCALAR && !place_is_indirect(place) ? place_root(place)->style : VAR_PLAIN;
    if (style == VAR_BOOL)
        code.c_type = &boolean;
    else if (style == VAR_LDG && printer->dialect->has & HAS_LDG)
        code.text = FORMAT(printer, "__ldg(&%s)", code.text);
    return code;
}

Code expr_code(Printer *printer, const Expr *expr) {
    if (expr == printer->joint.at)
        return joint_code(printer);
    switch (expr->kind) {
    case EXPR_CONST: return code_literal(printer, expr->type, expr->bits);
    case EXPR_THREAD: return postfix(thread_name(printer, (ThreadQuery)expr->index), expr->type);
    case EXPR_OP: return operation_code(printer, expr);
    case EXPR_BUILD: return build_code(printer, expr);
    case EXPR_SWIZZLE: return swizzle_code(printer, expr);
    case EXPR_ADDRESS: return address_code(printer, expr->args.items[0]);
    case EXPR_TEXTURE:
        return postfix(printer->dialect->texture_read(printer, expr_assigned(printer, expr->args.items[0])),
                       expr->type);
    case EXPR_VAR: return styled_code(printer, expr, var_code(printer, expr));
    case EXPR_MEMBER: return member_code(printer, expr);
    case EXPR_INDEX: return styled_code(printer, expr, element_code(printer, expr, false));
    case EXPR_LANE: return code_lane(printer, expr_code(printer, expr->args.items[0]), expr->index);
    case EXPR_SPAN: return span_code(printer, expr);
    case EXPR_VIEW: return view_code(printer, expr);
    }
    UNREACHABLE();
}
