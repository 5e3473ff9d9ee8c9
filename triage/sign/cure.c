#include "triage/sign/cure.h"

#include "util/text.h"

enum {
    MAX_CURE_LINES = 64,
    MOST_CONSTANTS = 6,
    BROAD_SITES = 12, // a cure that changes more places than this is checked against a placebo
};

// ---- Text ----

// "REWRITE SHAPE NEED...", where a need is a fact or an operation.
static bool parse_cure_rule(Arena *arena, const StringList *words, Cure *cure) {
    CureRule cure_rule = {.rule.shape = words->items[1]};
    Rewrite *rewrite = &cure_rule.rule.rewrite;
    while (*rewrite < REWRITE_COUNT && strcmp(rewrite_name(*rewrite), words->items[0]) != 0)
        ++*rewrite;
    for (size_t i = 2; i < words->count; i++) {
        Fact fact = 0;
        while (fact < FACT_COUNT && strcmp(fact_info(fact)->name, words->items[i]) != 0)
            fact++;
        if (fact < FACT_COUNT)
            cure_rule.facts |= 1u << fact;
        else
            strings_add(arena, &cure_rule.operations, words->items[i]);
    }
    if (*rewrite < REWRITE_COUNT)
        LIST_PUSH(arena, &cure->rules, cure_rule);
    return *rewrite < REWRITE_COUNT;
}

static bool parse_line(Arena *arena, const char *line, Cure *cure) {
    StringList words = text_split(arena, line, " ");
    if (words.count < 2)
        return words.count == 0;
    const char *first = words.items[0], *rest = strstr(line, first) + strlen(first) + 1;
    if (strcmp(first, "message") == 0) {
        cure->message = rest;
    } else if (strcmp(first, "mark") == 0) {
        strings_add(arena, &cure->marks, rest);
    } else if (strcmp(first, "ptx") == 0) {
        LIST_PUSH(arena, &cure->chains, text_split(arena, rest, " "));
    } else if (strcmp(first, "stage") == 0) {
        cure->stage = strcmp(cure->stage, stage_name(NULL)) == 0 ? rest : cure->stage;
        return words.count == 2;
    } else {
        return parse_cure_rule(arena, &words, cure);
    }
    return true;
}

Cure cure_parse(Arena *arena, const char *text) {
    Cure cure = {.stage = stage_name(NULL), .message = ""};
    StringList lines = text_split(arena, text ? text : "", "\r\n");
    LIST_EACH(line, &lines) {
        if (!parse_line(arena, *line, &cure) && !cure.unread)
            cure.unread = *line;
    }
    return cure;
}

bool cure_rewrites(const Cure *cure) {
    return cure->chains.count || cure->rules.count;
}

Cure cure_of_operations(Arena *arena, const Cure *cure) {
    Cure narrow = {.stage = cure->stage, .message = cure->message, .chains = cure->chains};
    LIST_EACH(each, &cure->rules) {
        Rewrite rewrite = each->rule.rewrite;
        if (rewrite == REWRITE_OPAQUE || rewrite == REWRITE_RESPELL || rewrite == REWRITE_BYPASS)
            LIST_PUSH(arena, &narrow.rules, *each);
    }
    return narrow;
}

const char *cure_text(Arena *arena, const Cure *cure) {
    Buffer out = {0};
    buffer_printf(&out, "stage %s\n", cure->stage);
    if (*cure->message)
        buffer_printf(&out, "message %s\n", cure->message);
    LIST_EACH(chain, &cure->chains)
        buffer_printf(&out, "ptx %s\n", strings_join(arena, chain, " "));
    LIST_EACH(each, &cure->rules) {
        buffer_printf(&out, "%s %s", rewrite_name(each->rule.rewrite), each->rule.shape);
        for (Fact fact = 0; fact < FACT_COUNT; fact++) {
            if (each->facts >> fact & 1)
                buffer_printf(&out, " %s", fact_info(fact)->name);
        }
        LIST_EACH(operation, &each->operations)
            buffer_printf(&out, " %s", *operation);
        buffer_putc(&out, '\n');
    }
    LIST_EACH(mark, &cure->marks)
        buffer_printf(&out, "mark %s\n", *mark);
    const char *text = arena_strdup(arena, buffer_text(&out));
    buffer_free(&out);
    return text;
}

