#include "gen/ops/modes.h"

#include "util/buffer.h"

enum { OPENING_LENGTH = sizeof "$[0:" - 1 };

static const char *next_choice(const char *text) {
    return strstr(text, "$[");
}

static unsigned place_of(const char *choice) {
    return (unsigned)(choice[2] - '0');
}

bool op_has_modes(OpId op) {
    return strchr(op_info(op)->operands, 'm');
}

unsigned spelling_mode_count(const Spelling *spelling, unsigned place) {
    const char *at = next_choice(spelling->text);
    while (at && place_of(at) != place)
        at = next_choice(at + 1);
    unsigned count = 1;
    for (; at && *at != ']'; at++)
        count += *at == '|';
    return count;
}

unsigned op_mode_count(OpId op, unsigned place) {
    return spelling_mode_count(&op_info(op)->spellings[0], place);
}

bool op_accepts_modes(OpId op, uint64_t modes) {
    for (unsigned place = 0; place < MODE_PLACES; place++) {
        if (mode_at(modes, place) && mode_at(modes, place) >= op_mode_count(op, place))
            return false;
    }
    return true;
}

const char *spelling_with_modes(Arena *arena, const Spelling *spelling, uint64_t modes) {
    Buffer chosen = {0};
    const char *rest = spelling->text;
    for (const char *choice; (choice = next_choice(rest)); rest = strchr(choice, ']') + 1) {
        buffer_append(&chosen, rest, (size_t)(choice - rest));
        const char *option = choice + OPENING_LENGTH;
        for (unsigned skipped = mode_at(modes, place_of(choice)); skipped > 0; skipped--) {
            option += strcspn(option, "|]");
            REQUIRE(*option == '|');
            option++;
        }
        buffer_append(&chosen, option, strcspn(option, "|]"));
    }
    buffer_puts(&chosen, rest);
    const char *text = arena_strdup(arena, buffer_text(&chosen));
    buffer_free(&chosen);
    return text;
}
