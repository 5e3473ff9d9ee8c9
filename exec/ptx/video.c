// The video instructions (PTX ISA 9.7.18). Each takes fields of its sources as exact numbers, combines them,
// may saturate, and then merges the result into c or combines it with c.
#include "exec/ptx/decoder.h"

enum { ADD, SUBTRACT, DISTANCE, MINIMUM, MAXIMUM, AVERAGE, COMPARE, SHIFT_LEFT, SHIFT_RIGHT, MULTIPLY };
enum { THEN_MERGE, THEN_ADD, THEN_MINIMUM, THEN_MAXIMUM };
enum { OF_A, OF_B, OF_RESULT };

static Wide halve_down(Wide value, unsigned times) {
    return value < 0 ? ~(~value >> times) : value >> times;
}

static Wide combine(const Step *step, Wide a, Wide b) {
    unsigned count = (unsigned)(step->wraps ? b & 31 : MIN_OF(b, 32));
    switch (step->video->operation) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case DISTANCE: return a < b ? b - a : a - b;
    case MINIMUM: return MIN_OF(a, b);
    case MAXIMUM: return MAX_OF(a, b);
    case AVERAGE: return halve_down(a + b + (a + b >= 0), 1);
    case COMPARE: return (step->video->relations & (a < b ? IS_LESS : a == b ? IS_EQUAL : IS_GREATER)) != 0;
    case SHIFT_LEFT: return a * ((Wide)1 << count);
    case SHIFT_RIGHT: return halve_down(a, count);
    default: return a * b;
    }
}

static Wide lane_result(const Step *step, uint64_t a, uint64_t b, unsigned lane) {
    const VideoForm *form = step->video;
    return combine(step, number_in(a >> form->a[lane].at, form->a[lane].bits, form->is_signed[OF_A]),
                   number_in(b >> form->b[lane].at, form->b[lane].bits, form->is_signed[OF_B]));
}

static uint64_t merge(uint64_t into, Wide value, Field field) {
    uint64_t mask = LOW_BITS(field.bits) << field.at;
    return (into & ~mask) | ((uint64_t)value << field.at & mask);
}

OPERATION(scalar_video, TAINT_ALL) {
    const VideoForm *form = step->video;
    Wide result = lane_result(step, a, b, 0);
    if (step->saturates)
        result = clamp_to_width(result, form->destination.bits, form->is_signed[OF_RESULT]);
    Wide third = number_in(c, 32, form->is_signed[OF_RESULT]);
    switch (form->then) {
    case THEN_ADD: return (uint64_t)(result + third);
    case THEN_MINIMUM: return (uint64_t)MIN_OF(result, third);
    case THEN_MAXIMUM: return (uint64_t)MAX_OF(result, third);
    default: return merge(c, result, form->destination);
    }
}

OPERATION(multiply_video, TAINT_ALL) {
    const VideoForm *form = step->video;
    bool is_signed =
        form->is_signed[OF_A] || form->is_signed[OF_B] || form->negates_product || form->negates_addend;
    Wide product = lane_result(step, a, b, 0);
    Wide addend = number_in(c, 32, is_signed);
    Wide sum = (form->negates_product ? -product : product) + (form->negates_addend ? -addend : addend);
    Wide scaled = halve_down(sum + form->adds_one, form->scale);
    return (uint64_t)(step->saturates ? clamp_to_width(scaled, 32, is_signed) : scaled);
}

OPERATION(packed_video, TAINT_ALL) {
    const VideoForm *form = step->video;
    uint64_t pair = b << 32 | (uint32_t)a;
    uint8_t bits = form->a[0].bits;
    LANES_EACH(lane, form->lane_mask) {
        Wide result = lane_result(step, pair, pair, lane);
        if (step->saturates)
            result = clamp_to_width(result, bits, form->is_signed[OF_RESULT]);
        c = form->then == THEN_ADD ? c + (uint64_t)result
                                   : merge(c, result, (Field){(uint8_t)(lane * bits), bits});
    }
    return c;
}

