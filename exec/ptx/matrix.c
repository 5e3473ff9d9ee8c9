// mma, ldmatrix, stmatrix and movmatrix (PTX ISA 9.7.14.5). A warp's registers are scattered into whole
// matrices, and the result is dealt out again.
//
// The ISA leaves open the order and the rounding of a product's sums. A run goes on only where neither can
// matter.
#include "exec/ptx/check.h"
#include "exec/ptx/decoder.h"
#include "exec/ptx/real.h"

#include <math.h>

enum { SIDE = 8, QUAD = 4, ROW_BYTES = 16, MAX_ROWS = 16, MAX_DEPTH = 256 };

// Lanes may have come to the one instruction in different calls.
static void enter_lane(Machine *machine, unsigned lane) {
    move_to(machine, machine->warp, machine->warp->waits_at[lane]);
}

static Cell cell_field(Cell cell, unsigned at, unsigned bits) {
    return (Cell){cell.value >> at & LOW_BITS(bits), cell.unset >> at & LOW_BITS(bits)};
}

// ---- Products ----

typedef enum { WHOLE_UNSIGNED, WHOLE_SIGNED, REAL, TF32, E4M3, E5M2 } Encoding;

typedef struct {
    const char *name;
    unsigned bits;
    Encoding encoding;
    TypeId type;     // of a REAL
    unsigned digits; // that a sum with such terms is sure to keep
} Format;

// Some chips keep few digits of a sum of 8-bit floats, whatever its type.
static const Format formats[] = {
    {"b1", 1, WHOLE_UNSIGNED, 0, 0},   {"u4", 4, WHOLE_UNSIGNED, 0, 0},  {"s4", 4, WHOLE_SIGNED, 0, 0},
    {"u8", 8, WHOLE_UNSIGNED, 0, 0},   {"s8", 8, WHOLE_SIGNED, 0, 0},    {"s32", 32, WHOLE_SIGNED, 0, 0},
    {"e4m3", 8, E4M3, 0, 11},          {"e5m2", 8, E5M2, 0, 11},         {"f16", 16, REAL, TYPE_F16, 24},
    {"bf16", 16, REAL, TYPE_BF16, 24}, {"tf32", 32, TF32, TYPE_F32, 24}, {"f32", 32, REAL, TYPE_F32, 24},
    {"f64", 64, REAL, TYPE_F64, 53},
};

// In the order of the opcode's types, and of its operands.
enum { D, A, B, C, MATRIX_COUNT };

struct Product {
    const Format *formats[MATRIX_COUNT];
    const Slot *registers[MATRIX_COUNT];
    unsigned rows, depth;
    bool counts_differences;
};

typedef struct {
    double at[MAX_ROWS][MAX_DEPTH]; // B is held transposed
    bool is_unset[MAX_ROWS];        // by row
} Matrix;

static unsigned register_bits(const Format *format) {
    return MAX_OF(format->bits, 32);
}

// A NaN for a float whose handling is left open: a subnormal, or a tf32 with further digits.
static double element_value(const Format *format, uint64_t bits) {
    if (format->encoding <= WHOLE_SIGNED)
        return (double)number_in(bits, format->bits, format->encoding == WHOLE_SIGNED);
    if (format->encoding >= E4M3) {
        double value = ptx_byte_float_value(format->encoding == E5M2, bits);
        return value != 0 && fabs(value) < (format->encoding == E5M2 ? 0x1p-14 : 0x1p-6) ? NAN : value;
    }
    const Type *type = &ptx_types[format->type];
    bool is_open = real_flush(type, bits) != bits || (format->encoding == TF32 && bits & LOW_BITS(13));
    return is_open ? NAN : ptx_real_value(type, bits);
}

// Four neighbouring lanes hold a row. Their registers take turns between rows 8 apart, and then move right.
static void scatter(Machine *machine, const Product *product, unsigned which, unsigned rows, Matrix *matrix) {
    const Format *format = product->formats[which];
    unsigned packed = register_bits(format) / format->bits, bands = rows / SIDE;
    memset(matrix->is_unset, 0, sizeof matrix->is_unset);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        enter_lane(machine, lane);
        for (unsigned i = 0; i < rows * product->depth / WARP_SIZE; i++) {
            unsigned number = i / packed, row = lane / QUAD + number % bands * SIDE;
            unsigned column = (number / bands * QUAD + lane % QUAD) * packed + i % packed;
            Cell cell = cell_field(get_cell(machine, &product->registers[which][number], lane),
                                   i % packed * format->bits, format->bits);
            matrix->at[row][column] = element_value(format, cell.value);
            matrix->is_unset[row] |= cell.unset != 0;
        }
    }
}

