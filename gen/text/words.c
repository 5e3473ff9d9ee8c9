#include "gen/text/words.h"

const char *const ir_space_words[] = {"private", "shared", "global", "constant"};
const char *const ir_thread_words[] = {"global",  "local",   "group",   "local_x", "local_y",
                                       "local_z", "group_x", "group_y", "group_z", "block_x"};
const char *const ir_warp_words[] = {"shuffle", "shuffle_up", "shuffle_down", "shuffle_xor", "ballot",
                                     "any",     "all",        "match",        "reduce"};
const char *const ir_fetch_words[] = {"plain", "loop", "warp", "exchange", "compare_exchange"};
const char *const ir_embedding_words[] = {"plain", "comma", "nested"};
const char *const ir_var_style_words[] = {"plain", "bool", "dynamic", "ldg"};
const char *const ir_style_words[] = {
#define STYLE(id, word, ...) word,
#include "gen/ir/styles.def"
#undef STYLE
};
const char *const ir_record_style_words[] = {"plain", "constructor", "template"};
const char *const ir_function_style_words[] = {"plain",  "noinline", "inline",  "template",
                                               "lambda", "member",   "operator"};
const char *const ir_algorithm_words[] = {
    "vote", "reduce", "inclusive_scan", "exclusive_scan", "broadcast", "any", "all", "none"};
const char *const ir_kernel_style_words[] = {"functor", "usm",      "bundle", "tables",  "range", "marray",
                                             "scans",   "shuffles", "sized",  "bounded", "free"};
