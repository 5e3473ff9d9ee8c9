// Runs PTX in exec/ptx. It has workers of its own so that it can be cancelled, and so that a fault in it is
// never taken for a compiler's.
#include "exec/ptx/ptx.h"
#include "exec/worker/backend.h"

void interpreter_serve(Worker *worker, const Request *request, Reply *reply) {
    watchdog_enter(&worker->watchdog, PHASE_RUN);
    PtxOptions options = {.check = request->flags.check, .step_limit = request->flags.step_limit};
    PtxResult result =
        ptx_run_text(&worker->arena, request->code, request->code_size, &request->launch, options);
    buffer_puts(&reply->parts[PART_PRINTED], result.printed);
    switch (result.status) {
    case PTX_FINISHED: buffer_append(&reply->parts[PART_OUTPUT], result.output, result.output_size); break;
    case PTX_UNSUPPORTED: reply_verdict(reply, VERDICT_UNSUPPORTED, "%s", result.message); break;
    case PTX_BAD_LAUNCH: reply_misuse(reply, "%s", result.message); break;
    case PTX_FAULT: reply_verdict(reply, VERDICT_KERNEL_CRASH, "%s", result.message); break;
    case PTX_STEP_LIMIT: reply_verdict(reply, VERDICT_KERNEL_HANG, "%s", result.message); break;
    case PTX_UNDEFINED:
        reply_verdict(reply, VERDICT_UNDEFINED, "%s: %s", ptx_undefined_name(result.undefined),
                      result.message);
        break;
    }
    reply->outcome.retire = false; // a kernel's fault cannot harm the interpreter
}
