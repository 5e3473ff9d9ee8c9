// Each rule that can be applied to the reduced kernel is an experiment. They go in tiers, and the first tier
// in which some rule cures the kernel says what is at fault. For a stage that takes code, the same is done to
// that, link by link.
#include "triage/sign/sign.h"

#include "triage/ptx/experiments.h"
#include "triage/sign/behaviour.h"
#include "triage/sign/message.h"
#include "triage/sign/naming.h"
#include "util/text.h"

enum {
    MAX_EXPERIMENTS = 12, // in a tier
    MAX_HANG_EXPERIMENTS = 4,
    MAX_CURES_CHECKED = 3,
    SITE_RUNS = 5,
};

typedef LIST_OF(Rule) RuleList;

const char *failure_message(Arena *arena, const Trial *failure) {
    bool speaks = failure->verdict == VERDICT_COMPILER_CRASH || failure->verdict == VERDICT_COMPILE_ERROR;
    return speaks ? message_of_log(arena, failure->log) : "";
}

const char *failure_site(Arena *arena, const Trial *failure) {
    bool is_mute = failure->verdict == VERDICT_COMPILER_CRASH && !*failure_message(arena, failure);
    return is_mute ? crash_site_of_log(arena, failure->log) : "";
}

StringList failure_sites(Runner *runner, Arena *arena, const Trial *failure) {
    StringList sites = {0};
    for (int run = 0; run < SITE_RUNS && (!run || sites.count); run++) {
        Trial again = run ? runner_run(runner, arena, failure->of.kernel) : *failure;
        const char *site = failure_site(arena, &again);
        if (*site)
            strings_add(arena, &sites, site);
    }
    return sites;
}

// TIER_COUNT for a rule that would say nothing.
static Tier tier_of(Rule rule) {
    if (rule.rewrite == REWRITE_BYPASS)
        return TIER_BYPASS;
    if (rule.rewrite == REWRITE_RESPELL)
        return TIER_OPERANDS;
    if (rule.rewrite != REWRITE_OPAQUE)
        return TIER_STRUCTURE;
    if (text_starts_with(rule.shape, "input>"))
        return TIER_COUNT;
    return text_starts_with(rule.shape, "const>") || text_starts_with(rule.shape, "thread>") ? TIER_OPERANDS
                                                                                             : TIER_LINKS;
}

static RuleList rules_of_tier(SiteMap *map, Tier tier, size_t limit) {
    RuleList rules = {0};
    for (Rewrite rewrite = 0; rewrite < REWRITE_COUNT; rewrite++) {
        const SiteList *sites = site_map_sites(map, rewrite);
        LIST_EACH(site, sites) {
            bool is_new = tier_of(site->rule) == tier && rules.count < limit;
            LIST_EACH(rule, &rules)
                is_new &= rule->rewrite != rewrite || strcmp(rule->shape, site->rule.shape) != 0;
            if (is_new)
                LIST_PUSH(map->arena, &rules, site->rule);
        }
    }
    return rules;
}

static SiteList sites_of(SiteMap *map, Rule rule) {
    SiteList sites = {0};
    site_map_find(map, rule, &sites);
    return sites;
}

// Adds each rule of the tier that cures the kernel to the findings' successes.
static void try_tier(Runner *runner, Findings *findings, Tier tier, size_t limit) {
    Arena *arena = findings->arena;
    RuleList rules = rules_of_tier(findings->map, tier, limit), tried = {0};
    const Kernel **kernels = ARENA_ARRAY(arena, const Kernel *, rules.count);
    LIST_EACH(rule, &rules) {
        SiteList sites = sites_of(findings->map, *rule);
        if ((kernels[tried.count] = sites_rewrite(findings->map, &sites)))
            LIST_PUSH(arena, &tried, *rule);
    }
    Trial *trials = ARENA_ARRAY(arena, Trial, tried.count);
    runner_run_all(runner, arena, kernels, trials, tried.count);
    for (size_t i = 0; i < tried.count; i++) {
        if (trial_passed(&trials[i]))
            LIST_PUSH(arena, &findings->successes, (Success){tried.items[i], tier, trials[i].code});
    }
}

static bool rule_cures(Runner *runner, SiteMap *map, Rule rule) {
    SiteList sites = sites_of(map, rule);
    const Kernel *kernel = sites_rewrite(map, &sites);
    Trial trial = kernel ? runner_run(runner, map->arena, kernel) : (Trial){.verdict = VERDICT_UNSUPPORTED};
    return trial_passed(&trial);
}