// The greatest power of two that divides it.
static double lowest_digit(double value) {
    int exponent;
    uint64_t digits = (uint64_t)ldexp(frexp(fabs(value), &exponent), 53);
    return ldexp((double)(digits & -digits), exponent - 53);
}

// False if some order or rounding could give another sum, or a zero of another sign.
static bool sum_reals(const Product *product, const double *a, const double *b, double c, uint64_t *bits) {
    const Type *type = &ptx_types[product->formats[D]->type];
    double sum = c, size = fabs(c), unit = c != 0 && isfinite(c) ? lowest_digit(c) : INFINITY;
    bool has_minus = signbit(c);
    for (unsigned k = 0; k < product->depth; k++) {
        double term = a[k] * b[k];
        if (!isfinite(term))
            return false;
        sum += term;
        size += fabs(term);
        has_minus |= signbit(term) != 0;
        if (a[k] != 0 && b[k] != 0)
            unit = fmin(unit, lowest_digit(a[k]) * lowest_digit(b[k]));
    }
    int digits = (int)MIN_OF(product->formats[A]->digits, type->fraction_bits + 1);
    double least = ptx_real_value(type, UINT64_C(1) << type->fraction_bits);
    *bits = ptx_real_round(type, sum, ROUND_NEAREST);
    return size < ldexp(unit, digits) && unit >= least && (sum != 0 || !has_minus) &&
           isfinite(ptx_real_value(type, ptx_real_round(type, size, ROUND_NEAREST)));
}

// False if it matters when the sum is saturated.
static bool sum_integers(const Step *step, const double *a, const double *b, double c, uint64_t *bits) {
    const Product *product = step->memory.product;
    double gains = 0, losses = 0;
    for (unsigned k = 0; k < product->depth; k++) {
        double term = product->counts_differences ? a[k] != b[k] : a[k] * b[k];
        *(term > 0 ? &gains : &losses) += term;
    }
    int64_t sum = (int64_t)(c + gains + losses);
    *bits = (uint32_t)(step->saturates ? clamp_to_width(sum, 32, true) : sum);
    return !step->saturates || gains == 0 || losses == 0 ||
           (c + gains <= INT32_MAX && c + losses >= INT32_MIN);
}

static void multiply(Machine *machine, const Step *step, Lanes lanes) {
    const Product *product = step->memory.product;
    const Format *format = product->formats[D];
    unsigned packed = register_bits(format) / format->bits, count = product->rows * SIDE / WARP_SIZE;
    Matrix a, b;
    scatter(machine, product, A, product->rows, &a);
    scatter(machine, product, B, SIDE, &b);
    LANES_EACH(lane, lanes) {
        enter_lane(machine, lane);
        Cell results[MAX_ROWS * SIDE / WARP_SIZE] = {0};
        for (unsigned i = 0; i < count; i++) {
            unsigned row = lane / QUAD + i / 2 * SIDE, column = lane % QUAD * 2 + i % 2;
            unsigned at = i % packed * format->bits;
            Cell c =
                cell_field(get_cell(machine, &product->registers[C][i / packed], lane), at, format->bits);
            double start = element_value(format, c.value);
            uint64_t bits = 0;
            if (c.unset || a.is_unset[row] || b.is_unset[column]) {
                results[i / packed].unset |= LOW_BITS(format->bits) << at;
            } else if (!(format->encoding == REAL
                             ? sum_reals(product, a.at[row], b.at[column], start, &bits)
                             : sum_integers(step, a.at[row], b.at[column], start, &bits))) {
                ptx_stop(machine, lane, PTX_UNSUPPORTED,
                         "this mma is not exact, so only a GPU knows how it orders and rounds its sums");
                return;
            }
            results[i / packed].value |= bits << at;
        }
        for (unsigned i = 0; i < count / packed; i++)
            set_cell(machine, &product->registers[D][i], lane, results[i]);
    }
}

