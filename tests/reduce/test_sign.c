// The parts of signing that need no compiler: messages, chains of PTX, rewrites and the text of cures.
#include "exec/ptx/ptx.h"
#include "gen/check.h"
#include "gen/generate/generate.h"
#include "gen/text/text.h"
#include "tests/unit.h"
#include "triage/ptx/experiments.h"
#include "triage/sign/message.h"
#include "util/files.h"
#include "util/text.h"

#include <glob.h>

// A log's first line is the message that it should give.
static void logs_give_their_messages(NO_STATE) {
    glob_t logs;
    assert_int_equal(glob(SOURCE_DIR "/tests/reduce/logs/*.log", 0, NULL, &logs), 0);
    for (size_t i = 0; i < logs.gl_pathc; i++) {
        Arena arena = {0};
        Buffer file = {0};
        assert_true(file_read(logs.gl_pathv[i], 1 << 20, &file, NULL));
        size_t length = strcspn(file.data, "\n");
        assert_string_equal(message_of_log(&arena, file.data + length),
                            arena_strndup(&arena, file.data, length));
        buffer_free(&file);
        arena_free(&arena);
    }
    globfree(&logs);
}

static void a_message_is_one_short_harmless_line(NO_STATE) {
    Arena arena = {0};
    assert_string_equal(message_of_log(&arena, "error: \x1b[2Jgone\nmore"), "\\x1b[NJgone");
    assert_string_equal(message_of_log(&arena, "error: \n"), "");
    assert_string_equal(message_of_log(&arena, "Assertion `"), "Assertion `");
    Buffer log = {0};
    buffer_puts(&log, "LLVM ERROR: ");
    for (int i = 0; i < 100000; i++)
        buffer_putc(&log, 'x');
    assert_in_range(strlen(message_of_log(&arena, log.data)), 1, 400);
    buffer_free(&log);
    arena_free(&arena);
}

// ---- Chains ----

// `body` computes %r3 from the words %r1 and %r2.
static const char *ptx_with(Arena *arena, const char *body) {
    return arena_format(arena,
                        ".version 8.0\n.target sm_90\n.address_size 64\n"
                        ".visible .entry k(.param .u64 k_param_0, .param .u64 k_param_1) {\n"
                        ".reg .pred %%p<2>; .reg .b16 %%rs<4>; .reg .b32 %%r<12>; .reg .b64 %%rd<8>;\n"
                        "ld.param.u64 %%rd1, [k_param_0]; ld.param.u64 %%rd2, [k_param_1];\n"
                        "mov.u32 %%r9, %%tid.x; mul.wide.u32 %%rd3, %%r9, 4; add.s64 %%rd4, %%rd1, %%rd3;\n"
                        "ld.global.u32 %%r1, [%%rd4]; ld.global.u32 %%r2, [%%rd4+4];\n"
                        "%s\nst.global.u32 [%%rd2], %%r3; ret; }\n",
                        body);
}

static const char *chain_in(Arena *arena, const char *body) {
    Dataflow dataflow = dataflow_of(arena, ptx_with(arena, body));
    StringList chain = chain_of(arena, &dataflow.links);
    return strings_join(arena, &chain, " ");
}

static void a_reused_register_links_only_the_writes_that_reach(NO_STATE) {
    Arena arena = {0};
    assert_string_equal(chain_in(&arena, "neg.s32 %r4, %r1; bra A; A: brev.b32 %r3, %r4; popc.b32 %r4, %r3;"),
                        "neg.s32 brev.b32 popc.b32");
    assert_string_equal(chain_in(&arena, "neg.s32 %r4, %r1; not.b32 %r4, %r2; bra A; A: brev.b32 %r3, %r4;"),
                        "not.b32 brev.b32");
    assert_string_equal(chain_in(&arena, "neg.s32 %r4, %r1; @%p1 mov.b32 %r4, 1; brev.b32 %r3, %r4;"),
                        "neg.s32 brev.b32");
    assert_string_equal(chain_in(&arena, "neg.s32 %r4, 1; brev.b32 %r3, %r4;"), "neg.s32 brev.b32");
    arena_free(&arena);
}

static void a_parameter_in_a_register_is_data(NO_STATE) {
    Arena arena = {0};
    Dataflow dataflow = dataflow_of(
        &arena, ".version 8.0\n.target sm_90\n.address_size 64\n"
                ".func (.reg .b32 r) f(.reg .b32 a) { .reg .b32 x; neg.s32 x, a; brev.b32 r, x; ret; }\n");
    StringList chain = chain_of(&arena, &dataflow.links);
    assert_string_equal(strings_join(&arena, &chain, " "), "neg.s32 brev.b32");
    arena_free(&arena);
}

