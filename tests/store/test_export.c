// Export folders: what they say, and that they read back. tests/cli/test_reproducer.sh runs the reproducers.
#include "tests/store/fixture.h"
#include "triage/export/export.h"
#include "triage/export/reproducer.h"
#include "triage/store/bucket_json.h"

#include <unistd.h>

static const char *render(Fixture *f, const Bucket *bucket, ExportFile file) {
    return export_text(&f->arena, bucket, file);
}

static void assert_has(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("no '%s' in:\n%s", part, text);
}

static Bucket *export_sample(Fixture *f) {
    BucketId id = fixture_add(f, f->store, "neg", 3);
    MUST(store_mark(f->store, id.text,
                    &(Mark){true, STATE_REPORTED, .link = "https://example.com/1", .note = "private"},
                    &f->error));
    Bucket *bucket = fixture_get(f, f->store, id);
    assert_true(export_bucket(&(Export){0}, bucket, fixture_path(f, "out")));
    return bucket;
}

static const char *file_of(Fixture *f, const Bucket *bucket, const char *name) {
    return arena_format(&f->arena, "%s/out/%s/%s", f->folder, bucket->row.id.text, name);
}

static void a_folder_reads_back_whole(void **state) {
    Fixture *f = *state;
    Bucket *bucket = export_sample(f);
    assert_true(export_index(&(Export){0}, fixture_path(f, "out")));
    BucketList known = {0};
    MUST(export_read(&f->arena, fixture_path(f, "out"), &known, &f->error));
    MUST(export_read(&f->arena, file_of(f, bucket, ""), &known, &f->error));
    assert_int_equal(known.count, 2);
    for (ExportFile file = 0; file <= EXPORT_PTX; file++)
        assert_string_equal(render(f, known.items, file), render(f, bucket, file));
}

static void the_report_has_the_facts_but_not_the_notes(void **state) {
    Fixture *f = *state;
    const char *report = render(f, export_sample(f), EXPORT_REPORT);
    static const char *const FACTS[] = {
        "NVRTC 13.0.88",
        "NVIDIA H200",
        "580.82",
        "`-arch=sm_90`",
        "__global__ void k",
        "| `out[1]` thread 1: x | `0xffff8000` | `0x00008000` | `0xffff0000` |",
        "nvcc -o repro repro.cu",
        "| NVRTC 13.0.88 | NVIDIA H200 | passes | `-arch=sm_90` |",
        "No signed operation overflows",
        ".version 9.0"};
    for (size_t i = 0; i < COUNT_OF(FACTS); i++)
        assert_has(report, FACTS[i]);
    assert_null(strstr(report, "out[0]"));
    assert_null(strstr(report, "private"));
}

static void reproducers_launch_with_the_dynamic_shared_memory(void **state) {
    Fixture *f = *state;
    Bucket *bucket = export_sample(f);
    bucket->example.kernel = "// block: 2\n// shared: 48\n// out: 2\n"
                             "extern \"C\" __global__ void k(const unsigned *in, unsigned *out) {}\n";
    assert_has(render(f, bucket, EXPORT_REPRODUCER), "DYNAMIC_SHARED = 48 ");
    assert_has(reproducer_program(&f->arena, bucket), ", 48>>>(in, out");
}

static void add_result(Fixture *f, Bucket *bucket, const char *level, const char *options, Verdict verdict) {
    SetupResult result = {.setup = bucket->example.setup, .verdict = verdict, .tested = true};
    result.setup.level = level;
    result.setup.options = options;
    LIST_PUSH(&f->arena, &bucket->results, result);
}