static const Slot *decode_registers(Decoder *decoder, const PtxOperand *operand, size_t count, unsigned bits,
                                    bool are_targets) {
    Slot *slots = ARENA_ARRAY(decoder->arena, Slot, count);
    bool is_vector = operand->kind == PTX_OPERAND_VECTOR;
    decoder_require(decoder, count == (is_vector ? operand->items.count : 1));
    for (size_t i = 0; i < count && !decoder->has_failed; i++) {
        const PtxOperand *item = is_vector ? &operand->items.items[i] : operand;
        slots[i] = are_targets ? ptx_target(decoder, item)
                               : ptx_source(decoder, item, &ptx_types[bits == 64 ? TYPE_B64 : TYPE_B32]);
    }
    return slots;
}

// Only some of them are types elsewhere, so their order is read from the opcode itself.
static bool take_formats(Decoder *decoder, Product *product) {
    unsigned count = 0;
    for (const char *word = strchr(decoder->instruction->opcode, '.'); word; word = strchr(word, '.')) {
        size_t length = strcspn(++word, ".");
        for (const Format *format = formats; format < formats + COUNT_OF(formats); format++) {
            if (strlen(format->name) != length || memcmp(format->name, word, length) != 0)
                continue;
            if (count == MATRIX_COUNT)
                return false;
            product->formats[count++] = format;
            if (!ptx_take(decoder, format->name))
                decoder->types_taken++;
        }
    }
    return count == MATRIX_COUNT;
}

static void take_whole_warp(Decoder *decoder) {
    decoder_require(decoder, ptx_take(decoder, "sync") && ptx_take(decoder, "aligned"));
}

// With 16-bit floats, m8n8k4 is four products in another layout. Those fragments would not fill a register.
static bool is_dense_product(const Product *product) {
    const Format *const *of = product->formats;
    bool is_whole = of[A]->encoding <= WHOLE_SIGNED;
    unsigned row_bits = product->depth * of[A]->bits;
    return of[D] == of[C] && of[A]->bits == of[B]->bits && (of[B]->encoding <= WHOLE_SIGNED) == is_whole &&
           (is_whole ? of[A]->bits <= 8 && strcmp(of[D]->name, "s32") == 0 : of[D]->encoding == REAL) &&
           row_bits % (QUAD * register_bits(of[A])) == 0;
}

static void decode_product(Decoder *decoder, MAYBE_UNUSED const Opcode *opcode) {
    Product *product = ARENA_NEW(decoder->arena, Product);
    int small = ptx_take_optional(decoder, "m8n8k4 m8n8k8 m8n8k16 m8n8k32 m8n8k64 m8n8k128");
    product->rows = small >= 0 ? SIDE : MAX_ROWS;
    product->depth = 4u << (small >= 0 ? (unsigned)small
                                       : ptx_take_choice(decoder, "m16n8k4 m16n8k8 m16n8k16 m16n8k32 "
                                                                  "m16n8k64 m16n8k128 m16n8k256"));
    take_whole_warp(decoder);
    decoder_require(decoder, strstr(decoder->instruction->opcode, ".row.col.") && ptx_take(decoder, "row") &&
                                 ptx_take(decoder, "col") && take_formats(decoder, product) &&
                                 is_dense_product(product));
    if (decoder->has_failed)
        return;
    if (product->formats[A]->bits == 1) {
        product->counts_differences = ptx_take_choice(decoder, "and xor");
        decoder_require(decoder, ptx_take(decoder, "popc"));
    } else if (product->formats[D]->encoding == REAL) {
        ptx_take_optional(decoder, "rn rz rm rp");
    } else {
        decoder->step.saturates = ptx_take(decoder, "satfinite");
    }
    const PtxOperand *operands = ptx_operands(decoder, MATRIX_COUNT);
    for (unsigned which = 0; which < MATRIX_COUNT; which++) {
        const Format *format = product->formats[which];
        unsigned elements =
            (which == B ? SIDE : product->rows) * (which == A || which == B ? product->depth : SIDE);
        product->registers[which] = decode_registers(
            decoder, &operands[which], elements / WARP_SIZE * format->bits / register_bits(format),
            format->bits, which == D);
    }
    decoder->step.memory.product = product;
    ptx_emit_whole_warp(decoder, multiply);
}

// ---- Moves of 8 by 8 halves ----

static Cell pair_of(Cell low, Cell high) {
    return (Cell){low.value | high.value << 16, low.unset | high.unset << 16};
}

// Lane 8 * i + j names row j of matrix i.
static bool locate_rows(Machine *machine, const Step *step, unsigned access, Place *rows) {
    for (unsigned lane = 0; lane < SIDE * step->memory.count; lane++) {
        enter_lane(machine, lane);
        rows[lane] = ptx_locate_shared(machine, step, lane, ROW_BYTES, access);
        if (!rows[lane].segment)
            return false;
    }
    return true;
}