// Reads a selector such as b3210 into `digits`, lowest lane first. Returns how many; 0 if it is malformed.
static size_t read_selector(const char *selector, unsigned bits, unsigned limit, uint8_t digits[4]) {
    size_t length = strlen(selector);
    if (length < 2 || length > 5 || selector[0] != (bits == 8 ? 'b' : 'h'))
        return 0;
    for (size_t i = 0; i + 1 < length; i++) {
        digits[i] = (uint8_t)(selector[length - 1 - i] - '0');
        if (digits[i] >= limit)
            return 0;
    }
    return length - 1;
}

static Field scalar_field(Decoder *decoder, const char *selector) {
    if (!selector)
        return (Field){0, 32};
    uint8_t bits = selector[0] == 'b' ? 8 : 16;
    uint8_t digits[4] = {0};
    decoder_require(decoder, read_selector(selector, bits, 32 / bits, digits) == 1);
    return (Field){(uint8_t)(digits[0] * bits), bits};
}

static void packed_fields(Decoder *decoder, const char *selector, unsigned count, unsigned first,
                          Field *fields) {
    uint8_t bits = (uint8_t)(32 / count);
    uint8_t digits[4] = {0};
    decoder_require(decoder, !selector || read_selector(selector, bits, 2 * count, digits) == count);
    for (unsigned lane = 0; lane < count; lane++)
        fields[lane] = (Field){(uint8_t)((selector ? digits[lane] : first + lane) * bits), bits};
}

static VideoForm *start_form(Decoder *decoder, const Opcode *opcode) {
    VideoForm *form = ARENA_NEW(decoder->arena, VideoForm);
    form->operation = (uint8_t)opcode->variant;
    if (form->operation == COMPARE) {
        form->relations = (uint8_t)ptx_take_comparison(decoder, &ptx_types[TYPE_S32]);
    } else {
        form->is_signed[OF_RESULT] = ptx_take_type(decoder, INTEGERS_32)->sign;
        decoder->step.saturates = ptx_take(decoder, "sat");
    }
    bool is_shift = form->operation == SHIFT_LEFT || form->operation == SHIFT_RIGHT;
    form->is_signed[OF_A] = ptx_take_type(decoder, INTEGERS_32)->sign;
    form->is_signed[OF_B] = ptx_take_type(decoder, is_shift ? U32 : INTEGERS_32)->sign;
    decoder->step.wraps = is_shift && ptx_take_choice(decoder, "clamp wrap");
    return form;
}

// The form has taken in the selectors and the minus signs.
static void emit_video(Decoder *decoder, const Operation *operation, const VideoForm *form,
                       const PtxOperand *operands, size_t count) {
    Slot slots[4] = {0};
    for (size_t i = 0; i < count; i++) {
        PtxOperand bare = operands[i];
        bare.selector = i < 3 ? NULL : bare.selector;
        bare.is_negated &= form->operation != MULTIPLY;
        slots[i] = i == 0 ? ptx_target(decoder, &bare) : ptx_source(decoder, &bare, &ptx_types[TYPE_U32]);
    }
    ptx_emit(decoder, operation, slots[0], slots + 1, count - 1)->video = form;
}

// The ISA narrows the intermediate result to 34 bits and then to 33, and is unclear on what overflows them.
static bool is_unclear(const VideoForm *form, bool saturates) {
    bool compares = form->then == THEN_MINIMUM || form->then == THEN_MAXIMUM;
    if (form->operation == SHIFT_LEFT)
        return saturates || compares;
    bool may_overflow = form->operation <= DISTANCE && (form->a[0].bits == 32 || form->b[0].bits == 32);
    return may_overflow && compares && !saturates;
}

