// The typed values of a header: read, compared and printed. Bytes are in the host's order, which every target
// shares.
#include "util/kernel_file_values.h"

#include "util/language.h"
#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an element is the low bytes of a uint64_t");

static const struct {
    ElementType type;
    const char *names[7]; // the first has vector forms
} types[] = {
    {{ELEMENT_SIGNED, 1}, {"char", "signed char", "int8_t", "i8"}},
    {{ELEMENT_UNSIGNED, 1}, {"uchar", "unsigned char", "uint8_t", "u8", "bool"}},
    {{ELEMENT_SIGNED, 2}, {"short", "int16_t", "i16"}},
    {{ELEMENT_UNSIGNED, 2}, {"ushort", "unsigned short", "uint16_t", "u16"}},
    {{ELEMENT_SIGNED, 4}, {"int", "int32_t", "i32"}},
    {{ELEMENT_UNSIGNED, 4}, {"uint", "unsigned", "unsigned int", "uint32_t", "u32"}},
    {{ELEMENT_SIGNED, 8}, {"long", "long long", "int64_t", "i64"}},
    {{ELEMENT_UNSIGNED, 8}, {"ulong", "unsigned long", "unsigned long long", "uint64_t", "u64", "size_t"}},
    {{ELEMENT_FLOAT, 4}, {"float", "f32"}},
    {{ELEMENT_FLOAT, 8}, {"double", "f64"}},
    {{ELEMENT_WORD, 4}, {"word"}},
};

static bool refuse_three_lanes(const char *name, const char *scalar, Error *error) {
    Buffer rooms = {0};
    for (Language language = 0; language < LANG_COUNT; language++)
        buffer_printf(&rooms, "%s%u%s in %s",
                      !language                   ? ""
                      : language + 1 < LANG_COUNT ? ", "
                                                  : " and ",
                      language_facts(language)->room_of_three, language ? "" : " lanes",
                      language_facts(language)->title);
    error_set(error, "%s has %s; describe it as that many %ss", name, rooms.data, scalar);
    buffer_free(&rooms);
    return false;
}

bool element_type_parse(const char *name, ElementType *type, size_t *lanes, Error *error) {
    const char *plain_names[COUNT_OF(types)];
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        *type = types[i].type;
        *lanes = 1;
        plain_names[i] = types[i].names[0];
        for (const char *const *each = types[i].names; *each; each++) {
            if (strcasecmp(name, *each) == 0)
                return true;
        }
        size_t length = strlen(plain_names[i]);
        if (strncasecmp(name, plain_names[i], length) != 0 ||
            !header_count_parse(name + length, 2, 16, lanes, NULL))
            continue;
        if (*lanes == 3)
            return refuse_three_lanes(name, plain_names[i], error);
        if ((*lanes & (*lanes - 1)) == 0)
            return true;
    }
    const char *nearest = text_nearest(name, plain_names, COUNT_OF(plain_names));
    if (nearest)
        return FAIL(error, "unknown type '%.60s'; did you mean '%s'?", name, nearest);
    return FAIL(error, "unknown type '%.60s'; use an integer type, float, double, a vector of those, or word",
                name);
}

// Digits, after any 0x and before any C suffix.
static bool parse_magnitude(const char *text, bool is_hex, uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, is_hex || strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isxdigit((unsigned char)*text) && end > text && !end[strspn(end, "uUlL")];
}

bool header_count_parse(const char *text, size_t least, size_t most, size_t *count, Error *error) {
    uint64_t value;
    if (!parse_magnitude(text, false, &value))
        return FAIL(error, "'%.60s' is not a whole number", text);
    if (value < least || value > most)
        return FAIL(error, "%.60s is not between %zu and the limit of %zu", text, least, most);
    *count = (size_t)value;
    return true;
}

static bool parse_integer(const char *text, ElementType type, uint64_t *bits, Error *error) {
    bool is_word = type.kind == ELEMENT_WORD, is_negative = *text == '-' && !is_word;
    const char *digits = text + (is_negative || *text == '+');
    uint64_t magnitude, most = UINT64_MAX >> (64 - 8 * type.size);
    if (!parse_magnitude(digits, is_word, &magnitude))
        return FAIL(error, "'%.60s' is not %s", text,
                    is_word ? "a hex word" : "a whole number; hex needs 0x");
    // Hex gives the bits, so 0xff is a fine char.
    if (type.kind == ELEMENT_SIGNED && (is_negative || strncasecmp(digits, "0x", 2) != 0))
        most = most / 2 + is_negative;
    if (type.kind == ELEMENT_UNSIGNED && is_negative)
        most = 0;
    if (errno == ERANGE || magnitude > most)
        return FAIL(error, "%.60s does not fit in %zu %sbits", text, 8 * type.size,
                    is_word                       ? ""
                    : type.kind == ELEMENT_SIGNED ? "signed "
                                                  : "unsigned ");
    *bits = is_negative ? 0 - magnitude : magnitude;
    return true;
}

static uint64_t float_bits(double value, size_t size) {
    uint64_t bits = 0;
    float narrow = (float)value;
    memcpy(&bits, size == sizeof narrow ? (void *)&narrow : (void *)&value, size);
    return bits;
}

