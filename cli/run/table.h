// One subject, tried on every target and level: plan.c lists the rows, table.c runs them, compare.c reads
// their outputs, proof.c decides who is at fault, conclusion.c says so, and report.c prints them.
#pragma once

#include "cli/run/subject.h"
#include "cli/targets.h"
#include "triage/blame.h"

#include <jansson.h>
#include <pthread.h>

typedef struct {
    const Target *target;
    const Level *level;
    JobResult result;   // its output has moved to `output`
    const void *output; // NULL unless the kernel ran; rows with the same bytes share them
    Verdict observed;   // what happened
    Verdict verdict;    // that, unless the kernel is undefined or the rows disagree
    const Stage *stage; // or NULL
    bool flaky;         // a failure that a fresh worker did not repeat
    bool is_guilty;     // its compiler is proved to be at fault
    unsigned answer;    // from 1; rows that agree on the outputs with no expected values have the same
} Row;

typedef LIST_OF(Row) RowList;

typedef enum { BLAME_NONE, BLAME_UNDECIDED, BLAME_KERNEL, BLAME_COMPILER } Blame;

typedef struct {
    Arena *arena;
    const Subject *subject;
    Pool *pool;
    const Settings *settings;
    Case test;
    const char *options;  // the user's
    Checker checker;      // of the first target
    const char *left_out; // as in TargetSet
    bool is_hasty;        // no failure is repeated in a fresh worker
    RowList rows;
    RowList checks;          // runs that look for undefined behaviour
    const Row *source_check; // the one of them that is clang's, or NULL
    const char *undefined;   // what was found, or NULL
    const char *undefined_by;
    unsigned answer_count;
    bool printed_differs;

    const char *agreement; // of a program: what to say if no row fails; or NULL
    StringList known_bugs; // sentences on those that explain a failure

    Blame blame;
    const char *mistake;   // in the kernel, other than undefined behaviour; or NULL
    const char *refusal;   // the same, where no compiler accepts the file
    StringList doubts;     // what is left to rule out, and how
    const char *freedom;   // of the language, that moves a value at issue; or NULL
    bool freedom_suffices; // to explain every such value

    pthread_mutex_t lock; // while rows run, over the arena and `outputs`
    LIST_OF(const void *) outputs;
} Table;

// Sets all that it takes to run it.
void table_plan(Table *table, const Settings *settings, const TargetSet *set);
void table_run(Table *table);
void table_free(Table *table);
// Runs the subject on the row's target and level, or else the job's own source.
void table_observe(Table *table, Row *row, Job job);
// Sets `blame`, and makes whatever further runs that takes.
void table_judge(Table *table);
void table_add_doubt(Table *table, const char *doubt);
const char *blame_name(Blame blame);

// program.c, for a whole program. The first fills the rows and the checks, and finds which rows differ. The
// second finds which of those are proved wrong, once the checks' doubts are gathered.
void program_run_all(Table *table);
void program_judge(Table *table);

// Whether the row says something against the kernel or the compiler.
bool row_failed(const Row *row);
// Whether it says anything at all.
bool row_tested(const Row *row);
bool row_compiled(const Row *row);
// Whether the code fails as Lanesmith has printed it.
bool row_is_our_fault(const Row *row);
// How many rows and checks were lost to trouble of the machine.
size_t table_lost_runs(const Table *table);

typedef enum { OUTPUTS_EXPECTED, OUTPUTS_UNKNOWN } OutputChoice;

// How many elements of the chosen outputs differ between two results. Unless `text` is NULL, the first `most`
// are described there, each as "out[1] is A, not B".
size_t outputs_compare(const Table *table, OutputChoice choice, const void *a, const void *b, size_t most,
                       StringList *text);
// Whether two runs print the same, but for the order of their threads. They do if that cannot be known.
bool printed_same(const Table *table, const Row *a, const Row *b);
// The check whose printed text the rows are held to, or NULL.
const Row *table_printer(const Table *table);
// The first values of the outputs that have no expected ones.
const char *outputs_preview(const Table *table, const void *result);

// Paragraphs, in plain words.
StringList table_conclusion(const Table *table);

void table_print(const Table *table);
// Appends an object for each row.
void table_append_json(const Table *table, json_t *array);
