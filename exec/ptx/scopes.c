// One hash table holds every name, each with its symbols from the newest to the oldest. Closing a scope
// removes nothing: its symbols are dropped when a look-up meets them.
#include "exec/ptx/scopes.h"

#include "util/hash.h"

struct ScopeEntry {
    Span name;
    unsigned name_space;
    Symbol *newest;
};

static unsigned name_space_of(SymbolKind kind) {
    return kind < SYMBOL_REGISTER_RANGE ? 0 : kind;
}

// The name's entry, or the empty one where it would go.
static ScopeEntry *probe(const Scopes *scopes, Span name, unsigned name_space) {
    for (size_t at = hash_bytes(name_space, name.text, name.length);; at++) {
        ScopeEntry *entry = &scopes->entries[at & (scopes->capacity - 1)];
        if (!entry->name.text || (entry->name_space == name_space && entry->name.length == name.length &&
                                  memcmp(entry->name.text, name.text, name.length) == 0))
            return entry;
    }
}

static void grow(Scopes *scopes) {
    const ScopeEntry *old = scopes->entries;
    size_t old_capacity = scopes->capacity;
    scopes->capacity = MAX_OF(old_capacity * 4, 1024);
    scopes->entries = ARENA_ARRAY(scopes->arena, ScopeEntry, scopes->capacity);
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].name.text)
            *probe(scopes, old[i].name, old[i].name_space) = old[i];
    }
}

static Symbol *visible(const Scopes *scopes, ScopeEntry *entry) {
    Symbol *symbol = entry->newest;
    while (symbol && (symbol->depth > scopes->depth || scopes->serials[symbol->depth] != symbol->serial))
        symbol = symbol->hidden;
    entry->newest = symbol;
    return symbol;
}

static Symbol *find(const Scopes *scopes, Span name, SymbolKind kind) {
    return scopes->capacity ? visible(scopes, probe(scopes, name, name_space_of(kind))) : NULL;
}

bool ptx_scope_open(Scopes *scopes) {
    if (scopes->depth == PTX_MAX_NESTING)
        return false;
    scopes->serials[++scopes->depth] = ++scopes->last_serial;
    return true;
}

void ptx_scope_close(Scopes *scopes) {
    REQUIRE(scopes->depth > 0);
    scopes->depth--;
}

static Symbol *declare_at(Scopes *scopes, Span name, SymbolKind kind, unsigned depth) {
    if (scopes->count * 2 >= scopes->capacity)
        grow(scopes);
    ScopeEntry *entry = probe(scopes, name, name_space_of(kind));
    scopes->count += !entry->name.text;
    Symbol *symbol = ARENA_NEW(scopes->arena, Symbol);
    *symbol = (Symbol){
        .kind = kind, .depth = depth, .serial = scopes->serials[depth], .hidden = visible(scopes, entry)};
    *entry = (ScopeEntry){name, name_space_of(kind), symbol};
    return symbol;
}

Symbol *ptx_scope_declare(Scopes *scopes, Span name, SymbolKind kind) {
    return declare_at(scopes, name, kind, scopes->depth);
}

// The range that declares a name such as %r12.
static const Symbol *find_range(const Scopes *scopes, Span name) {
    uint64_t number = 0;
    Span stem = name;
    for (uint64_t scale = 1; stem.length > 0 && is_digit(stem.text[stem.length - 1]); scale *= 10) {
        if (scale > UINT32_MAX)
            return NULL;
        number += scale * (uint64_t)(stem.text[--stem.length] - '0');
    }
    if (stem.length == name.length)
        return NULL;
    const Symbol *range = find(scopes, stem, SYMBOL_REGISTER_RANGE);
    for (int tries = 0; range && tries < PTX_MAX_NESTING; range = range->hidden, tries++) {
        if (number < range->index)
            return range;
    }
    return NULL;
}

Symbol *ptx_scope_find(Scopes *scopes, Span name) {
    Symbol *symbol = find(scopes, name, SYMBOL_REGISTER);
    if (symbol && symbol->depth == scopes->depth)
        return symbol;
    const Symbol *range = find_range(scopes, name);
    if (!range || (symbol && symbol->depth >= range->depth))
        return symbol;
    symbol = declare_at(scopes, name, SYMBOL_REGISTER, range->depth);
    symbol->bits = range->bits;
    return symbol;
}

Symbol *ptx_scope_find_label(Scopes *scopes, Span name) {
    Symbol *label = find(scopes, name, SYMBOL_LABEL);
    return label && label->depth == scopes->depth ? label : NULL;
}
