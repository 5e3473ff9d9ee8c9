// The device's vprintf. Its arguments lie in one buffer, each aligned to its size. A conversion is rebuilt
// from checked parts before the host's printf sees it.
#include "exec/ptx/check.h"
#include "exec/ptx/real.h"

#include <stdio.h>

enum { MAX_PRINTED = 1 << 20, MAX_STRING = 1 << 16, MAX_WIDTH = 4096 };

typedef struct {
    Machine *machine;
    unsigned lane;
    uint64_t next; // the address of the next argument
    uint32_t count;
} Arguments;

static uint64_t read_printed(Machine *machine, unsigned lane, uint64_t address, unsigned size) {
    Place place = machine->has_stopped ? (Place){0}
                                       : locate(machine, lane, PTX_SPACE_GENERIC, address, size, ACCESS_READ);
    if (!place.segment)
        return 0;
    Cell cell = place_read(place, size);
    if (cell.unset)
        ptx_stop_uninitialised(machine, lane, "is printed");
    return cell.value;
}

bool ptx_read_string(Machine *machine, unsigned lane, uint64_t address, size_t limit, Buffer *text) {
    for (size_t i = 0; i < limit; i++) {
        char byte = (char)read_printed(machine, lane, address + i, 1);
        if (byte == '\0')
            break;
        buffer_putc(text, byte);
    }
    machine->result.steps += text->length;
    return !machine->has_stopped;
}

static uint64_t next_argument(Arguments *arguments, unsigned size) {
    uint64_t address = align_up(arguments->next, size);
    arguments->next = address + size;
    arguments->count++;
    return read_printed(arguments->machine, arguments->lane, address, size);
}

static int read_width(Arguments *arguments, const char **at) {
    int64_t width = 0;
    if (**at == '*') {
        ++*at;
        width = number_in(next_argument(arguments, 4), 32, true);
        return (int)MAX_OF(MIN_OF(width, MAX_WIDTH), -MAX_WIDTH);
    }
    for (; is_digit(**at); ++*at)
        width = MIN_OF(width * 10 + (**at - '0'), MAX_WIDTH);
    return (int)width;
}

typedef struct {
    char flags[6];
    int width, precision;
    unsigned bits;
    char letter;
} Conversion;

// From after the percent sign.
static Conversion read_conversion(Arguments *arguments, const char **at) {
    Conversion conversion = {.precision = -1, .bits = 32};
    for (; **at && strchr("-+ #0", **at); ++*at) {
        if (!strchr(conversion.flags, **at))
            conversion.flags[strlen(conversion.flags)] = **at;
    }
    conversion.width = read_width(arguments, at);
    if (**at == '.') {
        ++*at;
        conversion.precision = read_width(arguments, at);
    }
    for (; **at && strchr("hlzjt", **at); ++*at)
        conversion.bits = **at == 'h' ? MAX_OF(conversion.bits / 2, 8) : 64;
    conversion.letter = **at;
    *at += **at != '\0';
    return conversion;
}

static void print_text(Arguments *arguments, Conversion conversion, Buffer *out) {
    Buffer text = {0};
    uint64_t value = next_argument(arguments, conversion.letter == 'c' ? 4 : 8);
    if (conversion.letter == 'c')
        buffer_putc(&text, (char)value);
    else if (conversion.letter == 'p')
        buffer_printf(&text, "0x%llx", (unsigned long long)value);
    else if (value == 0)
        buffer_puts(&text, "(null)");
    else
        ptx_read_string(arguments->machine, arguments->lane, value,
                        conversion.precision < 0 ? MAX_STRING : (size_t)conversion.precision, &text);
    buffer_printf(out, "%*s",
                  strchr(conversion.flags, '-') && conversion.width > 0 ? -conversion.width
                                                                        : conversion.width,
                  buffer_text(&text));
    buffer_free(&text);
}

// False if the conversion is unknown.
static bool print_conversion(Arguments *arguments, Conversion conversion, Buffer *out) {
    char letter = conversion.letter;
    bool is_integer = strchr("diouxX", letter);
    if (letter == '\0' || !(is_integer || strchr("eEfFgGaAcsp%", letter)))
        return false;
    char format[16];
    REQUIRE(snprintf(format, sizeof format, "%%%s*.*%s%c", conversion.flags, is_integer ? "ll" : "", letter) >
            0);
    if (letter == '%') {
        buffer_putc(out, '%');
    } else if (strchr("csp", letter)) {
        print_text(arguments, conversion, out);
    } else if (is_integer) {
        uint64_t value = next_argument(arguments, conversion.bits == 64 ? 8 : 4);
        if (conversion.bits < 64)
            value = (uint64_t)number_in(value, conversion.bits, letter == 'd' || letter == 'i');
        buffer_printf(out, format, conversion.width, conversion.precision, (unsigned long long)value);
    } else {
        double value = ptx_real_value(&ptx_types[TYPE_F64], next_argument(arguments, 8));
        buffer_printf(out, format, conversion.width, conversion.precision, value);
    }
    return true;
}

uint32_t ptx_printf(Machine *machine, unsigned lane, uint64_t format, uint64_t arguments) {
    Arguments reader = {machine, lane, arguments, 0};
    Buffer *out = &machine->printed;
    Buffer text = {0};
    ptx_read_string(machine, lane, format, MAX_STRING, &text);
    for (const char *at = buffer_text(&text); *at && !machine->has_stopped;) {
        const char *start = at++;
        if (*start != '%' || !print_conversion(&reader, read_conversion(&reader, &at), out))
            buffer_append(out, start, (size_t)(at - start));
        // A GPU's buffer is finite too.
        if (out->length > MAX_PRINTED)
            buffer_truncate(out, MAX_PRINTED);
    }
    buffer_free(&text);
    return reader.count;
}