static void decode_scalar(Decoder *decoder, const Opcode *opcode) {
    VideoForm *form = start_form(decoder, opcode);
    size_t count = decoder->instruction->operands.count == 3 ? 3 : 4;
    const PtxOperand *operands = ptx_operands(decoder, count);
    form->then = (uint8_t)(ptx_take_optional(decoder, "add min max") + 1);
    form->destination = scalar_field(decoder, operands[0].selector);
    form->a[0] = scalar_field(decoder, operands[1].selector);
    form->b[0] = scalar_field(decoder, operands[2].selector);
    size_t uses_of_c = (form->then != THEN_MERGE) + (operands[0].selector != NULL);
    decoder_require(decoder, count == 3 + uses_of_c && !is_unclear(form, decoder->step.saturates));
    emit_video(decoder, &scalar_video, form, operands, count);
}

static void decode_multiply(Decoder *decoder, const Opcode *opcode) {
    static const uint8_t scales[] = {0, 7, 15};
    VideoForm *form = start_form(decoder, opcode);
    const PtxOperand *operands = ptx_operands(decoder, 4);
    form->a[0] = scalar_field(decoder, operands[1].selector);
    form->b[0] = scalar_field(decoder, operands[2].selector);
    form->scale = scales[ptx_take_optional(decoder, "shr7 shr15") + 1];
    form->adds_one = ptx_take(decoder, "po");
    form->negates_product = operands[1].is_negated != operands[2].is_negated;
    form->negates_addend = operands[3].is_negated;
    decoder_require(decoder, !operands[0].selector &&
                                 form->adds_one + form->negates_product + form->negates_addend <= 1);
    emit_video(decoder, &multiply_video, form, operands, 4);
}

static void decode_packed(Decoder *decoder, const Opcode *opcode) {
    VideoForm *form = start_form(decoder, opcode);
    const PtxOperand *operands = ptx_operands(decoder, 4);
    unsigned count = (unsigned)(opcode->name[strlen(opcode->name) - 1] - '0');
    form->then = !decoder->step.saturates && ptx_take(decoder, "add") ? THEN_ADD : THEN_MERGE;
    packed_fields(decoder, operands[1].selector, count, 0, form->a);
    packed_fields(decoder, operands[2].selector, count, count, form->b);
    uint8_t written[4] = {0, 1, 2, 3};
    size_t written_count =
        operands[0].selector ? read_selector(operands[0].selector, 32 / count, count, written) : count;
    decoder_require(decoder, written_count > 0);
    for (size_t i = 0; i < written_count; i++)
        form->lane_mask |= (uint8_t)(1 << written[i]);
    emit_video(decoder, &packed_video, form, operands, 4);
}

#define VIDEO(opcode, decoder, operation)                                                                    \
    { .name = (opcode), .decode = (decoder), .variant = (operation) }
#define PACKED_VIDEO(stem, operation)                                                                        \
    VIDEO(stem "2", decode_packed, operation), VIDEO(stem "4", decode_packed, operation)

const Opcode ptx_video_opcodes[] = {
    VIDEO("vadd", decode_scalar, ADD),
    VIDEO("vsub", decode_scalar, SUBTRACT),
    VIDEO("vabsdiff", decode_scalar, DISTANCE),
    VIDEO("vmin", decode_scalar, MINIMUM),
    VIDEO("vmax", decode_scalar, MAXIMUM),
    VIDEO("vset", decode_scalar, COMPARE),
    VIDEO("vshl", decode_scalar, SHIFT_LEFT),
    VIDEO("vshr", decode_scalar, SHIFT_RIGHT),
    VIDEO("vmad", decode_multiply, MULTIPLY),
    PACKED_VIDEO("vadd", ADD),
    PACKED_VIDEO("vsub", SUBTRACT),
    PACKED_VIDEO("vabsdiff", DISTANCE),
    PACKED_VIDEO("vmin", MINIMUM),
    PACKED_VIDEO("vmax", MAXIMUM),
    PACKED_VIDEO("vavrg", AVERAGE),
    PACKED_VIDEO("vset", COMPARE),
    {0},
};
