// Loads and stores, with a state for each byte beside its value.
#include "gen/eval/machine.h"

#include "gen/ops/real.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "every target is little-endian, and so must the host be");

enum { MAX_OBJECT_BYTES = 64 << 20, MAX_SHARED_OBJECT_BYTES = 4 << 20 };

static void write_initial(uint8_t *bytes, uint8_t *states, const Expr *value) {
    if (value->kind == EXPR_CONST)
        write_scalar(bytes, states, value->type->scalar, value->bits);
    for (size_t part = 0; part < value->args.count; part++) {
        size_t offset = type_part_offset(value->type, part);
        write_initial(bytes + offset, states + offset, value->args.items[part]);
    }
}

Object *object_of(Machine *machine, const Var *var) {
    Object *object = &machine->objects[var->id];
    if (object->var)
        return object;
    const Kernel *kernel = machine->kernel;
    size_t size = type_size(var->type), total = size;
    if (var->space == SPACE_PRIVATE || var->space == SPACE_SHARED)
        total *= machine->thread_count / (var->space == SPACE_SHARED ? machine->block_threads : 1);
    bool can_race = var->space == SPACE_SHARED || var == kernel->out;
    if (total > (can_race ? MAX_SHARED_OBJECT_BYTES : MAX_OBJECT_BYTES))
        machine_fault(machine, FAULT_STEPS, NULL, 0);
    *object = (Object){.var = var,
                       .size = size,
                       .bytes = ARENA_ARRAY(&machine->memory, uint8_t, total),
                       .states = ARENA_ARRAY(&machine->memory, uint8_t, total),
                       .history = can_race ? history_new(machine, total) : NULL};
    if (var->space == SPACE_GLOBAL)
        memset(object->states, BYTE_SET, total);
    if (var == kernel->in)
        memcpy(object->bytes, kernel->input, total);
    if (var->initial)
        write_initial(object->bytes, object->states, var->initial);
    return object;
}

// The constant sizes let the compiler make each copy one move.
static inline void copy_scalar(void *to, const void *from, size_t size) {
    switch (size) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8); break;
    }
}

static inline uint64_t repeated(ByteState state, size_t size) {
    return (0x0101010101010101ULL >> (64 - 8 * size)) * state;
}

void write_scalar(uint8_t *bytes, uint8_t *states, Scalar scalar, uint64_t value) {
    size_t size = scalar_bits(scalar) / 8;
    ByteState state = BYTE_SET;
    if (scalar_is_float(scalar) && real_is_nan(scalar, value))
        state = value == real_computed_nan(scalar) ? BYTE_COMPUTED_NAN : BYTE_MOVED_NAN;
    uint64_t all = repeated(state, size);
    copy_scalar(bytes, &value, size);
    copy_scalar(states, &all, size);
}

static void check_states(Machine *machine, const Expr *place, size_t position, uint64_t states, Scalar scalar,
                         uint64_t value) {
    size_t size = scalar_bits(scalar) / 8;
    if (scalar_is_float(scalar) && real_is_nan(scalar, value) &&
        (states == repeated(BYTE_MOVED_NAN, size) ||
         (states == repeated(BYTE_COMPUTED_NAN, size) && value == real_computed_nan(scalar))))
        return;
    for (size_t i = 0; i < size; i++, states >>= 8) {
        ByteState state = states & 255;
        if (state == BYTE_RESERVED)
            machine_fault(machine, FAULT_RESERVED, place, position);
        if (state == BYTE_UNSET || state == BYTE_COMPUTED_NAN ||
            (state == BYTE_MOVED_NAN && machine->nan_bits_are_unspecified))
            machine_fault(machine, state == BYTE_UNSET ? FAULT_UNSET : FAULT_NAN_BITS, place, position);
        if (state == BYTE_MOVED_NAN)
            machine->result.idioms |= IDIOM_MOVED_NAN;
    }
}

uint64_t read_scalar(Machine *machine, const Expr *place, size_t position, const Location *at,
                     Scalar scalar) {
    size_t size = scalar_bits(scalar) / 8, byte = byte_at(machine, at, machine->active.threads[position]);
    uint64_t value = 0, states = 0;
    copy_scalar(&value, at->object->bytes + byte, size);
    copy_scalar(&states, at->object->states + byte, size);
    if (states != repeated(BYTE_SET, size))
        check_states(machine, place, position, states, scalar, value);
    return scalar_wrap(scalar, value);
}

// The type of the pointer cast that the place is reached through. Bytes may alias anything, so they do not
// count.
static const Type *cast_type(const Expr *place) {
    for (; place->kind > EXPR_VAR; place = place->args.items[0]) {
        if (place->kind == EXPR_VIEW)
            return place->type->element == type_scalar(SCALAR_U8) ? NULL : place->type->element;
    }
    return NULL;
}

static void check_punning(Machine *machine, const Expr *blamed, size_t position, Object *object,
                          const Type *cast) {
    if (cast ? object->var->space != SPACE_SHARED || object->accessed_directly ||
                   (object->viewed && object->viewed != cast)
             : object->viewed != NULL)
        machine_fault(machine, FAULT_PUNNING, blamed, position);
    if (cast) {
        object->viewed = cast;
        machine->result.idioms |= IDIOM_SHARED_VIEW;
    } else {
        object->accessed_directly = true;
    }
}

