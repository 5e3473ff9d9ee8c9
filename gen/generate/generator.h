// The generator's state, shared by the files of this folder.
//
// It writes a whole kernel first, plain and unguarded, keeping by construction only what the evaluator could
// not mend cheaply: loops end, variables are set, and threads do not race. Then one run with real inputs
// tunes each statement to the values that reach it (tune.c) and guards what turns out to be unsafe
// (eval/repair.c).
//
// C leaves the order of arguments open, so no two calls that draw may stand in one expression.
#pragma once

#include "gen/eval/eval.h"
#include "gen/generate/policy.h"
#include "gen/ir/build.h"

// What every thread may do with a pool between two barriers.
typedef enum {
    POOL_OWN,    // read and write its own slot
    POOL_READ,   // read any slot
    POOL_ATOMIC, // update any slot with the one atomic operation
} PoolMode;

// Memory that a group shares, with a slot for each thread.
typedef struct {
    Var *var;         // a shared array, a pointer to one, or `out`
    const Type *view; // the pointer cast that the array is accessed through, if any
    uint32_t column;  // of `out`
    PoolMode mode;
    OpId atomic;
} Pool;

enum { MAX_POOLS = 3, MAX_TARGETS = 64, NO_LABEL = 0 };

// What the statement being written can see and do. A nested block works on a copy.
typedef struct {
    Function *function;
    VarList values;   // scalars to read
    VarList targets;  // those of them to assign
    VarList uniforms; // scalars that are the same across a group
    VarList objects;  // vectors, arrays, records and pointers
    VarList flags;    // bools, and arrays of them
    uint64_t unread;  // the targets whose value nothing has used yet
    ExprList recent;
    Pool pools[MAX_POOLS];
    size_t pool_count;
    Var *input;    // in a helper, a pointer to the first word of `in`, or NULL
    Var *mbarrier; // it or a pointer to it, where a phase may start
    Var *parity;   // of its present phase, if the kernel keeps that
    Palette palette;
    uint32_t depth, rounds; // the nesting, and how often this point may run
    uint32_t label;         // one that a goto here may lead to
    const Expr *mask;       // the lanes that get here together with this one, if they are known but not all
    uint8_t tile;           // their number, if they are neighbours; else 0
    bool convergent;        // the whole group gets here together
    bool can_break, can_continue, can_return, is_dead;
} Scope;

typedef enum {
    TUNE_VALUE,   // keep the threads' values apart
    TUNE_USUALLY, // a uniform condition: make it hold, mostly
    TUNE_NEVER,   // a comparison with a constant: make it hold for no thread
    TUNE_ALWAYS,  // or for all
} TuneGoal;

typedef struct {
    Stmt *stmt;
    TuneGoal goal;
} Tunable;

typedef struct {
    Kernel *kernel;
    const Recipe *recipe;
    Policy policy;
    Pcg random;
    Scope scope;
    int budget; // statements still to write
    uint32_t out_columns, labels;
    uint32_t small_column; // of `in`: every word is under SMALL_INPUT_LIMIT
    LIST_OF(const Type *) vectors;
    LIST_OF(Function *) reusable; // helpers that may be called from anywhere
    LIST_OF(Tunable) tunables;
    uint64_t constants[8]; // recent ones
    Var *favourites[2];    // the variables that the current statement leans on
    unsigned index_depth, call_depth;
    bool uniform_only;
    bool arrives_twice; // each thread, in each phase of the mbarrier
} Generator;

enum { SMALL_INPUT_LIMIT = 40 };

static inline bool chance(Generator *g, uint32_t percent) {
    return pcg_percent(&g->random, percent);
}

static inline uint32_t below(Generator *g, size_t bound) {
    return pcg_below(&g->random, (uint32_t)bound);
}

static inline uint32_t between(Generator *g, uint32_t low, uint32_t high) {
    return pcg_between(&g->random, low, high);
}

#define PICK(g, list) ((list)->items[below(g, (list)->count)])
#define PICK_FROM(g, array) ((array)[below(g, COUNT_OF(array))])

static inline Expr *again(Generator *g, const Expr *expr) {
    return expr_copy(g->kernel, expr);
}