const char *cure_merge(Arena *arena, const char *known, const char *added) {
    StringList lines = text_split(arena, known, "\n"), more = text_split(arena, added, "\n");
    LIST_EACH(line, &more) {
        if (lines.count < MAX_CURE_LINES)
            strings_append_once(arena, &lines, *line);
    }
    return arena_format(arena, "%s\n", strings_join(arena, &lines, "\n"));
}

const char *cure_widen(Arena *arena, ChainStarts *seen, const char *text, const char *wider) {
    Arena scratch = {0};
    Cure cure = cure_parse(&scratch, text);
    LIST_EACH(chain, &cure.chains) {
        if (chain->count < 2)
            continue;
        const char *family = classes_family(&scratch, chain->items[0], chain->items[1]);
        const char *whole = strings_join(&scratch, chain, " ");
        size_t at = 0;
        while (at < seen->count && strcmp(seen->items[at].family, family) != 0)
            at++;
        if (at == seen->count)
            LIST_PUSH(arena, seen, (ChainStart){arena_strdup(arena, family), arena_strdup(arena, whole)});
        if (seen->items[at].chain && strcmp(seen->items[at].chain, whole) != 0) {
            wider = arena_format(arena, "%sptx %s\n", wider ? wider : "", family);
            seen->items[at].chain = NULL;
        }
    }
    arena_free(&scratch);
    return wider;
}

// ---- Trying ----

Experiment experiment_of(Runner *runner, Arena *arena, const Trial *failure) {
    Experiment experiment = {
        .runner = runner, .arena = arena, .failure = failure, .stage = blame_by_code(runner, failure)};
    experiment.map = site_map_of(arena, failure->of.kernel, runner->setup.job.target->language);
    if (stage_takes_code(runner->setup.job.target, experiment.stage))
        experiment.dataflow = dataflow_of(arena, failure->code);
    else
        experiment.ptx = PTX_NO_USE;
    if (experiment.ptx == PTX_UNTRIED && strcmp(failure->code, failure->of.source) == 0)
        experiment.ptx = PTX_FAILS_TOO;
    return experiment;
}

void experiment_run_ptx(Experiment *experiment, const char *const *texts, Trial *trials, size_t count) {
    Job job = experiment->runner->setup.job;
    job.start_from = experiment->stage;
    Case *cases = ARENA_ARRAY(experiment->arena, Case, count);
    for (size_t i = 0; i < count; i++) {
        cases[i] = experiment->failure->of;
        cases[i].source = texts[i];
    }
    runner_run_cases(experiment->runner, experiment->arena, job, cases, trials, count);
}

// PTX by itself may reach another ptxas than its source did.
bool experiment_can_edit_ptx(Experiment *experiment) {
    if (experiment->ptx == PTX_UNTRIED) {
        const Trial *failure = experiment->failure;
        Trial control;
        experiment_run_ptx(experiment, &failure->code, &control, 1);
        experiment->ptx = control.verdict == failure->verdict ? PTX_FAILS_TOO : PTX_NO_USE;
    }
    return experiment->ptx == PTX_FAILS_TOO;
}

static bool stage_fits(const Experiment *experiment, const Cure *cure) {
    return !stages_differ(experiment->runner->setup.job.target, stage_name(experiment->stage), cure->stage);
}

static void find_links(const Dataflow *dataflow, const Cure *cure, LinkList *links) {
    LIST_EACH(chain, &cure->chains)
        dataflow_find(dataflow, chain, links);
}

static void find_sites(SiteMap *map, const Cure *cure, SiteList *sites) {
    LIST_EACH(each, &cure->rules) {
        bool applies = !(each->facts & ~map->facts);
        LIST_EACH(operation, &each->operations) {
            SiteList found = {0};
            if (applies)
                site_map_find(map, (Rule){REWRITE_BYPASS, *operation}, &found);
            applies = found.count;
        }
        size_t before = sites->count;
        if (applies)
            site_map_find(map, each->rule, sites);
        // Hiding many constants undoes so much folding that it cures most bugs. A reduction will soon leave
        // few.
        if (text_starts_with(each->rule.shape, "const>") && sites->count - before > MOST_CONSTANTS)
            sites->count = before;
    }
}

