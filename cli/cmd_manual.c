// Prints the man page or the bash completion script from the tables of commands and flags. The build installs
// what it prints.
#include "cli/help.h"
#include "cli/output.h"
#include "exec/discover/discover.h"

#include <stdio.h>

// Prints the text so that roff takes none of it for markup. An empty line starts a paragraph.
static void print_roff(const char *text) {
    for (const char *at = text; *at; at++) {
        bool starts_line = at == text || at[-1] == '\n';
        if (starts_line && *at == '\n')
            fputs(".PP", stdout);
        if (starts_line && *at == '.')
            fputs("\\&", stdout);
        switch (*at) {
        case '\\': fputs("\\e", stdout); break;
        case '-': fputs("\\-", stdout); break;
        case '\'': fputs("\\(aq", stdout); break;
        case '`': fputs("\\(ga", stdout); break;
        default: putchar(*at);
        }
    }
    if (*text && text[strlen(text) - 1] != '\n')
        putchar('\n');
}

static void print_man_item(const char *term, const char *meaning) {
    fputs(".TP\n.B\n", stdout);
    print_roff(term);
    print_roff(meaning);
}

static void print_man_command(Arena *arena, const Command *command) {
    printf(".SS lanesmith %s ", command->name);
    print_roff(command->usage);
    print_roff(arena_format(arena, "To %s.", command->summary));
    if (command->description)
        print_roff(command->description);
    FLAG_EACH(flag, command->flags)
        print_man_item(help_flag_synopsis(arena, flag), help_flag_text(arena, flag));
    puts(".PP\nExample:\n.RS\n.EX");
    print_roff(command->example);
    puts(".EE\n.RE");
}

static void print_man_page(Arena *arena) {
    puts(".TH LANESMITH 1 \"\" \"lanesmith " LANESMITH_VERSION "\" \"User Commands\"\n.nh\n.ad l");
    puts(".SH NAME\nlanesmith \\- " HELP_PITCH);
    puts(".SH SYNOPSIS\n.B lanesmith\n.I command\n.RI [ flags ]\n.br\n.B lanesmith\n.BR \\-\\-help \" | \" "
         "\\-\\-version");
    puts(".SH DESCRIPTION\n"
         "Lanesmith generates well-defined kernels, works out their right results, and\n"
         "runs them on every OpenCL and CUDA compiler that it finds.\n"
         "Each failure is confirmed, reduced, and filed with the others of the same cause.\n"
         ".SH COMMANDS");
    COMMAND_EACH(command)
        print_man_command(arena, command);
    puts(".SH EXIT STATUS");
    for (size_t status = 0; status < COUNT_OF(help_exit_statuses); status++)
        print_man_item(arena_format(arena, "%zu", status), help_exit_statuses[status]);
    puts(".SH ENVIRONMENT");
    print_man_item("OCL_ICD_VENDORS", "where to look for OpenCL runtimes, in place of /etc/OpenCL/vendors");
    print_man_item("LANESMITH_COMPILERS",
                   "where lanesmith-compilers installs compilers, and Lanesmith finds them");
    print_man_item("LANESMITH_DATA", "the folder that holds seeds/, config/ and findings/");
    print_man_item("LANESMITH_TOKEN", "serve's --token, kept off the command line");
    print_man_item("TMPDIR", "where the compilers' temporary files go");
    puts(".SH FILES");
    print_man_item("PREFIX/share/lanesmith/config/",
                   "profiles for --config, descriptions for --compiler, and systemd, Slurm and CI examples");
    print_man_item("PREFIX/share/doc/lanesmith/", "the manual");
}

// The arguments of compgen that complete the flag's value.
static const char *value_completion(Arena *arena, const Flag *flag) {
    if (flag->type == FLAG_TYPE_PATH || flag->type == FLAG_TYPE_PATHS)
        return strstr(flag->value_name, "FILE") ? "-f" : "-d";
    return arena_format(arena, "-W '%s'",
                        flag->type == FLAG_TYPE_LANGUAGES ? flag_languages(arena, " ")
                        : flag->bit == FLAG(TARGET)       ? targets_kinds(arena, " ")
                                                          : "");
}

static void print_completion(Arena *arena) {
    puts("# shellcheck shell=bash\n"
         "# Bash completion for lanesmith.\n"
         "_lanesmith() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} flags how=(-f)\n"
         "    # Bash splits --flag=value into three words.\n"
         "    [[ $word == = ]] && word=\n"
         "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    case ${COMP_WORDS[1]} in");
    const char *names = "";
    COMMAND_EACH(command) {
        names = arena_format(arena, "%s%s ", names, command->name);
        printf("    %s) flags='", command->name);
        FLAG_EACH(flag, command->flags)
            printf("--%s ", flag->name);
        puts("--help' ;;");
    }
    puts("    *) flags= ;;\n"
         "    esac\n"
         "    [[ $word == -* ]] && how=(-W \"$flags\")\n"
         "    case $before in");
    FLAG_EACH(flag, FLAGS_ALL) {
        const char *letter = flag->letter ? arena_format(arena, " | -%c", flag->letter) : "";
        if (flag->value_name)
            printf("    --%s%s) how=(%s) ;;\n", flag->name, letter, value_completion(arena, flag));
    }
    printf("    esac\n"
           "    [[ $COMP_CWORD == 1 || $before == help ]] && how=(-W '%shelp --help --version')\n"
           "    mapfile -t COMPREPLY < <(compgen \"${how[@]}\" -- \"$word\")\n"
           "}\n"
           "complete -o filenames -F _lanesmith lanesmith\n",
           names);
}

static ExitStatus run(const Settings *settings) {
    const char *form = settings->operands.count == 1 ? settings->operands.items[0] : "";
    if (strcmp(form, "man") == 0)
        print_man_page(settings->arena);
    else if (strcmp(form, "bash") == 0)
        print_completion(settings->arena);
    else
        return output_fail(STATUS_USAGE, "usage: lanesmith manual man|bash");
    return STATUS_CLEAN;
}

const Command command_manual = {.name = "manual", .is_internal = true, .run = run};