// How much of a large kernel a rule disturbs: a site in a statement counts for many in a value.
static size_t breadth_of(SiteMap *large, Rule rule, bool among_threads) {
    enum { STATEMENT_WEIGHT = 16 };
    // Among threads it is the other way round, since the operations there are incidental.
    bool is_heavy = (tier_of(rule) == TIER_STRUCTURE) != among_threads;
    return sites_of(large, rule).count * (is_heavy ? STATEMENT_WEIGHT : 1);
}

// The cure should defuse the bug in a large kernel and little else: it is the narrowest rule that cures the
// original too, or else the last.
static Rule choose_cure(Runner *runner, SiteMap *large, RuleList rules, size_t checks, bool among_threads) {
    size_t *breadths = ARENA_ARRAY(large->arena, size_t, rules.count);
    for (size_t i = 0; i < rules.count; i++)
        breadths[i] = breadth_of(large, rules.items[i], among_threads);
    for (size_t attempt = 0; attempt < checks && rules.count > 1; attempt++) {
        size_t best = 0;
        for (size_t i = 1; i < rules.count; i++)
            best = breadths[i] && (!breadths[best] || breadths[i] < breadths[best]) ? i : best;
        if (!breadths[best])
            break;
        breadths[best] = 0;
        if (rule_cures(runner, large, rules.items[best]))
            return rules.items[best];
    }
    return rules.items[rules.count - 1];
}

static void add_operation(Findings *findings, Expr *expr) {
    if (!expr || !shape_of_operation(findings->arena, expr) || (findings->facts && operation_is_filler(expr)))
        return;
    LIST_EACH(known, &findings->operations) {
        if (strcmp(shape_of_operation(findings->arena, *known), shape_of_operation(findings->arena, expr)) ==
            0)
            return;
    }
    LIST_PUSH(findings->arena, &findings->operations, expr);
}

// Whether the rule's shape names the operation, at either end of a link.
static bool rule_names(Rule rule, const char *operation) {
    const char *second = strchr(rule.shape, '>');
    size_t first_length = strcspn(rule.shape, ">:");
    return (strlen(operation) == first_length && text_starts_with(rule.shape, operation)) ||
           (second && strcmp(second + 1, operation) == 0);
}

// Those that the rules name; with no rules, all but fillers.
static void find_operations(Findings *findings, const RuleList *rules, size_t number) {
    const Node *nodes = findings->map->survey.nodes.items;
    for (size_t child = number + 1; child < nodes[number].end; child = nodes[child].end)
        find_operations(findings, rules, child);
    Expr *expr = nodes[number].expr;
    const char *shape = expr ? shape_of_operation(findings->arena, expr) : NULL;
    bool is_named = shape && !rules->count && !findings->facts && !operation_is_filler(expr);
    LIST_EACH(rule, rules)
        is_named |= shape && rule_names(*rule, shape);
    if (is_named)
        add_operation(findings, expr);
}

// Where no code can be seen, a builtin that another spelling cures is itself at fault, whatever uses its
// result.
static RuleList rules_of_builtins(Findings *findings) {
    RuleList rules = {0};
    for (size_t i = 0; i < findings->successes.count && !findings->target->stages->output; i++) {
        Rule respell = findings->successes.items[i].rule;
        LIST_EACH(bypass, &findings->successes) {
            if (respell.rewrite == REWRITE_RESPELL && bypass->tier == TIER_BYPASS &&
                strcmp(respell.shape, arena_format(findings->arena, "%s:builtin", bypass->rule.shape)) == 0) {
                strings_add(findings->arena, &findings->builtins, bypass->rule.shape);
                LIST_PUSH(findings->arena, &rules, respell);
            }
        }
    }
    return rules;
}

// Those of the first tier that has any. A loop or a call may only be the setting for operations that are at
// fault, so the next such tier joins theirs; but on a CPU, any change may turn a crash into a pass by luck.
static RuleList rules_at_fault(Findings *findings) {
    RuleList rules = findings->among_threads ? (RuleList){0} : rules_of_builtins(findings);
    bool is_luck = findings->trial->verdict == VERDICT_KERNEL_CRASH && findings->target->is_cpu;
    for (Tier tier = rules.count ? TIER_COUNT : 0; tier < TIER_COUNT; tier++) {
        size_t before = rules.count;
        LIST_EACH(success, &findings->successes) {
            if (success->tier == tier)
                LIST_PUSH(findings->arena, &rules, success->rule);
        }
        if (rules.count > before && (tier != TIER_STRUCTURE || findings->among_threads || is_luck))
            break;
    }
    return rules;
}

