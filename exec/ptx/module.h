// A parsed PTX module, with names resolved, and which instructions define and use each register. The parser
// knows the syntax but no opcodes, so an instruction that the interpreter lacks still appears here.
#pragma once

#include "util/list.h"

// Larger input is refused.
enum { PTX_MAX_TEXT = 64 << 20, PTX_MAX_VARIABLE = 256 << 20, PTX_MAX_NESTING = 64 };

typedef enum {
    PTX_SPACE_GENERIC,
    PTX_SPACE_GLOBAL,
    PTX_SPACE_CONST,
    PTX_SPACE_SHARED,
    PTX_SPACE_LOCAL,
    PTX_SPACE_PARAM,
    PTX_SPACE_COUNT
} PtxSpace;

typedef struct PtxFunction PtxFunction;
typedef struct PtxVariable PtxVariable;

// Part of an initial value that is an address, or some bytes of one.
typedef struct {
    size_t at, size;             // bytes of the variable that holds it
    const PtxVariable *variable; // what it points at: this,
    const PtxFunction *function; // or this
    uint64_t offset;
    unsigned shift; // bits of the address that are dropped
    bool is_generic;
} PtxRelocation;

struct PtxVariable {
    const char *name;
    uint32_t id; // its place in PtxModule.variables
    PtxSpace space;
    size_t size, alignment;
    bool is_extern;
    bool is_register; // a parameter or a result in .reg, which is its owner's register number `reg`
    uint32_t reg;
    const PtxFunction *owner; // NULL at module scope
    LIST_OF(uint8_t) initial; // the first bytes; the rest are zero
    LIST_OF(PtxRelocation) relocations;
};

typedef LIST_OF(uint32_t) PtxIndexList;

typedef enum {
    PTX_OPERAND_REGISTER, // `index` into the function's registers
    PTX_OPERAND_INTEGER,  // `value`
    PTX_OPERAND_FLOAT,    // `value` is the bits of an f32
    PTX_OPERAND_DOUBLE,   // `value` is the bits of an f64
    PTX_OPERAND_VARIABLE, // the address of `variable`, plus `value`
    PTX_OPERAND_FUNCTION, // `function`
    PTX_OPERAND_LABEL,    // `index` into the function's labels
    PTX_OPERAND_NAME,     // undeclared, such as %tid.x
    PTX_OPERAND_SINK,     // _
    PTX_OPERAND_ADDRESS,  // [items[0] + value], or a texture's [items[0], items[1]]
    PTX_OPERAND_VECTOR,   // {items}
    PTX_OPERAND_LIST,     // (items)
    PTX_OPERAND_PAIR,     // items[0] | items[1]
} PtxOperandKind;

typedef struct PtxOperand PtxOperand;
struct PtxOperand {
    PtxOperandKind kind;
    const char *text;     // as written
    const char *selector; // "b0" of %r1.b0; else NULL
    bool is_negated;      // !%p1, or -%r1
    uint32_t index;
    uint64_t value;
    const PtxVariable *variable;
    const PtxFunction *function;
    LIST_OF(PtxOperand) items;
};

typedef struct {
    const char *opcode; // in full: "cvt.s32.s16"
    LIST_OF(PtxOperand) operands;
    const PtxOperand *guard; // the register of @%p1, or NULL
    PtxIndexList writes;     // registers, in the order of the operands
    PtxIndexList reads;      // likewise, and then the guard
    bool starts_block;       // it is the first, is jumped to, or follows a jump
    uint32_t file, line;     // from .loc; else 0
    size_t begin, end;       // its bytes in the module's text, from the guard through the semicolon
} PtxInstruction;

typedef struct {
    const char *name;
    unsigned bits;            // 1 for a predicate
    bool is_formal;           // a parameter or a result
    PtxIndexList definitions; // instructions that write it, in order
    PtxIndexList uses;        // instructions that read it, in order
} PtxRegister;

typedef struct {
    const char *name;
    uint32_t instruction; // the one after it; the count of instructions at the end of a function
    PtxIndexList targets; // the labels of a .branchtargets list
} PtxLabel;

typedef LIST_OF(PtxVariable *) PtxVariableList;

struct PtxFunction {
    const char *name;
    uint32_t id; // its place in PtxModule.functions
    bool is_entry, is_defined;
    PtxVariableList parameters, results;
    LIST_OF(PtxInstruction) instructions;
    LIST_OF(PtxRegister) registers; // those that an instruction names
    LIST_OF(PtxLabel) labels;
};

typedef struct {
    uint32_t number;
    const char *path;
} PtxFile;

typedef struct {
    const char *version; // "9.0"
    unsigned target;     // 90 for sm_90
    LIST_OF(PtxFunction *) functions;
    PtxVariableList variables; // of every scope, parameters too
    LIST_OF(PtxFile) files;
} PtxModule;

// Takes any bytes. NULL if they are not PTX as we know it; the error names the line.
const PtxModule *ptx_parse(Arena *arena, const char *text, size_t length, Error *error);
// NULL if there is none.
const PtxFunction *ptx_find_function(const PtxModule *module, const char *name);
// The path of a .loc's file; "" if it is not declared.
const char *ptx_file_path(const PtxModule *module, uint32_t number);
// Fills in who reads and writes each register.
void ptx_link_registers(Arena *arena, PtxFunction *function);