static void faces_of_one_bug_give_one_chain(NO_STATE) {
    static const char *const faces[] = {
        "cvt.u16.u32 %rs1, %r1; neg.s16 %rs2, %rs1; cvt.s32.s16 %r3, %rs2;",
        "cvt.u16.u32 %rs1, %r1; neg.s16 %rs2, %rs1; mul.wide.s16 %r3, %rs2, 5;",
        "cvt.u16.u32 %rs1, %r1; mov.u16 %rs3, 0; sub.s16 %rs2, %rs3, %rs1; cvt.s32.s16 %r3, %rs2;",
        "cvt.u16.u32 %rs1, %r1; sub.u16 %rs2, 0, %rs1; mov.b16 %rs3, %rs2; cvt.s32.s16 %r3, %rs3;",
        "cvt.u16.u32 %rs1, %r1; neg.s16 %rs2, %rs1; cvt.s64.s16 %rd5, %rs2; st.global.u64 [%rd2], %rd5;",
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(faces); i++)
        assert_string_equal(chain_in(&arena, faces[i]), "trunc.16 neg.s16 sext.s16");
    assert_string_equal(chain_in(&arena, "neg.s32 %r4, %r1; max.s32 %r3, %r4, %r2;"), "neg.s32 minmax.s32");
    assert_string_equal(chain_in(&arena, "not.b32 %r4, %r1; vmin.u32.u32.u32 %r3.h1, %r4, %r2, %r1;"),
                        "not.b32 vmin.u32.u32.u32:h1");
    assert_string_equal(chain_in(&arena, "add.s32 %r3, %r1, %r2;"), "");
    assert_int_equal(dataflow_of(&arena, "not PTX").links.count, 0);
    arena_free(&arena);
}

static const char *cut_in(Arena *arena, const char *producer, const char *reader) {
    const char *hiding =
        "mov.u32 %r6, %ctaid.z; shr.u32 %r7, %r6, 15; neg.s32 %r8, %r7; xor.b32 %r5, %r4, %r8;";
    return ptx_cut_in(arena, ptx_with(arena, arena_format(arena, "%s %s %s", producer, hiding, reader)));
}

static void a_hidden_value_shows_the_instructions_that_it_parts(NO_STATE) {
    Arena arena = {0};
    assert_string_equal(cut_in(&arena, "sub.s32 %r4, %r1, %r2;", "min.u32 %r3, %r5, %r2;"),
                        "sub.i32>minmax.i32");
    assert_string_equal(cut_in(&arena, "not.b32 %r4, %r1;", "cvt.rzi.u32.f32 %r3, %r5;"), "not.i32>cvt.f32");
    assert_string_equal(
        cut_in(&arena, "not.b32 %r4, %r1;", "mul.hi.s32 %r10, %r5, 7; sub.s32 %r3, %r5, %r10;"),
        "not.i32>mul.hi.i32 not.i32>sub.i32");
    assert_string_equal(
        ptx_cut_in(&arena, ptx_with(&arena, "not.b32 %r4, %r1; xor.b32 %r5, %r4, %r2; brev.b32 %r3, %r5;")),
        "");
    arena_free(&arena);
}

static void a_mute_crash_has_a_site(NO_STATE) {
    Arena arena = {0};
    const char *log = "chatter\n" CRASH_SITE_SIGN " libnvrtc.so.13+0x1a libnvrtc.so.13+0x2b\nmore";
    assert_string_equal(message_of_log(&arena, log), "");
    assert_string_equal(crash_site_of_log(&arena, log), "crashed at libnvrtc.so.13+0x1a libnvrtc.so.13+0x2b");
    assert_string_equal(crash_site_of_log(&arena, "it crashed at noon"), "");
    arena_free(&arena);
}

static void a_chain_is_found_only_whole(NO_STATE) {
    Arena arena = {0};
    Dataflow dataflow = dataflow_of(
        &arena, ptx_with(&arena, "neg.s32 %r4, %r1; min.s32 %r5, %r4, %r2; min.s32 %r6, %r5, %r1;"
                                 "neg.s32 %r7, %r2; min.s32 %r8, %r7, %r1; xor.b32 %r3, %r8, %r6;"));
    const char *classes[] = {"neg.s32", "minmax.s32", "minmax.s32"};
    LinkList of_two = {0}, of_three = {0};
    dataflow_find(&dataflow, &(StringList){classes, 2, 2}, &of_two);
    dataflow_find(&dataflow, &(StringList){classes, 3, 3}, &of_three);
    assert_int_equal(of_two.count, 2);
    assert_int_equal(of_three.count, 1);
    LinkList of_family = {0};
    dataflow_find(&dataflow, &(StringList){(const char *[]){"neg.i32>minmax.i32"}, 1, 1}, &of_family);
    assert_int_equal(of_family.count, 2);
    arena_free(&arena);
}

