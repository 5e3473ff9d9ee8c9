// A pass that puts a plain statement in an instruction's place, or else an earlier row or a plainer mode.
#include "gen/ops/tensor.h"
#include "triage/reduce/reducer.h"

// The choices before these are rows.
enum { BYPASS = INSTRUCTION_COUNT, FIRST_MODE };

static void propose_instructions(Proposal *proposal) {
    for (size_t i = proposal->count; i--;) {
        const Stmt *stmt = proposal->nodes[i].stmt;
        if (proposal->nodes[i].expr || stmt->kind != STMT_INSTRUCTION)
            continue;
        propose(proposal, i, BYPASS);
        for (unsigned row = 0; row < stmt->instruction; row++) {
            if (instruction_can_become(stmt, row))
                propose(proposal, i, row);
        }
        for (unsigned place = 0; place < MODE_PLACES; place++) {
            if (mode_at(stmt->bits, place))
                propose(proposal, i, FIRST_MODE + place);
        }
    }
}

static void apply_instruction(Draft *draft, const Edit *edit) {
    Stmt *stmt = draft_node(draft, edit->site)->stmt;
    if (edit->choice < BYPASS)
        draft_change_instruction(draft, edit->site, (unsigned)edit->choice);
    else if (edit->choice == BYPASS)
        draft_bypass_instruction(draft, edit->site);
    else
        stmt->bits = modes_with(stmt->bits, (unsigned)(edit->choice - FIRST_MODE), 0);
}

const Pass pass_instructions = {"instructions", propose_instructions, apply_instruction, PASS_DOUBTFUL};