static inline void forget_favourites(Generator *g) {
    g->favourites[0] = g->favourites[1] = NULL;
}

static inline bool uses(const Generator *g, Feature feature) {
    return features_has(&g->policy.features, feature);
}

static inline bool avoids(const Generator *g, Feature feature) {
    return recipe_avoids(g->recipe, feature);
}

static inline bool avoids_width(const Generator *g, unsigned bits) {
    return bits != 32 && avoids(g, bits == 8 ? FEATURE_INT8 : bits == 16 ? FEATURE_INT16 : FEATURE_INT64);
}

// Whether the kernel may hold the operation, even if its palette lacks it.
static inline bool allows(const Generator *g, OpId op) {
    return !avoids(g, FEATURE_OF_OP(op)) && !avoids(g, op_info(op)->family);
}

static inline bool in_entry(const Generator *g) {
    return g->scope.function == g->kernel->entry;
}

// generate.c
// Each attempt at a recipe has a random stream of its own.
void generator_start(Generator *g, Kernel *kernel, const Recipe *recipe, uint64_t attempt);

// constants.c
uint64_t edge_value(Pcg *random, Scalar scalar);
// Fills one or two columns of `in`, from `first_row` on, with values of this type.
void fill_input(Generator *g, uint32_t column, Scalar scalar, uint32_t first_row);
Expr *make_constant(Generator *g, const Type *type);

// types.c
Scalar pick_scalar(Generator *g);
Scalar pick_integer(Generator *g);
const Type *pick_vector(Generator *g);
const Type *make_struct(Generator *g, bool may_construct);
const Type *make_union(Generator *g);
// Whether stores and loads through this member of a union keep all its other such members readable.
bool union_member_is_usable(const Type *type, size_t member);
bool type_holds_union(const Type *type);

// expr.c
Expr *make_expr(Generator *g, const Type *type, unsigned depth);
// Of the policy's depth or less.
Expr *make_value(Generator *g, const Type *type);
Expr *make_condition(Generator *g, unsigned depth);
Expr *make_uniform(Generator *g, bool is_condition);
Expr *make_count(Generator *g, const Type *type, unsigned bits, unsigned depth);
// The operation in a drawn spelling; NULL if the recipe has none for these types.
Expr *spell(Generator *g, OpId op, const Type *result, Expr *const *args);
// For C's operators, which exist on every integer type.
Expr *spell_binary(Generator *g, OpId op, Expr *a, Expr *b);
Expr *spell_with_constant(Generator *g, OpId op, Expr *a, uint64_t constant);
// To another scalar type, by value or by bits as the features allow.
Expr *coerce(Generator *g, Scalar to, Expr *value);
// Both values in one, so that a change in either shows.
Expr *blend(Generator *g, Expr *kept, Expr *added);

// neighbours.c
Expr *negate(Generator *g, Expr *value);
Expr *add_tail(Generator *g, Expr *value);
// One or a few of any kind.
Expr *add_neighbour(Generator *g, Expr *value);

// idioms.c
// NULL if no idiom suits the type and the features.
Expr *make_idiom(Generator *g, const Type *type, unsigned depth);
Expr *make_bit_field(Generator *g, unsigned depth);

// places.c
Var *new_local(Generator *g, const Type *type);
void set_variable(Generator *g, Block *block, Var *var, Expr *value);
Var *declare_local(Generator *g, Block *block, Expr *value);
// A whole object or a pool's slot; NULL if there is none.
Expr *pick_object(Generator *g, bool to_write);
Expr *pick_scalar_within(Generator *g, Expr *place);
// NULL if none turns up.
Expr *pick_place_of_type(Generator *g, const Type *type, bool to_write);
Expr *make_index(Generator *g, uint32_t count);
// A value that is safe to store in this number place, and to read back through another type.
Expr *make_value_for(Generator *g, const Expr *place, unsigned depth);

// storage.c
void add_target(Generator *g, Var *var);
void initialise(Generator *g, Block *block, Expr *place);
Var *declare_object(Generator *g, Block *block, const Type *type);
// Blends every scalar in the place into the variable.
void fold_into(Generator *g, Block *block, Var *sum, Expr *place);
void output_scalar(Generator *g, Block *block, Expr *value);
void output_object(Generator *g, Block *block, Expr *place);

