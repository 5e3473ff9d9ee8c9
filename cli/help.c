#include "cli/help.h"

#include <stdio.h>

enum { WIDTH = 100, FLAG_COLUMN = 29 };

const char *const help_exit_statuses[] = {
    [STATUS_CLEAN] = "nothing new",
    [STATUS_FINDING] = "a new finding, or for `run` a failing verdict",
    [STATUS_USAGE] = "bad usage, file or setting",
    [STATUS_CANNOT_TEST] = "could not test: no usable target, or trouble of the machine",
};

const Command *help_next_command(const Command *after) {
    bool is_past = !after;
    for (const Command *const *each = command_table; *each; each++) {
        if (is_past && !(*each)->is_internal)
            return *each;
        is_past |= *each == after;
    }
    return NULL;
}

const char *help_flag_synopsis(Arena *arena, const Flag *flag) {
    const char *letter = flag->letter ? arena_format(arena, "-%c, ", flag->letter) : "";
    const char *value = flag->value_name ? arena_format(arena, " %s", flag->value_name) : "";
    return arena_format(arena, "%s--%s%s", letter, flag->name, value);
}

const char *help_flag_text(Arena *arena, const Flag *flag) {
    if (flag->initial)
        return arena_format(arena, "%s [default: %s]", flag->help, flag->initial);
    return flag_repeats(flag) ? arena_format(arena, "%s [repeatable]", flag->help) : flag->help;
}

// The cursor is at `indent` already. Lines are broken between words, and end with a newline.
static void print_wrapped(const char *text, int indent) {
    size_t room = (size_t)(WIDTH - indent);
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *space = length > room ? memrchr(text, ' ', room + 1) : NULL;
        if (space)
            length = (size_t)(space - text);
        printf("%.*s\n", (int)length, text);
        text += length + (text[length] != '\0');
        if (*text && *text != '\n')
            printf("%*s", indent, "");
    }
}

void help_print_overview(void) {
    puts("lanesmith: " HELP_PITCH "\n\nUsage: lanesmith COMMAND [flags]\n\nCommands:");
    COMMAND_EACH(command)
        printf("  %-9s %s\n", command->name, command->summary);
    puts("\nExample:\n  lanesmith fuzz --time 10m\n  lanesmith list\n\nExit status:");
    for (size_t status = 0; status < COUNT_OF(help_exit_statuses); status++)
        printf("  %zu  %s\n", status, help_exit_statuses[status]);
    puts("\n`lanesmith COMMAND --help` shows a command's flags, and `lanesmith --version` the version.");
}

void help_print_command(Arena *arena, const Command *command) {
    printf("lanesmith %s: %s\n\nUsage: lanesmith %s %s\n", command->name, command->summary, command->name,
           command->usage);
    if (command->description) {
        putchar('\n');
        print_wrapped(command->description, 0);
    }
    puts("\nFlags:");
    FLAG_EACH(flag, command->flags) {
        printf("  %-*s ", FLAG_COLUMN - 3, help_flag_synopsis(arena, flag));
        print_wrapped(help_flag_text(arena, flag), FLAG_COLUMN);
    }
    printf("  %-*s show this help\n\nExample:\n", FLAG_COLUMN - 3, "-h, --help");
    char *lines = arena_strdup(arena, command->example);
    while (lines && *lines)
        printf("  %s\n", strsep(&lines, "\n"));
}
