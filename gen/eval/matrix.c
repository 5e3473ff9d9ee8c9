// Products and moves of matrices. Four neighbouring lanes, a quad, hold a row; for the second factor, a
// column.
#include "gen/eval/machine.h"
#include "gen/ops/half.h"
#include "gen/ops/tensor.h"

enum { QUAD = 4, SIDE = 8, ROW_BYTES = 16 };

static double element_value(Element element, uint64_t word, unsigned index) {
    uint64_t top = 1ULL << (element.bits - 1), bits = word >> index * element.bits & (2 * top - 1);
    if (!element.fraction_bits)
        return (double)bits - (element.is_signed && bits & top ? 2.0 * (double)top : 0);
    if (element.bits <= 16)
        return element.bits == 8 ? fp8_value(element.fraction_bits == 2, (uint8_t)bits)
                                 : half_value((HalfFormat)element.fraction_bits, (uint16_t)bits);
    return real_value(element.bits == 32 ? SCALAR_F32 : SCALAR_F64, bits);
}

// An operand's elements. Those of one register of a quad's lanes lie together.
typedef struct {
    double *values;
    size_t registers, per_lane;
} Fragments;

static Fragments fragments_of(Machine *machine, const Stmt *stmt, unsigned operand) {
    const Expr *expr = stmt->args.items[operand];
    Element element = product_element(stmt, operand);
    size_t words = machine->active.count * expr->type->count, per_lane = MAX_OF(32 / element.bits, 1);
    const uint64_t *held = value_of(machine, expr);
    double *values = ARENA_ARRAY(&machine->scratch, double, words *per_lane);
    for (size_t i = 0; i < words * per_lane; i++) {
        double value = values[i] = element_value(element, held[i / per_lane], (unsigned)(i % per_lane));
        if (element.fraction_bits && (value != trunc(value) || (operand < 2 && fabs(value) >= FACTOR_LIMIT)))
            machine_fault(machine, FAULT_INEXACT, NULL, i / per_lane % machine->active.count);
    }
    return (Fragments){values, expr->type->count, per_lane};
}

static const double *held_from(const Machine *machine, Fragments fragments, size_t number, size_t position) {
    return fragments.values + (number * machine->active.count + position) * fragments.per_lane;
}

// The terms of one element of a product.
typedef struct {
    double gains, losses;
    bool has_minus; // -0 counts
} Terms;

static void add_terms(Terms *terms, const double *a, const double *b, size_t count, bool counts_differences) {
    for (size_t k = 0; k < count; k++) {
        double term = counts_differences ? a[k] != b[k] : a[k] * b[k];
        terms->gains += term > 0 ? term : 0;
        terms->losses += term < 0 ? term : 0;
        terms->has_minus |= signbit(term) != 0;
    }
}

// A chip may add in any order, round in any way, and saturate after any part of the sum.
static uint64_t total(Machine *machine, const Stmt *stmt, Terms terms, double start, size_t position) {
    Element element = product_element(stmt, 2);
    double sum = start + terms.gains + terms.losses;
    bool may_overflow = start + terms.gains > INT32_MAX || start + terms.losses < INT32_MIN;
    if (element.fraction_bits
            ? fabs(start) + terms.gains - terms.losses >= product_sum_limit(stmt) ||
                  (sum == 0 && (terms.has_minus || signbit(start)))
            : product_saturates(stmt) && may_overflow && terms.gains > 0 && terms.losses < 0)
        machine_fault(machine, FAULT_INEXACT, NULL, position);
    if (!element.fraction_bits)
        return scalar_wrap(
            SCALAR_I32,
            (uint64_t)(int64_t)(product_saturates(stmt) ? fmax(fmin(sum, INT32_MAX), INT32_MIN) : sum));
    return element.bits == 16 ? half_bits(HALF_F16, sum, ROUND_TO_NEAREST)
                              : real_bits(stmt->target->type->scalar, sum);
}