static uint32_t result_of(Arena *arena, const char *ptx) {
    static const uint32_t one[3] = {1, 1, 1}, in[] = {0x8000, 0xfffffff3};
    Launch launch = launch_standard(arena, one, one, in, COUNT_OF(in), 1, false);
    PtxResult run = ptx_run_text(arena, ptx, strlen(ptx), &launch, (PtxOptions){0});
    assert_string_equal(run.status == PTX_FINISHED ? "" : run.message, "");
    uint32_t word;
    memcpy(&word, run.output, sizeof word);
    return word;
}

static void hiding_breaks_links_and_keeps_the_result(NO_STATE) {
    Arena arena = {0};
    const char *ptx =
        ptx_with(&arena, "cvt.u16.u32 %rs1, %r1; neg.s16 %rs2, %rs1; cvt.s32.s16 %r10, %rs2;"
                         "not.b32 %r1, %r2; add.s32 %r10, %r10, %r1; mul.wide.s32 %rd5, %r10, %r10;"
                         "shr.u64 %rd6, %rd5, 7; cvt.u32.u64 %r3, %rd6; setp.lt.s32 %p1, %r10, 0;"
                         "@%p1 sub.s32 %r3, %r3, %r1;");
    Dataflow dataflow = dataflow_of(&arena, ptx);
    uint32_t right = result_of(&arena, ptx);
    assert_int_equal(right, (uint32_t)((32756LL * 32756 >> 7) - 12));
    LIST_EACH(link, &dataflow.links)
        assert_int_equal(result_of(&arena, dataflow_hide(&dataflow, &(LinkList){link, 1, 1})), right);
    const char *hidden = dataflow_hide(&dataflow, &dataflow.links);
    assert_int_equal(result_of(&arena, hidden), right);
    Dataflow after = dataflow_of(&arena, hidden);
    LinkList found = {0};
    dataflow_find(&after, &(StringList){(const char *[]){"neg.s16", "sext.s16"}, 2, 2}, &found);
    assert_int_equal(found.count, 0);
    arena_free(&arena);
}

// ---- Rewrites ----

static SiteMap site_map_with(Arena *arena, const char *body) {
    const char *text =
        arena_format(arena, "lanesmith-ir 1\nblock 2\nin[2][2] {\n5 0\n8000 0\n}\nout[2][1]\n%s\n", body);
    Error error = {""};
    const Kernel *kernel = ir_parse(arena, "test", text, strlen(text), &error);
    assert_string_equal(error.message, "");
    return site_map_of(arena, kernel, LANG_OPENCL);
}

static size_t count_sites(SiteMap *map, Rewrite rewrite, const char *shape) {
    SiteList sites = {0};
    site_map_find(map, (Rule){rewrite, shape}, &sites);
    return sites.count;
}

static void a_link_is_seen_through_variables_and_sign_casts(NO_STATE) {
    Arena arena = {0};
    SiteMap map = site_map_with(&arena, "kernel {\nvar a: u16 = neg(convert<u16>(in[$global][0]))\n"
                                        "var b: i16 = convert<i16>(a)\n"
                                        "out[$global][0] = xor(convert<u32>(b), convert<u32>(a))\n}");
    assert_int_equal(count_sites(&map, REWRITE_OPAQUE, "neg.16>sext.16"), 1);
    assert_int_equal(count_sites(&map, REWRITE_OPAQUE, "neg.16>zext.16"), 1);
    assert_int_equal(count_sites(&map, REWRITE_OPAQUE, "neg.16>xor.32"), 0);
    assert_int_equal(facts_that_matter(&map.survey), 0);
    arena_free(&arena);
}