// stmt.c. A maker returns false, and writes nothing, where its statement does not fit.
typedef bool StmtMaker(Generator *g, Block *block);
void make_statements(Generator *g, Block *block, uint32_t count);
void add_assignment(Generator *g, Block *block, Expr *target, Expr *value);
void add_tunable(Generator *g, Block *block, Stmt *stmt, TuneGoal goal);
// Gives the value to some target, losing nothing that is unread.
void keep(Generator *g, Block *block, Expr *value);

// control.c
// Starts a nested block, and returns the scope that leave_block goes back to.
Scope enter_block(Generator *g, bool convergent);
void leave_block(Generator *g, Block *block, const Scope *outer);
Stmt *add_if(Generator *g, Block *block, Expr *condition);
Stmt *add_divergent_if(Generator *g, Block *block);
StmtMaker make_if, make_switch, make_jump, make_return, make_goto, make_dead_region;

// loops.c
// `for (counter = start; counter test bound; counter = counter op step)`, with an empty body.
Stmt *add_for(Generator *g, Block *block, Var *counter, Expr *start, OpId test, Expr *bound, OpId op,
              Expr *step);
// `for (counter = 0; counter < count; counter++)`, with an empty body.
Stmt *add_counted_loop(Generator *g, Block *block, uint32_t count, Var **counter);
// Adds a loop of a drawn kind, and enters its empty body. The caller ends it with leave_block.
Stmt *enter_loop(Generator *g, Block *block, bool convergent, Scope *outer);
bool has_room_for_loop(const Generator *g);
StmtMaker make_loop, make_carried_loop, make_uncounted_loop;

// objects.c
StmtMaker make_store, make_vector_statement, make_record_copy, make_search_loop, make_lane_updates,
    make_pointer_move, make_byte_access;

// calls.c
StmtMaker make_call;

// pools.c
void declare_pools(Generator *g, Block *block);
void output_pools(Generator *g, Block *block);
Expr *pool_slot(Generator *g, const Pool *pool, Expr *index);
Expr *pool_own_slot(Generator *g, const Pool *pool);
Expr *any_slot_index(Generator *g);
// NULL if there is none.
Pool *pick_pool(Generator *g);
// The slot that a thread may read now; NULL during atomics.
Expr *pool_readable_slot(Generator *g, const Pool *pool);
bool can_synchronise(const Generator *g);
Stmt *add_barrier(Generator *g, Block *block);
// By a barrier, unless it has that mode.
void switch_pool_mode(Generator *g, Block *block, Pool *pool, PoolMode mode);
// Adds a barrier if the pools are not in the modes that they have in `outer`.
void restore_pool_modes(Generator *g, Block *block, const Scope *outer);
StmtMaker make_barrier, make_vote, make_exchange, make_reduction;

// atomics.c
StmtMaker make_atomic, make_fetch;

// warps.c
StmtMaker make_warp_operation;

// groups.c
StmtMaker make_group_algorithm;

// masks.c
// An operand like this one, and a width, with which the shuffle reads only lanes of the scope's mask.
Expr *confine_to_mask(Generator *g, Stmt *shuffle, Expr *operand);
StmtMaker make_masked_region, make_warp_sync;

// untaken.c
StmtMaker make_untaken_path;

// forms.c
void declare_flags(Generator *g, Block *block);
Expr *pick_flag(Generator *g);
StmtMaker make_flag_update;
void draw_forms(Generator *g);

// styles.c
void draw_styles(Generator *g);

// instructions.c
const Type *draw_tile_slot(Generator *g);

// matrices.c
StmtMaker make_product, make_matrix_move;

// async.c
void declare_mbarrier(Generator *g, Block *block);
// Passes on to a helper that has pools what it needs to copy to them, and to run phases.
void share_async(Generator *g, Stmt *call, Scope *callee);
StmtMaker make_pipeline, make_phase;

// tune.c
Evaluation tune_and_repair(Generator *g);