// A lane gets two neighbouring columns of its quad's row. With 16 rows it gets those of the row 8 below too,
// which the odd registers of the first factor hold.
static void multiply(Machine *machine, const Stmt *stmt, uint64_t *results) {
    Fragments a = fragments_of(machine, stmt, 0), b = fragments_of(machine, stmt, 1),
              c = fragments_of(machine, stmt, 2);
    bool counts_differences = stmt_instruction(stmt)->bits == 1 && stmt->bits;
    size_t count = machine->active.count, bands = a.registers / b.registers;
    for (size_t i = 0; i < count; i++) {
        for (size_t part = 0; part < 2 * bands; part++) {
            size_t row_quad = i - i % QUAD,
                   column_quad = i - i % WARP_SIZE + (i % QUAD * 2 + part % 2) * QUAD;
            Terms terms = {0};
            for (size_t number = 0; number < b.registers; number++)
                add_terms(&terms, held_from(machine, a, number * bands + part / 2, row_quad),
                          held_from(machine, b, number, column_quad), QUAD * a.per_lane, counts_differences);
            double start = held_from(machine, c, part / c.per_lane, i)[part % c.per_lane];
            results[part / c.per_lane * count + i] |= total(machine, stmt, terms, start, i)
                                                      << part % c.per_lane * 16;
        }
    }
    machine->result.steps += count * a.registers * a.per_lane;
}

// Each 32 words are a matrix of halves.
static void transpose(uint64_t *words, size_t count) {
    for (uint64_t *matrix = words; matrix < words + count; matrix += WARP_SIZE) {
        uint64_t turned[WARP_SIZE] = {0};
        for (unsigned row = 0; row < SIDE; row++) {
            for (unsigned column = 0; column < SIDE; column++)
                turned[column * QUAD + row / 2] |=
                    (matrix[row * QUAD + column / 2] >> column % 2 * 16 & 0xffff) << row % 2 * 16;
        }
        memcpy(matrix, turned, sizeof turned);
    }
}

// Between the rows in memory and `words`. It is not said which lane touches which byte.
static void transfer(Machine *machine, const Stmt *stmt, uint64_t *words, size_t matrices, AccessKind kind) {
    const Location *rows = locate_pointees(machine, stmt->args.items[0]);
    size_t count = machine->active.count;
    for (size_t i = 0; i < matrices * count; i++) {
        size_t lane = i % WARP_SIZE, owner = i % count - lane + i / count * SIDE + lane / QUAD;
        Location at = rows[owner];
        if (lane % QUAD == 0)
            note_warp_access(machine, owner, &at, ROW_BYTES, kind);
        at.offset += (uint32_t)(lane % QUAD * sizeof(uint32_t));
        size_t byte = byte_at(machine, &at, machine->active.threads[owner]);
        if (kind == ACCESS_READ)
            words[i] = read_scalar(machine, NULL, owner, &at, SCALAR_U32);
        else
            write_scalar(at.object->bytes + byte, at.object->states + byte, SCALAR_U32, words[i]);
    }
}

void run_matrix(Machine *machine, const Stmt *stmt) {
    Action action = stmt_instruction(stmt)->action;
    const Expr *last = stmt->args.items[stmt->args.count - 1];
    const Type *type = (stmt->target ? stmt->target : last)->type;
    require_whole(machine, WARP_SIZE, FAULT_IDLE_LANE);
    uint64_t *words = action <= ACTION_LOAD ? values_new(machine, type) : value_of(machine, last);
    if (action == ACTION_MULTIPLY)
        multiply(machine, stmt, words);
    if (action == ACTION_LOAD)
        transfer(machine, stmt, words, type->count, ACCESS_READ);
    if (action == ACTION_TRANSPOSE || (action != ACTION_MULTIPLY && stmt->bits))
        transpose(words, type->count * machine->active.count);
    if (action == ACTION_STORE)
        transfer(machine, stmt, words, type->count, ACCESS_WRITE);
    else
        store_numbers(machine, stmt->target, words);
}