static void among_threads_the_key_is_the_control_flow(NO_STATE) {
    Arena arena = {0};
    SiteMap map = site_map_with(&arena, "shared s: u32[2]\nkernel {\ns[$local] = 7\nbarrier\n"
                                        "if (in[$global][1]) {\nreturn\n}\nbarrier\n"
                                        "out[$global][0] = s[xor($local, 1)]\n}");
    assert_int_equal(facts_that_matter(&map.survey), 1u << FACT_RETURN_WITH_BARRIER);
    SiteList sites = {0};
    site_map_find(&map, (Rule){REWRITE_PRUNE, "return"}, &sites);
    SiteMap cured = site_map_of(&arena, sites_rewrite(&map, &sites), LANG_OPENCL);
    assert_int_equal(facts_that_matter(&cured.survey), 1u << FACT_BRANCH_WITH_BARRIER);
    arena_free(&arena);
}

static void only_loads_that_others_may_change_are_pinned(NO_STATE) {
    Arena arena = {0};
    SiteMap map = site_map_with(
        &arena, "shared s: u32[2]\nkernel {\nvar a: u32 = in[$global][0]\ns[$local] = a\nbarrier\n"
                "var b: u32 = s[xor($local, 1)]\nbarrier\nout[$global][0] = add(a, b)\n}");
    assert_int_equal(count_sites(&map, REWRITE_VOLATILE, SHAPE_LOADED), 1);
    arena_free(&arena);
}

static void shared_records_can_be_made_volatile_in_opencl(NO_STATE) {
    Arena arena = {0};
    SiteMap map =
        site_map_with(&arena, "union U {a: u32, b: u8[4]}\nshared s: U[2]\nkernel {\n"
                              "s[$local].a = in[$global][0]\nbarrier\nvar r: U = s[xor($local, 1)]\n"
                              "out[$global][0] = r.a\n}");
    SiteList sites = {0};
    site_map_find(&map, (Rule){REWRITE_VOLATILE, "shared"}, &sites);
    assert_non_null(sites_rewrite(&map, &sites));
    map.language = LANG_CUDA;
    assert_null(sites_rewrite(&map, &sites));
    arena_free(&arena);
}

static const char *text_of(Arena *arena, const Kernel *kernel) {
    Buffer text = {0};
    ir_write(&text, kernel);
    return buffer_take(&text, arena);
}

static void every_rewrite_gives_a_sound_kernel(NO_STATE) {
    enum { SEEDS = 16, MOST_BYPASSES = 8 };
    size_t rewritten[REWRITE_COUNT] = {0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Arena arena = {0};
        Language language = seed % 4 == 3 ? LANG_PTX : seed % 2 ? LANG_CUDA : LANG_OPENCL;
        Recipe recipe = recipe_default(seed, 1u << language);
        recipe.size = 50;
        Evaluation before;
        SiteMap map = site_map_of(&arena, generate(&arena, &recipe, &before), language);
        for (Rewrite rewrite = 0; rewrite < REWRITE_COUNT; rewrite++) {
            SiteList sites = *site_map_sites(&map, rewrite);
            // Many bypasses together mostly make loops endless, and that is slow to find out.
            if (rewrite == REWRITE_BYPASS && sites.count > MOST_BYPASSES)
                sites.count = MOST_BYPASSES;
            const Kernel *kernel = sites_rewrite(&map, &sites);
            if (!kernel)
                continue;
            rewritten[rewrite]++;
            assert_string_not_equal(text_of(&arena, kernel), text_of(&arena, map.survey.kernel));
            SiteMap after = site_map_of(&arena, kernel, language);
            if (rewrite == REWRITE_PRUNE || rewrite == REWRITE_VOLATILE)
                assert_true(site_map_sites(&after, rewrite)->count < sites.count);
        }
        arena_free(&arena);
    }
    for (Rewrite rewrite = 0; rewrite < REWRITE_COUNT; rewrite++)
        assert_string_equal(rewritten[rewrite] ? "" : rewrite_name(rewrite), "");
}

static void a_bypass_keeps_the_values(NO_STATE) {
    Arena arena = {0};
    SiteMap map =
        site_map_with(&arena, "kernel {\nout[$global][0] = add(mul_hi(in[$global][0], 0xfff00000), 3)\n}");
    const Kernel *kernel = sites_rewrite(&map, site_map_sites(&map, REWRITE_BYPASS));
    SiteMap cured = site_map_of(&arena, kernel, LANG_OPENCL);
    assert_int_equal(count_sites(&cured, REWRITE_BYPASS, "mul_hi.32"), 0);
    assert_memory_equal(evaluate(&arena, kernel, NULL).out, ((uint32_t[]){7, 0x7ffb}), 8);
    arena_free(&arena);
}

// ---- Cures ----

