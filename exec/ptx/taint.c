// Uninitialised bits are followed one by one, as Memcheck does, so that padding and bit-fields may be copied.
#include "exec/ptx/check.h"

static uint64_t unset_result(const Step *step, const Cell in[MAX_SOURCES]) {
    const Operation *operation = step->operation;
    uint64_t any = in[0].unset | in[1].unset | in[2].unset | in[3].unset;
    if (any == 0)
        return 0;
    switch (operation->taint) {
    case TAINT_BITWISE: return any;
    case TAINT_AND: return any & (in[0].value | in[0].unset) & (in[1].value | in[1].unset);
    case TAINT_OR: return any & (~in[0].value | in[0].unset) & (~in[1].value | in[1].unset);
    case TAINT_UPWARD: return any | -any;
    case TAINT_MOVE_ONE:
        if (in[1].unset | in[2].unset | in[3].unset)
            return UINT64_MAX;
        return operation->compute(step, in[0].unset, in[1].value, in[2].value, in[3].value);
    case TAINT_MOVE_TWO:
        if (in[2].unset | in[3].unset)
            return UINT64_MAX;
        return operation->compute(step, in[0].unset, in[1].unset, in[2].value, in[3].value);
    case TAINT_ALL: break;
    }
    return UINT64_MAX;
}

void ptx_run_tainted(Machine *machine, const Step *step, Lanes lanes) {
    LANES_EACH(lane, lanes) {
        Cell in[MAX_SOURCES];
        for (size_t i = 0; i < MAX_SOURCES; i++)
            in[i] = get_cell(machine, &step->sources[i], lane);
        machine->unset_rows[step->target.row][lane] = unset_result(step, in);
    }
    step->operation->run(machine->rows, step, lanes);
}

void ptx_stop_uninitialised(Machine *machine, unsigned lane, const char *use) {
    ptx_stop_undefined(machine, ptx_site(machine, lane), PTX_UNDEFINED_UNINITIALISED,
                       "an uninitialised value %s", use);
}
