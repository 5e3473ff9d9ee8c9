#include "cli/settings.h"
#include "tests/unit.h"
#include "util/files.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Arena arena;
    Settings settings;
    Error error;
} Fixture;

static int set_up(void **state) {
    *state = checked_calloc(1, sizeof(Fixture));
    return 0;
}

static int tear_down(void **state) {
    arena_free(&((Fixture *)*state)->arena);
    free(*state);
    return 0;
}

// `line` is split at spaces. `ini` may be NULL.
static bool read_all(Fixture *fixture, const char *line, const char *ini) {
    char *arguments[32], *rest = arena_format(&fixture->arena, "fuzz %s", line);
    int count = 0;
    while ((arguments[count] = strtok_r(rest, " ", &rest)))
        count++;
    fixture->settings = settings_default(&fixture->arena);
    fixture->error = (Error){"no error"};
    FlagSet allowed = FLAGS_ALL & ~FLAG(TOKEN);
    if (!settings_read_arguments(&fixture->settings, allowed, count, arguments, &fixture->error))
        return false;
    if (!ini)
        return true;
    char path[] = BINARY_DIR "/settings-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    assert_true(file_write(path, ini, strlen(ini), NULL));
    bool is_read = settings_read_ini(&fixture->settings, allowed, path, &fixture->error);
    assert_int_equal(unlink(path), 0);
    return is_read;
}

static const Settings *accepted(Fixture *fixture, const char *line, const char *ini) {
    if (!read_all(fixture, line, ini))
        fail_msg("%s", fixture->error.message);
    return &fixture->settings;
}

static void assert_refused(Fixture *fixture, const char *line, const char *ini, const char *message) {
    if (read_all(fixture, line, ini) || !strstr(fixture->error.message, message))
        fail_msg("got \"%s\", not \"%s\"", fixture->error.message, message);
}

static void assert_list(StringList list, const char *joined) {
    Buffer text = {0};
    LIST_EACH(item, &list)
        buffer_printf(&text, "%s|", *item);
    assert_string_equal(buffer_text(&text), joined);
    buffer_free(&text);
}

static void flags_take_every_form(void **state) {
    const Settings *settings =
        accepted(*state,
                 "a --time=1h30m --seed 0xffffffffffffffff -j=4 -q --target cl,ptx --target=cuda --options "
                 "--fmad=false -I x -Iy "
                 "-DN=4 --replay --mutate --no-mutate --shard 4/4 --lang CUDA - -- --json",
                 NULL);
    assert_true(settings->time == 5400 && settings->seed == UINT64_MAX && settings->jobs == 4);
    assert_true(settings->replay && !settings->mutate && !settings->json && settings->quiet);
    assert_true(settings->shard.index == 0 && settings->shard.count == 4);
    assert_string_equal(settings->languages.items[0], "cuda");
    assert_list(settings->operands, "a|-|--json|");
    assert_list(settings->targets, "cl|ptx|cuda|");
    assert_list(settings->options, "--fmad=false|");
    assert_list(settings->includes, "x|y|");
    assert_list(settings->defines, "N=4|");
    assert_true(settings_given(settings, FLAG(SEED)) && !settings_given(settings, FLAG(COMPILE_TIMEOUT)));
    assert_true(settings->compile_timeout == 20);
}

static void bad_flags_name_the_cause(void **state) {
    static const char *const cases[][2] = {
        {"--tiem 1", "did you mean --time?"},
        {"-json", "did you mean --json?"},
        {"--kern 1", "did you mean --kernels?"},
        {"--no-mut", "unknown flag --no-mut"},
        {"--no-db", "unknown flag --no-db"},
        {"-quiet", "did you mean --quiet?"},
        {"-x", "unknown flag -x"},
        {"-j", "--jobs needs a value"},
        {"--note --json", "--note needs a value"},
        {"--token x", "does not take --token"},
        {"--db", "--db needs a value"},
        {"--db --json", "--db needs a value"},
        {"--db=", "the value is empty"},
        {"--time 10x", "--time: '10x' is not a length of time"},
        {"--time 1h30", "not a length of time"},
        {"--time -1", "not a length of time"},
        {"--time nan", "not a length of time"},
        {"--compile-timeout 0", "is not between"},
        {"--seed 18446744073709551616", "is not between"},
        {"--seed -1", "is not between"},
        {"--seed 1.5", "not a whole number"},
        {"--port 65536", "is not between 0 and 65535"},
        {"--shard 5/4", "I is not between"},
        {"--shard 0/0", "the number of shards"},
        {"--shard 1", "not of the form I/N"},
        {"--lang c", "not one of cl|cuda|"},
        {"--json=maybe", "neither yes nor no"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, cases[i][0], NULL, cases[i][1]);
}

static void flags_come_before_the_file(void **state) {
    const Settings *settings =
        accepted(*state, "--target ptx --no-replay --jobs 1",
                 "[fuzz]\ntarget = cl\nreplay = yes\njobs = 8\nfocus = pun\nfocus = widen, shift\n");
    assert_list(settings->targets, "ptx|");
    assert_list(settings->focus, "pun|widen|shift|");
    assert_true(!settings->replay && settings->jobs == 1);
}

static void files_read_as_people_save_them(void **state) {
    Fixture *fixture = *state;
    const char *long_path = arena_format(&fixture->arena, "/%05000d", 7);
    const Settings *settings = accepted(
        fixture, "",
        arena_format(&fixture->arena,
                     "\xef\xbb\xbf; %s\r\n[ Fuzz ] # main\r\n  Time = 2 minutes ; "
                     "short\r\n\tCompile_Timeout: 5s # long\r\n"
                     "db = \"my ; db\" # quoted\r\n--replay = True\r\njunit = %s\r\noptions = -DA=x#y",
                     long_path, long_path));
    assert_true(settings->time == 120 && settings->compile_timeout == 5 && settings->replay);
    assert_string_equal(settings->db, "my ; db");
    assert_string_equal(settings->junit, long_path);
    assert_list(settings->options, "-DA=x#y|");
}

static void bad_files_name_the_line(void **state) {
    static const char *const cases[][2] = {
        {"[fuzz]\n\nkernals = 1\n", ":3: unknown key 'kernals'; did you mean 'kernels'?"},
        {"[fuzz]\njobs = many\n", ":2: jobs: 'many' is not a whole number"},
        {"[fuzz]\ntime = 1m\ntime = 2m\n", ":3: time is already set on line 2"},
        {"#\n[fuz]\ntime = 1m\n", ":2: unknown section [fuz]"},
        {"time = 1m\n", ":1: 'time' is outside any section"},
        {"[fuzz]\nreplay\nx = 1\n", ":2: expected 'key = value'"},
        {"[fuzz]\ndb = \"x\n", ":2: db: the quote is not closed"},
        {"[fuzz]\nconfig = other.ini\n", ":2: unknown key 'config'"},
        {"", "has no [fuzz] section"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, "--jobs 1", cases[i][0], cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_take_every_form),      cmocka_unit_test(bad_flags_name_the_cause),
        cmocka_unit_test(flags_come_before_the_file), cmocka_unit_test(files_read_as_people_save_them),
        cmocka_unit_test(bad_files_name_the_line),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