static void a_cure_survives_its_text_and_grows(NO_STATE) {
    static const char text[] =
        "stage ptxas\nptx neg.s16 sext.s16\nopaque neg.16>sext.16 shared loop mul.16\nmark a>b c>d\n";
    Arena arena = {0};
    Cure cure = cure_parse(&arena, text);
    assert_string_equal(cure_text(&arena, &cure), text);
    const char *merged = cure_merge(
        &arena, text, "stage nvvm\nptx neg.s16 sext.s16\nprune return\nof a later version\n \nptx\n");
    cure = cure_parse(&arena, merged);
    assert_string_equal(cure.stage, "ptxas");
    assert_int_equal(cure.chains.count, 1);
    assert_int_equal(cure.rules.count, 2);
    assert_int_equal(cure_parse(&arena, NULL).rules.count, 0);
    arena_free(&arena);
}

static void the_second_chain_that_starts_alike_widens_its_cure(NO_STATE) {
    Arena arena = {0};
    ChainStarts seen = {0};
    assert_null(cure_widen(&arena, &seen, "ptx neg.s32 cvt.sat.u8.s32\nptx not.b32 brev.b32\n", NULL));
    assert_null(cure_widen(&arena, &seen, "ptx neg.s32 cvt.sat.u8.s32\nptx neg.s32 brev.b32\n", NULL));
    assert_string_equal(cure_widen(&arena, &seen, "ptx neg.s32 cvt.sat.s16.u32 setp\n", "ptx a>b\n"),
                        "ptx a>b\nptx neg.i32>cvt.sat.i32\n");
    assert_null(cure_widen(&arena, &seen, "ptx neg.s32 cvt.sat.s8.s32\n", NULL));
    arena_free(&arena);
}

static void a_kernel_in_ptx_is_cured_by_its_chains(NO_STATE) {
    Arena arena = {0};
    const Kernel *kernel =
        site_map_with(&arena, "kernel {\nout[$global][0] = brev(not(in[$global][0]))\n}").survey.kernel;
    Target target = {
        .language = LANG_PTX, .capabilities = CAPABILITIES_ALL, .stages = &(Stage){.is_ours = true}};
    Evaluation answer = evaluate(&arena, kernel, NULL);
    Cure cures[] = {cure_parse(&arena, "ptx neg.s32 brev.b32\nbypass brev.32\n"),
                    cure_parse(&arena, "ptx not.b32 brev.b32\n")};
    for (size_t count = 0; count <= COUNT_OF(cures); count++) {
        bool is_cured;
        Case test = cured_case(&arena, &(Job){.target = &target}, kernel, &answer,
                               (Cures){cures, count, count}, &is_cured);
        Dataflow dataflow = dataflow_of(&arena, test.source);
        LinkList left = {0};
        dataflow_find(&dataflow, cures[1].chains.items, &left);
        assert_int_equal(is_cured, count == COUNT_OF(cures));
        assert_int_equal(left.count, !is_cured);
        PtxResult run = ptx_run_text(&arena, test.source, strlen(test.source), &test.launch, (PtxOptions){0});
        assert_int_equal(run.status, PTX_FINISHED);
        assert_memory_equal(run.output, ((uint32_t[]){0x5fffffff, 0xfffeffff}), 8);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logs_give_their_messages),
        cmocka_unit_test(a_message_is_one_short_harmless_line),
        cmocka_unit_test(a_parameter_in_a_register_is_data),
        cmocka_unit_test(faces_of_one_bug_give_one_chain),
        cmocka_unit_test(a_reused_register_links_only_the_writes_that_reach),
        cmocka_unit_test(a_hidden_value_shows_the_instructions_that_it_parts),
        cmocka_unit_test(a_mute_crash_has_a_site),
        cmocka_unit_test(a_chain_is_found_only_whole),
        cmocka_unit_test(hiding_breaks_links_and_keeps_the_result),
        cmocka_unit_test(a_link_is_seen_through_variables_and_sign_casts),
        cmocka_unit_test(among_threads_the_key_is_the_control_flow),
        cmocka_unit_test(only_loads_that_others_may_change_are_pinned),
        cmocka_unit_test(shared_records_can_be_made_volatile_in_opencl),
        cmocka_unit_test(every_rewrite_gives_a_sound_kernel),
        cmocka_unit_test(a_bypass_keeps_the_values),
        cmocka_unit_test(a_cure_survives_its_text_and_grows),
        cmocka_unit_test(the_second_chain_that_starts_alike_widens_its_cure),
        cmocka_unit_test(a_kernel_in_ptx_is_cured_by_its_chains),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
