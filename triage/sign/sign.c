// Each rule that can be applied to the reduced kernel is an experiment. They go in tiers, the most specific
// first, and the first tier in which some rule cures the kernel says what is at fault. For ptxas the same is
// done to the PTX, link by link.
#include "triage/sign/findings.h"
#include "triage/sign/message.h"

enum {
    MAX_EXPERIMENTS = 12, // in a tier
    MAX_HANG_EXPERIMENTS = 4,
    MAX_CURES_CHECKED = 3,
    MAX_MARKED_OPCODES = 2,
};

typedef enum { TIER_STRUCTURE, TIER_LINKS, TIER_OPERANDS, TIER_BYPASS, TIER_COUNT } Tier;

typedef LIST_OF(Rule) RuleList;

const char *failure_message(Arena *arena, const Trial *failure) {
    bool speaks = failure->verdict == VERDICT_COMPILER_CRASH || failure->verdict == VERDICT_COMPILE_ERROR;
    return speaks ? message_of_log(arena, failure->log) : "";
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// TIER_COUNT for a rule that would say nothing.
static Tier tier_of(Rule rule) {
    if (rule.remedy == REMEDY_BYPASS)
        return TIER_BYPASS;
    if (rule.remedy == REMEDY_RESPELL)
        return TIER_OPERANDS;
    if (rule.remedy != REMEDY_OPAQUE)
        return TIER_STRUCTURE;
    if (starts_with(rule.shape, "input>"))
        return TIER_COUNT;
    return starts_with(rule.shape, "const>") || starts_with(rule.shape, "thread>") ? TIER_OPERANDS
                                                                                   : TIER_LINKS;
}

static RuleList rules_of_tier(Patient *patient, Tier tier, size_t limit) {
    RuleList rules = {0};
    for (Remedy remedy = 0; remedy < REMEDY_COUNT; remedy++) {
        const SiteList *sites = patient_sites(patient, remedy);
        LIST_EACH(site, sites) {
            bool is_new = tier_of(site->rule) == tier && rules.count < limit;
            LIST_EACH(rule, &rules)
                is_new &= rule->remedy != remedy || strcmp(rule->shape, site->rule.shape) != 0;
            if (is_new)
                LIST_PUSH(patient->arena, &rules, site->rule);
        }
    }
    return rules;
}

static SiteList sites_of(Patient *patient, Rule rule) {
    SiteList sites = {0};
    patient_find(patient, rule, &sites);
    return sites;
}

static RuleList rules_that_cure(Lab *lab, Patient *patient, const RuleList *rules) {
    Arena *arena = patient->arena;
    RuleList tried = {0}, cures = {0};
    const Kernel **kernels = ARENA_ARRAY(arena, const Kernel *, rules->count);
    LIST_EACH(rule, rules) {
        SiteList sites = sites_of(patient, *rule);
        if ((kernels[tried.count] = patient_treat(patient, &sites)))
            LIST_PUSH(arena, &tried, *rule);
    }
    Trial *trials = ARENA_ARRAY(arena, Trial, tried.count);
    lab_run_all(lab, arena, kernels, trials, tried.count);
    for (size_t i = 0; i < tried.count; i++) {
        if (trial_passed(&trials[i]))
            LIST_PUSH(arena, &cures, tried.items[i]);
    }
    return cures;
}

// The cure should defuse the bug in a large kernel and little else: it is the rule with the fewest sites in
// the original that cures that too. Where none does, it is the first.
static Rule choose_cure(Lab *lab, Arena *arena, const Kernel *original, RuleList rules, size_t checks) {
    Patient large = patient_of(arena, original, lab->bench.job.target->language);
    size_t *counts = ARENA_ARRAY(arena, size_t, rules.count);
    for (size_t i = 0; i < rules.count; i++)
        counts[i] = sites_of(&large, rules.items[i]).count;
    for (size_t attempt = 0; attempt < checks && rules.count > 1; attempt++) {
        size_t best = 0;
        for (size_t i = 1; i < rules.count; i++)
            best = counts[i] && (!counts[best] || counts[i] < counts[best]) ? i : best;
        if (!counts[best])
            break;
        counts[best] = 0;
        if (rules_that_cure(lab, &large, &(RuleList){&rules.items[best], 1, 1}).count)
            return rules.items[best];
    }
    return rules.items[0];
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
    return (strlen(operation) == first_length && starts_with(rule.shape, operation)) ||
           (second && strcmp(second + 1, operation) == 0);
}

// Those that the rules name; with no rules, all but fillers.
static void find_operations(Findings *findings, const RuleList *rules, size_t number) {
    const Node *nodes = findings->patient->survey.nodes.items;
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

static void experiment_on_source(Lab *lab, Findings *findings, const Kernel *original) {
    Verdict kind = findings->trial->verdict;
    bool is_slow = kind == VERDICT_COMPILER_HANG || kind == VERDICT_KERNEL_HANG;
    bool among_threads = findings->facts && findings->facts <= 1u << FACT_BARRIER;
    RuleList cures = {0};
    for (Tier tier = 0; tier < TIER_COUNT && !*findings->cure.message; tier++) {
        RuleList rules =
            rules_of_tier(findings->patient, tier, is_slow ? MAX_HANG_EXPERIMENTS : MAX_EXPERIMENTS);
        rules = rules_that_cure(lab, findings->patient, &rules);
        LIST_EACH(rule, &rules)
            LIST_PUSH(findings->arena, &cures, *rule);
        // A loop or a call may only be the setting for operations that are at fault.
        if (cures.count && (tier != TIER_STRUCTURE || among_threads))
            break;
    }
    const Survey *survey = &findings->patient->survey;
    for (size_t i = 0; i < survey->nodes.count && !among_threads; i = survey->nodes.items[i].end)
        find_operations(findings, &cures, i);
    LIST_EACH(rule, &cures)
        patient_find(findings->patient, *rule, &findings->sites);
    if (cures.count) {
        Rule rule = choose_cure(lab, findings->arena, original, cures, is_slow ? 1 : MAX_CURES_CHECKED);
        LIST_PUSH(findings->arena, &findings->cure.prescriptions, (Prescription){rule, findings->facts});
    }
}

// The links of the PTX whose hiding cures the kernel.
static LinkList links_at_fault(Examination *examination) {
    const Dataflow *dataflow = &examination->dataflow;
    LinkList found = {0};
    size_t count = dataflow->links.count;
    if (!count || count > 2 * MAX_EXPERIMENTS || !examination_can_edit_ptx(examination))
        return found;
    const char **texts = ARENA_ARRAY(examination->arena, const char *, count);
    Trial *trials = ARENA_ARRAY(examination->arena, Trial, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = dataflow_hide(dataflow, &(LinkList){&dataflow->links.items[i], 1, 1});
    lab_run_ptx(examination->lab, examination->arena, examination->failure, texts, trials, count);
    for (size_t i = 0; i < count; i++) {
        if (trial_passed(&trials[i]))
            LIST_PUSH(examination->arena, &found, dataflow->links.items[i]);
    }
    return found;
}

static void experiment_on_ptx(Examination *examination, Findings *findings) {
    Arena *arena = findings->arena;
    LinkList links = links_at_fault(examination);
    if (examination->ptx != PTX_FAILS_TOO && !findings->facts)
        links = examination->dataflow.links;
    findings->chain = chain_of(arena, &links);
    findings->chain_is_linked = findings->chain.count;
    if (findings->chain_is_linked)
        LIST_PUSH(arena, &findings->cure.chains, findings->chain);
    else if (!findings->facts)
        findings->chain = examination->dataflow.opcodes;
}

// A rare instruction in so small a kernel is the one that NVVM got wrong, from whichever source it came.
static void mark_rare_opcodes(Findings *findings) {
    static const char *const common[] = {"add.", "sub.",  "and.",  "or.",    "xor.",   "shl.",
                                         "shr.", "mov.",  "not.",  "neg.",   "setp.",  "selp.",
                                         "bra",  "sext.", "zext.", "trunc.", "mul.lo", "mad.lo"};
    Dataflow dataflow = dataflow_of(findings->arena, findings->trial->ptx);
    StringList rare = {0};
    LIST_EACH(opcode, &dataflow.opcodes) {
        bool is_rare = true;
        for (size_t i = 0; i < COUNT_OF(common); i++)
            is_rare &= !starts_with(*opcode, common[i]);
        if (is_rare)
            LIST_PUSH(findings->arena, &rare, *opcode);
    }
    if (rare.count && rare.count <= MAX_MARKED_OPCODES && !findings->facts)
        strings_add(findings->arena, &findings->cure.marks, strings_join(findings->arena, &rare, " "));
}

Signature sign(Lab *lab, Arena *arena, const Trial *reduced, Stage stage, const Kernel *original) {
    Examination examination = examination_of(lab, arena, reduced);
    Findings findings = {.arena = arena,
                         .target = lab->bench.job.target,
                         .trial = reduced,
                         .patient = &examination.patient,
                         .cure = {.stage = stage, .message = failure_message(arena, reduced)},
                         .facts = facts_that_matter(&examination.patient.survey)};
    if (examination.stage == STAGE_PTXAS)
        experiment_on_ptx(&examination, &findings);
    if (examination.stage == STAGE_NVVM)
        mark_rare_opcodes(&findings);
    experiment_on_source(lab, &findings, original);
    return findings_name(&findings);
}