static Place half_at(const Step *step, const Place *rows, unsigned matrix, unsigned lane, unsigned half) {
    unsigned down = lane / QUAD, along = lane % QUAD * 2 + half;
    Place place = rows[matrix * SIDE + (step->memory.transposes ? along : down)];
    place.offset += (uint64_t)(step->memory.transposes ? down : along) * 2;
    return place;
}

static void load_matrices(Machine *machine, const Step *step, Lanes lanes) {
    Place rows[WARP_SIZE];
    if (!locate_rows(machine, step, ACCESS_READ, rows))
        return;
    LANES_EACH(lane, lanes) {
        enter_lane(machine, lane);
        for (unsigned i = 0; i < step->memory.count; i++) {
            Cell halves[2];
            for (unsigned half = 0; half < 2; half++) {
                Place place = half_at(step, rows, i, lane, half);
                if (machine->check)
                    ptx_record_access(machine, lane, place, 2, ACCESS_READ, NULL);
                halves[half] = place_read(place, 2);
            }
            set_cell(machine, &step->memory.elements[i], lane, pair_of(halves[0], halves[1]));
        }
    }
}

static void store_matrices(Machine *machine, const Step *step, Lanes lanes) {
    Place rows[WARP_SIZE];
    if (!locate_rows(machine, step, ACCESS_WRITE, rows))
        return;
    LANES_EACH(lane, lanes) {
        enter_lane(machine, lane);
        for (unsigned i = 0; i < 2 * step->memory.count; i++) {
            Cell cell = cell_field(get_cell(machine, &step->memory.elements[i / 2], lane), i % 2 * 16, 16);
            Place place = half_at(step, rows, i / 2, lane, i % 2);
            if (machine->check)
                ptx_record_access(machine, lane, place, 2, ACCESS_WRITE, &cell.value);
            place_write(place, 2, cell);
        }
    }
}

static void transpose(Machine *machine, const Step *step, Lanes lanes) {
    Cell matrix[SIDE][SIDE];
    for (unsigned i = 0; i < SIDE * SIDE; i++) {
        enter_lane(machine, i / 2);
        matrix[i % SIDE][i / SIDE] = cell_field(get_cell(machine, &step->sources[0], i / 2), i % 2 * 16, 16);
    }
    LANES_EACH(lane, lanes) {
        enter_lane(machine, lane);
        const Cell *own = &matrix[lane / QUAD][(size_t)(lane % QUAD) * 2];
        set_cell(machine, &step->target, lane, pair_of(own[0], own[1]));
    }
}

static const PtxOperand *decode_square(Decoder *decoder) {
    take_whole_warp(decoder);
    decoder_require(decoder, ptx_take(decoder, "m8n8"));
    ptx_take_type(decoder, 1 << TYPE_B16);
    decoder->step.memory.transposes = ptx_take(decoder, "trans");
    return ptx_operands(decoder, 2);
}

// The variant says whether it loads.
static void decode_transfer(Decoder *decoder, const Opcode *opcode) {
    bool loads = opcode->variant;
    const PtxOperand *operands = decode_square(decoder);
    uint32_t count = decoder->step.memory.count = 1u << ptx_take_choice(decoder, "x1 x2 x4");
    decoder->step.memory.elements = decode_registers(decoder, &operands[!loads], count, 32, loads);
    ptx_decode_address(decoder, &operands[loads]);
    ptx_emit_whole_warp(decoder, loads ? load_matrices : store_matrices);
}

static void decode_transpose(Decoder *decoder, MAYBE_UNUSED const Opcode *opcode) {
    const PtxOperand *operands = decode_square(decoder);
    decoder_require(decoder, decoder->step.memory.transposes);
    decoder->step.sources[0] = ptx_source(decoder, &operands[1], &ptx_types[TYPE_B32]);
    decoder->step.target = ptx_target(decoder, operands);
    ptx_emit_whole_warp(decoder, transpose);
}

const Opcode ptx_matrix_opcodes[] = {
    {"mma", decode_product, 0, NULL, NULL, 0},
    {"ldmatrix", decode_transfer, 0, NULL, NULL, true},
    {"stmatrix", decode_transfer, 0, NULL, NULL, false},
    {"movmatrix", decode_transpose, 0, NULL, NULL, 0},
    {0},
};