static void default_options_lead_only_where_they_fail(void **state) {
    Fixture *f = *state;
    Bucket *bucket = export_sample(f);
    bucket->example.setup.level = "rdc";
    bucket->example.setup.options = "-arch=sm_90 -rdc=true";
    bucket->results = (SetupResultList){0};
    add_result(f, bucket, "default", "-arch=sm_90", VERDICT_WRONG_CODE);
    assert_has(render(f, bucket, EXPORT_REPORT), "| Options | `-arch=sm_90` |");
    assert_has(render(f, bucket, EXPORT_REPRODUCER), "OPTIONS[] = \"-arch=sm_90\";");
    assert_string_equal(render(f, bucket, EXPORT_KERNEL), bucket->example.kernel);

    bucket->results.items[0].tested = false;
    assert_has(render(f, bucket, EXPORT_REPORT), "| Options | `-arch=sm_90 -rdc=true` |");
    assert_has(render(f, bucket, EXPORT_KERNEL), "\n// options: -rdc=true\n");
    BucketList known = {0};
    assert_true(export_bucket(&(Export){0}, bucket, fixture_path(f, "again")));
    MUST(export_read(&f->arena, fixture_path(f, "again"), &known, &f->error));
    assert_string_equal(known.items->example.kernel, bucket->example.kernel);
}

static void the_report_says_where_it_goes_wrong(void **state) {
    Fixture *f = *state;
    Bucket *bucket = export_sample(f);
    add_result(f, bucket, "ptxas-O1", "-Xptxas=-O1", VERDICT_WRONG_CODE);
    bucket->row.pass = "Early CSE";
    bucket->pass_change = "- ld.u32\n";
    bucket->behaviour = "level ptxas-O1\nlink neg.16>sext.16\nswitch METHOD=cbs\n";
    bucket->example.actual.items[1] = 0x3fc00000;
    LIST_PUSH(&f->arena, &bucket->example.float_words, 1);
    const char *report = render(f, bucket, EXPORT_REPORT);
    assert_has(report, "passes until `Early CSE` has run");
    assert_has(report, "```diff\n- ld.u32\n```");
    assert_has(report, "level that fails is `-Xptxas=-O1`");
    assert_has(report, "passes with `METHOD=cbs` in the environment");
    assert_has(report, "`0x3fc00000` = 1.5 |");
    assert_null(strstr(report, "sext.16"));
}

static void commands_name_the_compiler_but_not_under_git(void **state) {
    Fixture *f = *state;
    Bucket *bucket = export_sample(f);
    MUST(folder_create(fixture_path(f, "nvrtc-13.0"), &f->error));
    MUST(file_write(fixture_path(f, "nvrtc-13.0/lanesmith.env"), "", 0, &f->error));
    bucket->example.library = fixture_path(f, "nvrtc-13.0/lib/libnvrtc.so");
    assert_has(render(f, bucket, EXPORT_REPORT), "\nlanesmith-compilers with nvrtc-13.0 env REPRO_NVRTC=");
    bucket->example.library = "/my cuda/libnvrtc.so";
    const char *report = render(f, bucket, EXPORT_REPORT);
    assert_has(report, "REPRO_NVRTC='/my cuda/libnvrtc.so' ./repro\n");
    assert_has(report, "lanesmith run kernel.cu --nvrtc '/my cuda/libnvrtc.so' --target cuda:13.0:sm_90");

    bucket->example.log = "[0]: /home/me/lib/libigc.so.1(+0x5c) // a / b\n";
    Bucket other = *bucket;
    LIST_PUSH(&f->arena, &bucket->others, other);
    MUST(file_write(fixture_path(f, "out/.gitignore"), "repro.*\n", 8, &f->error));
    MUST(folder_remove(file_of(f, bucket, ""), &f->error));
    assert_true(export_bucket(&(Export){0}, bucket, fixture_path(f, "out")));
    for (ExportFile file = 0; file <= EXPORT_PTX; file++) {
        const char *text =
            file_read_text(&f->arena, file_of(f, bucket, export_file_name(bucket, file)), 1 << 20, NULL);
        assert_null(strstr(text, "my cuda"));
        assert_null(strstr(text, "/home/me"));
        if (file == EXPORT_REPORT)
            assert_has(text, "\n[0]: libigc.so.1(+0x5c) // a / b\n");
    }
}

