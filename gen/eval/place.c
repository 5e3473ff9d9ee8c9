// Finds where a place is, checking bounds, alignment and views on the way.
#include "gen/eval/machine.h"

// A pointer is its object, and the start, length and current index of the array that it may move in.
enum { START_BITS = 18, COUNT_BITS = 17, OBJECT_SHIFT = START_BITS + 2 * COUNT_BITS };
_Static_assert(MAX_TYPE_BYTES <= 1 << START_BITS && MAX_VARS <= 1 << (64 - OBJECT_SHIFT), "a pointer fits");

Location pointer_target(Machine *machine, uint64_t pointer, size_t element_size) {
    Location at = {.object = &machine->objects[pointer >> OBJECT_SHIFT],
                   .offset = pointer >> 2 * COUNT_BITS & ((1u << START_BITS) - 1),
                   .count = pointer >> COUNT_BITS & ((1u << COUNT_BITS) - 1),
                   .index = pointer & ((1u << COUNT_BITS) - 1)};
    REQUIRE(at.offset + at.count * element_size <= at.object->size);
    return at;
}

uint64_t *pointers_to(Machine *machine, const Expr *address) {
    const Expr *place = address->args.items[0];
    const Location *at = locate(machine, place, ACCESS_READ);
    uint64_t *pointers = values_new(machine, address->type), size = type_size(place->type);
    for (size_t i = 0; i < machine->active.count; i++) {
        uint64_t object = (uint64_t)(at[i].object - machine->objects),
                 start = at[i].offset - at[i].index * size;
        if (at[i].count >> COUNT_BITS || start >> START_BITS || object >= MAX_VARS)
            machine_fault(machine, FAULT_BOUNDS, NULL, i);
        pointers[i] =
            ((object << START_BITS | start) << COUNT_BITS | at[i].count) << COUNT_BITS | at[i].index;
    }
    return pointers;
}

Location *locate_pointees(Machine *machine, const Expr *pointer) {
    const uint64_t *pointers = value_of(machine, pointer);
    size_t size = type_size(pointer->type->element);
    Location *at = ARENA_ARRAY(&machine->scratch, Location, machine->active.count);
    for (size_t i = 0; i < machine->active.count; i++) {
        at[i] = pointer_target(machine, pointers[i], size);
        at[i].offset += (uint32_t)(at[i].index * size);
        if (at[i].object->viewed)
            machine_fault(machine, FAULT_PUNNING, NULL, i);
        at[i].object->accessed_directly = true;
    }
    return at;
}

uint64_t *index_within(Machine *machine, const Expr *owner, size_t arg, uint32_t limit, uint32_t extra) {
    uint64_t *indices = value_of(machine, owner->args.items[arg]);
    for (size_t i = 0; i < machine->active.count; i++) {
        if (indices[i] < limit && indices[i] + extra < limit)
            continue;
        if (!machine->repair || limit <= extra)
            machine_fault(machine, FAULT_BOUNDS, NULL, i);
        repair_index(machine, owner, arg, limit - extra);
        return value_of(machine, owner->args.items[arg]);
    }
    return indices;
}

// `extra` is how many more elements must follow the one indexed.
static Location *locate_through_pointer(Machine *machine, const Expr *place, uint32_t extra) {
    size_t count = machine->active.count, size = type_size(place->type);
    const uint64_t *pointers = value_of(machine, place->args.items[0]);
    const uint64_t *steps = value_of(machine, place->args.items[1]);
    bool steps_are_signed = scalar_is_signed(place->args.items[1]->type->scalar);
    Location *at = ARENA_ARRAY(&machine->scratch, Location, count);
    size_t stray = count;
    uint32_t room = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        at[i] = pointer_target(machine, pointers[i], size);
        room = MIN_OF(room, at[i].count - at[i].index);
        uint64_t index = at[i].index + steps[i];
        if (index >= at[i].count || index + extra >= at[i].count || (!steps_are_signed && index < steps[i]))
            stray = MIN_OF(stray, i);
        at[i].index = (uint32_t)index;
        at[i].offset += (uint32_t)(index * size);
    }
    if (stray == count)
        return at;
    if (!machine->repair || room <= extra)
        machine_fault(machine, FAULT_BOUNDS, NULL, stray);
    machine->repair->stale = true;
    repair_index(machine, place, 1, room - extra);
    return locate_through_pointer(machine, place, extra);
}

