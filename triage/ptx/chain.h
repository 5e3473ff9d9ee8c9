// PTX as a graph of the instructions that compute on the kernel's data. A bug of ptxas is a chain in it, such
// as neg.s16 feeding a sign extension, whatever the source looked like.
#pragma once

#include "triage/ptx/link.h"

typedef struct {
    Arena *arena;
    const char *text;
    LinkList links;       // in the order of the text; none starts at a load
    StringList producers; // the class of each link's first end
    StringList opcodes;   // the classes of all instructions that compute on data, sorted
} Dataflow;

// Text that does not parse gives an empty graph.
Dataflow dataflow_of(Arena *arena, const char *ptx);

// The classes along the longest path that the links make.
StringList chain_of(Arena *arena, const LinkList *links);
// Adds the first link of each path that has the chain's classes. A chain of one word is a link's family.
void dataflow_find(const Dataflow *dataflow, const StringList *chain, LinkList *found);
// The PTX with each link's value hidden from its reader. It computes the same.
const char *dataflow_hide(const Dataflow *dataflow, const LinkList *links);