static void a_refused_module_needs_both_command_lines(void **state) {
    Fixture *f = *state;
    Bucket *bucket = export_sample(f);
    bucket->row.kind = VERDICT_COMPILE_ERROR;
    bucket->example.setup.target = "cmd:clang-spirv-23:pocl-7.1:cpu";
    bucket->example.compile_line = "clang -o ./output.spirv";
    bucket->example.run_line = "./run-spirv POCL";
    const char *report = render(f, bucket, EXPORT_REPORT);
    assert_has(report, "compiled in two steps");
    assert_has(report, "./output.spirv\n./run-spirv POCL\n");
}

static void results_name_a_commands_architecture(void **state) {
    Fixture *f = *state;
    Bucket *bucket = export_sample(f);
    add_result(f, bucket, "O1", "-O1", VERDICT_PASS);
    bucket->results.items[bucket->results.count - 1].setup.target = "cmd:ocloc-22.43:dg2";
    assert_has(render(f, bucket, EXPORT_REPORT), "\n| ocloc-22.43, for dg2 | ");
}

static void hostile_text_stays_text(void **state) {
    Fixture *f = *state;
    Bucket *bucket = export_sample(f);
    bucket->row.title = "<script>\n# [a](b) \x1b[2J";
    bucket->example.setup.device = "a|b";
    bucket->example.log = "````\n<img>";
    const char *report = render(f, bucket, EXPORT_REPORT);
    assert_has(report, "# &lt;script> \\# \\[a\\](b) \\\\x1b\\[2J\n");
    assert_has(report, "| a\\|b |");
    assert_has(report, "`````text\n````\n<img>\n`````\n");
}

static bool reads_with(Fixture *f, const Bucket *bucket, const char *finding) {
    BucketList known = {0};
    MUST(file_write(file_of(f, bucket, "finding.json"), finding, strlen(finding), &f->error));
    return export_read(&f->arena, fixture_path(f, "out"), &known, &f->error);
}

// The bucket's finding.json, with one text field set.
static const char *with(Fixture *f, const Bucket *bucket, const char *name, const char *value) {
    json_t *json = bucket_to_json(bucket);
    assert_int_equal(json_object_set_new(json, name, json_string(value)), 0);
    return finding_text(&f->arena, json);
}

static void a_bad_folder_gets_a_reason(void **state) {
    Fixture *f = *state;
    const Bucket *bucket = export_sample(f);
    MUST(reads_with(f, bucket, arena_format(&f->arena, "\xef\xbb\xbf%s\r\n", with(f, bucket, "later", "x"))));
    MUST_FAIL(reads_with(f, bucket, "{\n\"id\": "), "finding.json:2: not JSON");
    MUST_FAIL(reads_with(f, bucket, with(f, bucket, "id", "")), "\"id\" is missing");
    MUST_FAIL(reads_with(f, bucket, "{\"format\": 2}"), "newer Lanesmith");
    MUST_FAIL(reads_with(f, bucket, with(f, bucket, "language", "basic")), "\"language\" must be");
    MUST_FAIL(reads_with(f, bucket, with(f, bucket, "input", "1 x")), "hex words");
    MUST_FAIL(reads_with(f, bucket, with(f, bucket, "language", "cl")), "kernel.cl");
    BucketList known = {0};
    assert_int_equal(unlink(file_of(f, bucket, "finding.json")), 0);
    MUST_FAIL(export_read(&f->arena, fixture_path(f, "out"), &known, &f->error), "finding.json");
    MUST_FAIL(export_read(&f->arena, fixture_path(f, "db"), &known, &f->error), "is a database");
    MUST_FAIL(export_read(&f->arena, fixture_path(f, "absent"), &known, &f->error), "absent");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_folder_reads_back_whole),
        FIXTURE_TEST(the_report_has_the_facts_but_not_the_notes),
        FIXTURE_TEST(reproducers_launch_with_the_dynamic_shared_memory),
        FIXTURE_TEST(default_options_lead_only_where_they_fail),
        FIXTURE_TEST(the_report_says_where_it_goes_wrong),
        FIXTURE_TEST(commands_name_the_compiler_but_not_under_git),
        FIXTURE_TEST(results_name_a_commands_architecture),
        FIXTURE_TEST(a_refused_module_needs_both_command_lines),
        FIXTURE_TEST(hostile_text_stays_text),
        FIXTURE_TEST(a_bad_folder_gets_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