static Location *locate_element(Machine *machine, const Expr *place, AccessKind kind, uint32_t extra) {
    const Expr *array = place->args.items[0];
    if (array->type->kind == TYPE_POINTER)
        return locate_through_pointer(machine, place, extra);
    const uint64_t *indices = index_within(machine, place, 1, array->type->count, extra);
    Location *at = locate(machine, array, kind);
    size_t size = type_size(place->type);
    for (size_t i = 0; i < machine->active.count; i++) {
        at[i].index = (uint32_t)indices[i];
        at[i].count = array->type->count;
        at[i].offset += (uint32_t)(indices[i] * size);
    }
    return at;
}

static void unset_bytes(Machine *machine, const Location *at, size_t from, size_t to, bool is_write) {
    for (size_t i = 0; from < to && i < machine->active.count; i++) {
        Location first = {at[i].object, at[i].offset + (uint32_t)from, 0, 1};
        if (is_write && first.object->history)
            note_access(machine, NULL, i, &first, to - from, ACCESS_WRITE, 0);
        memset(first.object->states + byte_at(machine, &first, machine->active.threads[i]), BYTE_UNSET,
               to - from);
    }
}

// C99 6.2.6.1: storing to a member leaves a struct's padding, and a union's bytes beyond the member,
// unspecified.
static void unset_around_member(Machine *machine, const Location *at, const Type *record, size_t member) {
    if (record->kind == TYPE_UNION) {
        unset_bytes(machine, at, type_size(type_part(record, member)), type_size(record), true);
        return;
    }
    size_t end = 0;
    for (size_t field = 0; field < record->fields.count; field++) {
        size_t start = type_field_offset(record, field);
        unset_bytes(machine, at, end, start, false);
        end = start + type_size(type_part(record, field));
    }
    unset_bytes(machine, at, end, type_size(record), false);
}

// Errs towards the idiom tier: it does not tell one object of a union type from another.
static void note_union_member(Machine *machine, const Type *record, size_t member, AccessKind kind) {
    size_t number = 0;
    while (machine->kernel->records.items[number] != record)
        number++;
    uint64_t *stored = &machine->stored_members[number], own = 1ULL << member % 64;
    if (kind != ACCESS_READ)
        *stored |= own;
    else if (*stored & ~own)
        machine->result.idioms |= IDIOM_UNION_PUN;
}

static Location *locate_part(Machine *machine, const Expr *place, AccessKind kind) {
    const Type *whole = place->args.items[0]->type;
    Location *at = locate(machine, place->args.items[0], kind);
    if (whole->kind == TYPE_UNION)
        note_union_member(machine, whole, place->index, kind);
    if (kind == ACCESS_WRITE && type_is_record(whole))
        unset_around_member(machine, at, whole, place->index);
    uint32_t offset = (uint32_t)type_part_offset(whole, place->index);
    for (size_t i = 0; i < machine->active.count; i++)
        at[i] = (Location){at[i].object, at[i].offset + offset, 0, 1};
    return at;
}

static size_t certain_alignment(const Type *type) {
    return MIN_OF(type_alignment(type), PORTABLE_ALIGNMENT);
}

static Location *locate_view(Machine *machine, const Expr *view, AccessKind kind) {
    Location *at = locate(machine, view->args.items[0], kind);
    size_t needed = certain_alignment(view->type), promised = certain_alignment(view->args.items[0]->type);
    for (size_t i = 0; i < machine->active.count; i++) {
        if (promised < needed || at[i].offset % needed != 0)
            machine_fault(machine, FAULT_MISALIGNED, NULL, i);
    }
    return at;
}

Location *locate(Machine *machine, const Expr *place, AccessKind kind) {
    switch (place->kind) {
    case EXPR_VAR: {
        Location *at = ARENA_ARRAY(&machine->scratch, Location, machine->active.count);
        Location whole = {object_of(machine, place->var), 0, 0, 1};
        for (size_t i = 0; i < machine->active.count; i++)
            at[i] = whole;
        return at;
    }
    case EXPR_MEMBER:
    case EXPR_LANE: return locate_part(machine, place, kind);
    case EXPR_INDEX: return locate_element(machine, place, kind, 0);
    case EXPR_SPAN: return locate_element(machine, place->args.items[0], kind, place->type->count - 1);
    case EXPR_VIEW: return locate_view(machine, place, kind);
    default: UNREACHABLE();
    }
}