// Locates a place, and checks that the active threads may access it.
static Location *reach(Machine *machine, const Expr *place, AccessKind kind) {
    Location *at = locate(machine, place, kind);
    const Type *cast = cast_type(place);
    if (!cast && at[0].object->var->space == SPACE_PRIVATE)
        return at;
    // Compilers read and write the whole vector to reach one lane.
    size_t before = place->kind == EXPR_LANE ? place->index * type_size(place->type) : 0;
    size_t size = type_size(place->kind == EXPR_LANE ? place->args.items[0]->type : place->type);
    if (place->kind == EXPR_SPAN)
        size = (size_t)place->type->count * scalar_bits(place->type->scalar) / 8;
    const Expr *blamed = kind == ACCESS_READ ? place : NULL;
    for (size_t i = 0; i < machine->active.count; i++) {
        check_punning(machine, blamed, i, at[i].object, cast);
        if (at[i].object->history)
            note_access(machine, blamed, i, &(Location){at[i].object, at[i].offset - (uint32_t)before, 0, 1},
                        size, kind, 0);
    }
    return at;
}

// A pointer is stored as the 64 bits that place.c packs it into.
static Scalar stored_scalar(const Type *type) {
    return type->kind == TYPE_POINTER ? SCALAR_U64 : type->scalar;
}

uint64_t *load_numbers(Machine *machine, const Expr *place) {
    Location *at = reach(machine, place, ACCESS_READ);
    uint64_t *values = values_new(machine, place->type);
    Scalar scalar = stored_scalar(place->type);
    size_t count = machine->active.count, lanes = MAX_OF(place->type->count, 1);
    for (size_t lane = 0; lane < lanes; lane++) {
        for (size_t i = 0; i < count; i++) {
            values[lane * count + i] = read_scalar(machine, place, i, &at[i], scalar);
            at[i].offset += scalar_bits(scalar) / 8;
        }
    }
    return values;
}

void store_numbers(Machine *machine, const Expr *place, const uint64_t *values) {
    bool is_swizzle = place->kind == EXPR_SWIZZLE;
    const Location *at = reach(machine, is_swizzle ? place->args.items[0] : place, ACCESS_WRITE);
    Scalar scalar = stored_scalar(place->type);
    size_t count = machine->active.count, lanes = MAX_OF(place->type->count, 1);
    for (size_t i = 0; at[0].object->var->style == VAR_BOOL && i < count; i++) {
        if (values[i] > 1)
            machine_fault(machine, FAULT_BOOL, NULL, i);
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        size_t offset = (is_swizzle ? place->lanes[lane] : lane) * scalar_bits(scalar) / 8;
        for (size_t i = 0; i < count; i++) {
            size_t byte = byte_at(machine, &at[i], machine->active.threads[i]) + offset;
            write_scalar(at[i].object->bytes + byte, at[i].object->states + byte, scalar,
                         values[lane * count + i]);
        }
    }
}

// What a copy of a record does with each byte.
typedef enum { COPY_DROPS, COPY_NEEDS, COPY_KEEPS } CopyRule;

// Padding need not be copied. A union is copied whole, and something must have been stored in it.
static void mark_copy_rules(uint8_t *rules, const Type *type) {
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_UNION) {
        memset(rules, type->kind == TYPE_SCALAR ? COPY_NEEDS : COPY_KEEPS, type_size(type));
        rules[0] = COPY_NEEDS;
        return;
    }
    for (size_t part = 0; part < type_part_count(type); part++)
        mark_copy_rules(rules + type_part_offset(type, part), type_part(type, part));
}

Blob load_record(Machine *machine, const Expr *place) {
    const Location *at = reach(machine, place, ACCESS_READ);
    size_t size = type_size(place->type), count = machine->active.count;
    uint8_t *rules = ARENA_ARRAY(&machine->scratch, uint8_t, size);
    mark_copy_rules(rules, place->type);
    Blob blob = {arena_alloc(&machine->scratch, count, size), arena_alloc(&machine->scratch, count, size)};
    for (size_t i = 0; i < count; i++) {
        size_t first = byte_at(machine, &at[i], machine->active.threads[i]);
        const uint8_t *states = at[i].object->states + first;
        memcpy(blob.bytes + i * size, at[i].object->bytes + first, size);
        for (size_t byte = 0; byte < size; byte++) {
            if (rules[byte] == COPY_NEEDS && states[byte] == BYTE_UNSET)
                machine_fault(machine, FAULT_UNSET, place, i);
            blob.states[i * size + byte] = rules[byte] == COPY_DROPS ? BYTE_UNSET : states[byte];
        }
    }
    machine->result.steps += count * (size / 16);
    return blob;
}

void store_record(Machine *machine, const Expr *place, Blob blob) {
    const Location *at = reach(machine, place, ACCESS_WRITE);
    size_t size = type_size(place->type);
    for (size_t i = 0; i < machine->active.count; i++) {
        size_t first = byte_at(machine, &at[i], machine->active.threads[i]);
        memcpy(at[i].object->bytes + first, blob.bytes + i * size, size);
        memcpy(at[i].object->states + first, blob.states + i * size, size);
    }
}