static double float_value(uint64_t bits, size_t size) {
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return size == sizeof narrow ? narrow : wide;
}

static bool parse_element(const char *text, ElementType type, uint64_t *bits, Error *error) {
    if (type.kind != ELEMENT_FLOAT)
        return parse_integer(text, type, bits, error);
    if (strncasecmp(text, "0x", 2) == 0 && !strpbrk(text, ".pP"))
        return parse_integer(text, (ElementType){ELEMENT_UNSIGNED, type.size}, bits, error);
    char *end;
    errno = 0;
    double value = type.size == sizeof(float) ? strtof(text, &end) : strtod(text, &end);
    if (end == text || (*end && strcasecmp(end, "f") != 0))
        return FAIL(error, "'%.60s' is not a number", text);
    if (errno == ERANGE && isinf(value))
        return FAIL(error, "%.60s does not fit in a %s", text,
                    type.size == sizeof(float) ? "float" : "double");
    *bits = float_bits(value, type.size);
    return true;
}

// `count` elements: `first` again and again, or whole numbers from it in steps of 1 or -1.
typedef struct {
    uint64_t first, step;
    size_t count;
} Series;

static bool parse_range(const char *from, const char *to, ElementType type, Series *series, Error *error) {
    ElementType ends = type.kind == ELEMENT_FLOAT ? (ElementType){ELEMENT_SIGNED, 4} : type;
    uint64_t last;
    if (!parse_integer(from, ends, &series->first, error) || !parse_integer(to, ends, &last, error))
        return false;
    bool rises =
        ends.kind == ELEMENT_SIGNED ? (int64_t)series->first <= (int64_t)last : series->first <= last;
    series->step = rises ? 1 : UINT64_MAX;
    series->count = (size_t)MIN_OF((last - series->first) * series->step, KERNEL_FILE_MAX_BUFFER_BYTES) + 1;
    return true;
}

// VALUE, VALUE*COUNT or FIRST..LAST
static bool parse_item(char *item, ElementType type, Series *series, Error *error) {
    *series = (Series){.count = 1};
    char *star = strchr(item, '*'), *dots = strstr(item, "..");
    if (dots && dots > item && dots[2] && dots[2] != '.') {
        *dots = '\0';
        return parse_range(item, dots + 2, type, series, error);
    }
    if (star) {
        if (star == item || !star[1])
            return FAIL(error, "write a repeated value as VALUE*COUNT, with no spaces");
        *star = '\0';
        if (!header_count_parse(star + 1, 1, KERNEL_FILE_MAX_BUFFER_BYTES, &series->count, error))
            return false;
    }
    return parse_element(item, type, &series->first, error);
}

bool element_list_parse(char *list, ElementType type, Buffer *bytes, size_t *room, Error *error) {
    for (char *item; (item = strtok_r(list, HEADER_SEPARATORS "{}[]", &list));) {
        Series series;
        if (!parse_item(item, type, &series, error))
            return false;
        if (series.count > *room / type.size)
            return FAIL(error, "the values pass the limit of %d MiB", KERNEL_FILE_MAX_BUFFER_BYTES >> 20);
        *room -= series.count * type.size;
        for (size_t i = 0; i < series.count; i++) {
            uint64_t bits = series.first + i * series.step;
            if (series.step && type.kind == ELEMENT_FLOAT)
                bits = float_bits((double)(int64_t)bits, type.size);
            buffer_append(bytes, &bits, type.size);
        }
    }
    return true;
}

bool element_same(ElementType type, uint64_t a_bits, uint64_t b_bits, double tolerance) {
    if (a_bits == b_bits || type.kind != ELEMENT_FLOAT)
        return a_bits == b_bits;
    double x = float_value(a_bits, type.size), y = float_value(b_bits, type.size);
    if (!isfinite(x) || !isfinite(y))
        return isnan(x) && isnan(y);
    return fabs(x - y) <= tolerance * fmax(1, fmax(fabs(x), fabs(y)));
}

// With the fewest digits that read back as the same value.
static void print_float(Buffer *text, uint64_t bits, ElementType type) {
    char digits[32];
    for (int precision = 6; precision <= 17; precision++) {
        uint64_t read_back;
        snprintf(digits, sizeof digits, "%.*g", precision, float_value(bits, type.size));
        if (parse_element(digits, type, &read_back, NULL) && read_back == bits)
            break;
    }
    buffer_puts(text, digits);
}

void element_print(Buffer *text, ElementType type, uint64_t bits) {
    uint64_t sign = (uint64_t)1 << (8 * type.size - 1);
    switch (type.kind) {
    case ELEMENT_WORD: buffer_printf(text, "%" PRIx64, bits); break;
    case ELEMENT_SIGNED: buffer_printf(text, "%" PRId64, (int64_t)((bits ^ sign) - sign)); break;
    case ELEMENT_UNSIGNED: buffer_printf(text, "%" PRIu64, bits); break;
    case ELEMENT_FLOAT: print_float(text, bits, type); break;
    }
}
