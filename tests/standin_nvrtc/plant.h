// Finds the places in PTX where a planted fault strikes, and rewrites them.
#pragma once

#include "exec/ptx/module.h"
#include "util/buffer.h"

// An instruction that a fault may strike.
typedef struct {
    const PtxFunction *function;
    const PtxInstruction *user;
    const PtxInstruction *producer; // of one of its sources, if the fault asks for one
} Strike;

typedef enum { HARM_WRONG_CODE, HARM_CRASH, HARM_HANG } Harm;

// Neighbouring rows with one name are spellings of one fault; the first has the summary.
typedef struct {
    const char *name, *summary;
    // Opcodes, as patterns for fnmatch with FNM_EXTMATCH. Without a producer, the user alone is enough.
    const char *producer, *user;
    bool (*condition)(const Strike *strike); // or NULL
    // What the user becomes. $i is all of it, $o its opcode, $0 to $4 its operands, and $a to $d the elements
    // of its vector. For a crash, the message.
    const char *effect;
    Harm harm;
} Fault;

// Ends with a NULL name.
extern const Fault planted_faults[];

// `chosen` is "all", or names between commas.
bool faults_check_names(const char *chosen, Error *error);
// Appends the PTX with the chosen faults in it. Returns a fault that struck, one that stops the compiler
// before any other; NULL if none did.
const Fault *faults_plant(const char *ptx, const char *chosen, Buffer *planted);

// For conditions. An operand that is not there, or is no integer, gives `otherwise`.
int64_t constant_of(const PtxInstruction *instruction, size_t operand, int64_t otherwise);
// The instruction whose result `user` reads from register `reg`. NULL where it may be one of several, or
// none.
const PtxInstruction *definition_of(const PtxFunction *function, const PtxInstruction *user, uint32_t reg);
// The one instruction that an operand's value comes from, or NULL.
const PtxInstruction *source_of(const Strike *strike, const PtxOperand *operand);
bool opcode_matches(const PtxInstruction *instruction, const char *pattern);