// Where the source is PTX, a cure goes by its chains if it has any, as they are narrower.
Case cured_case(Arena *arena, const Job *job, const Kernel *kernel, const Evaluation *evaluation, Cures cures,
                bool *is_cured) {
    bool is_ptx = job->target->stages->is_ours;
    SiteMap map = cures.count ? site_map_of(arena, kernel, job->target->language) : (SiteMap){0};
    map.answer = *evaluation;
    SiteList sites = {0};
    LIST_EACH(cure, &cures)
        if (!is_ptx || !cure->chains.count)
            find_sites(&map, cure, &sites);
    const Kernel *rewritten = sites_rewrite(&map, &sites);
    Case test = rewritten ? case_of_kernel(arena, job, rewritten, &map.rewritten_answer) : (Case){0};
    *is_cured = test.source;
    if (!test.source)
        test = case_of_kernel(arena, job, kernel, evaluation);
    Dataflow dataflow = {0};
    LinkList links = {0};
    LIST_EACH(cure, &cures) {
        if (is_ptx && test.source && cure->chains.count && !dataflow.text)
            dataflow = dataflow_of(arena, test.source);
        find_links(&dataflow, cure, &links);
    }
    if (links.count) {
        test.source = dataflow_hide(&dataflow, &links);
        *is_cured = true;
    }
    return test;
}

// What the cure would change. With chains, it goes by the PTX unless that is known to be of no use.
static void find_all(Experiment *experiment, const Cure *cure, LinkList *links, SiteList *sites) {
    if (!stage_fits(experiment, cure))
        return;
    size_t before = links->count;
    find_links(&experiment->dataflow, cure, links);
    bool has_ptx = experiment->dataflow.text && cure->chains.count;
    if (!has_ptx || (experiment->ptx == PTX_NO_USE && links->count > before))
        find_sites(&experiment->map, cure, sites);
    if (experiment->ptx == PTX_NO_USE)
        links->count = before;
}

bool cure_applies(Experiment *experiment, const Cure *cure) {
    LinkList links = {0};
    SiteList sites = {0};
    find_all(experiment, cure, &links, &sites);
    return links.count || sites.count;
}

static bool passes_hidden(Experiment *experiment, const LinkList *links) {
    const char *text = dataflow_hide(&experiment->dataflow, links);
    experiment_run_ptx(experiment, &text, &experiment->rewritten, 1);
    return trial_passed(&experiment->rewritten);
}

static bool passes_rewritten(Experiment *experiment, const SiteList *sites) {
    const Kernel *rewritten = sites_rewrite(&experiment->map, sites);
    if (!rewritten)
        return false;
    experiment->rewritten = runner_run(experiment->runner, experiment->arena, rewritten);
    return trial_passed(&experiment->rewritten);
}

bool cures_fix(Experiment *experiment, const Cure *const *cures, size_t count) {
    LinkList links = {0};
    SiteList sites = {0};
    for (size_t i = 0; i < count; i++)
        find_all(experiment, cures[i], &links, &sites);
    if (links.count && !experiment_can_edit_ptx(experiment))
        return cures_fix(experiment, cures, count);
    return (links.count && passes_hidden(experiment, &links)) || passes_rewritten(experiment, &sites);
}

// The placebo hides as many values as the cure changes places, but only inputs, which no pattern holds.
bool cure_is_placebo(Experiment *experiment, const Cure *cure) {
    LinkList links = {0};
    SiteList sites = {0}, others = {0};
    find_all(experiment, cure, &links, &sites);
    if (sites.count <= BROAD_SITES)
        return false;
    const SiteList *all = site_map_sites(&experiment->map, REWRITE_OPAQUE);
    const Survey *survey = &experiment->map.survey;
    LIST_EACH(site, all) {
        if (others.count < sites.count &&
            expr_is_plain_word(survey->kernel, survey->nodes.items[site->node].expr))
            LIST_PUSH(experiment->arena, &others, *site);
    }
    return passes_rewritten(experiment, &others);
}
