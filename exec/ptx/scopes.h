// The names that are visible at a point of a PTX module.
#pragma once

#include "exec/ptx/lexer.h"
#include "exec/ptx/module.h"

typedef enum {
    SYMBOL_REGISTER,
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    // These two have name spaces of their own.
    SYMBOL_REGISTER_RANGE, // the %r of %r<10>
    SYMBOL_LABEL,
} SymbolKind;

typedef struct Symbol Symbol;
struct Symbol {
    SymbolKind kind;
    unsigned depth;  // of its scope
    uint32_t serial; // of its scope
    Symbol *hidden;  // the one before it with this name
    unsigned bits;   // of a register
    uint32_t index;  // of a label, or of a register once it is used; the length of a range
    bool is_used;
    PtxVariable *variable;
    PtxFunction *function;
};

typedef struct ScopeEntry ScopeEntry;

// Zeroed but for `arena`, it is at module scope.
typedef struct {
    Arena *arena;
    ScopeEntry *entries;
    size_t count, capacity;
    unsigned depth;
    uint32_t serials[PTX_MAX_NESTING + 1], last_serial; // of the scopes that are open
} Scopes;

// False if they nest too deeply.
bool ptx_scope_open(Scopes *scopes);
void ptx_scope_close(Scopes *scopes);
// The name's text must outlive the scopes.
Symbol *ptx_scope_declare(Scopes *scopes, Span name, SymbolKind kind);
// A register, a variable or a function; else NULL.
Symbol *ptx_scope_find(Scopes *scopes, Span name);
// Only in the innermost scope.
Symbol *ptx_scope_find_label(Scopes *scopes, Span name);