static void experiment_on_source(Runner *runner, Findings *findings, const Kernel *original) {
    Verdict kind = findings->trial->verdict;
    bool is_slow = verdict_is_hang(kind), among_threads = findings->among_threads;
    for (Tier tier = 0; tier < TIER_COUNT && !(among_threads && findings->successes.count); tier++)
        try_tier(runner, findings, tier, is_slow ? MAX_HANG_EXPERIMENTS : MAX_EXPERIMENTS);
    RuleList cures = rules_at_fault(findings);
    const Survey *survey = &findings->map->survey;
    for (size_t i = 0; i < survey->nodes.count && !among_threads; i = survey->nodes.items[i].end)
        find_operations(findings, &cures, i);
    LIST_EACH(rule, &cures)
        site_map_find(findings->map, *rule, &findings->sites);
    if (!cures.count)
        return;
    SiteMap large = site_map_of(findings->arena, original, findings->target->language);
    CureRule cure_rule = {choose_cure(runner, &large, cures, is_slow ? 1 : MAX_CURES_CHECKED, among_threads),
                          findings->builtins.count ? 0 : findings->facts,
                          {0}};
    LIST_EACH(operation, &findings->operations) {
        if (tier_of(cure_rule.rule) == TIER_STRUCTURE && !operation_is_filler(*operation))
            strings_add(findings->arena, &cure_rule.operations,
                        shape_of_operation(findings->arena, *operation));
    }
    LIST_PUSH(findings->arena, &findings->cure.rules, cure_rule);
}

// Where a stage died or hung, the code that it was given takes another compile.
static const char *code_of(Runner *runner, const Findings *findings) {
    Job job = runner->setup.job;
    if (*findings->trial->code || !findings->is_in_code)
        return findings->trial->code;
    job.stop_after = findings->stage - 1;
    job.compile_only = true;
    return runner_run_case(runner, findings->arena, job, &findings->trial->of).code;
}

static void experiment_on_code(Experiment *experiment, Findings *findings) {
    Arena *arena = findings->arena;
    Dataflow dataflow = dataflow_of(arena, code_of(experiment->runner, findings));
    StringList cured = {0};
    LIST_EACH(success, &findings->successes)
        LIST_PUSH(arena, &cured, success->code);
    if (findings->is_in_code) {
        *experiment = (Experiment){experiment->runner, arena,    findings->trial,   findings->stage,
                                   experiment->map,    dataflow, .ptx = PTX_UNTRIED};
        findings->links_at_fault = ptx_links_at_fault(experiment);
    }
    // Where the code could be edited, that has said all there is.
    if (experiment->ptx != PTX_FAILS_TOO)
        findings->links_removed = ptx_links_removed(arena, &dataflow, &cured);
    if (!findings->is_in_code || (findings->facts && !findings->links_at_fault.count))
        return;
    findings->chain = chain_of(arena, findings->links_at_fault.count ? &findings->links_at_fault
                                                                     : &findings->links_removed);
    findings->chain_is_linked = findings->chain.count;
    if (findings->chain_is_linked)
        LIST_PUSH(arena, &findings->cure.chains, findings->chain);
    else
        findings->chain = dataflow.opcodes;
}

Signature sign(Runner *runner, Arena *arena, const Trial *reduced, const Stage *stage,
               const Kernel *original) {
    Experiment experiment = experiment_of(runner, arena, reduced);
    FactSet facts = facts_that_matter(&experiment.map.survey);
    Findings findings = {.arena = arena,
                         .target = runner->setup.job.target,
                         .trial = reduced,
                         .map = &experiment.map,
                         .stage = stage,
                         .is_in_code = stage_takes_code(runner->setup.job.target, stage),
                         .among_threads = facts && facts <= 1u << FACT_BARRIER,
                         .cure = {.stage = stage_name(stage), .message = failure_message(arena, reduced)},
                         .facts = facts};
    experiment_on_source(runner, &findings, original);
    experiment_on_code(&experiment, &findings);
    findings.guilt = guilt_find(runner, arena, reduced, stage);
    findings.cure.marks = failure_sites(runner, arena, reduced);
    Signature signature = findings_name(&findings);
    signature.behaviour = findings_behaviour(&findings);
    return signature;
}
