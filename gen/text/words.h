// The words that the reader and the writer of the text form share.
#pragma once

#include "gen/ir/ir.h"

#define IR_TEXT_MAGIC "lanesmith-ir"

extern const char *const ir_space_words[SPACE_CONSTANT + 1];
extern const char *const ir_thread_words[THREAD_QUERY_COUNT];
extern const char *const ir_warp_words[WARP_KIND_COUNT];
extern const char *const ir_fetch_words[FETCH_KIND_COUNT];
extern const char *const ir_embedding_words[EMBED_COUNT];
extern const char *const ir_var_style_words[VAR_STYLE_COUNT];
extern const char *const ir_style_words[STYLE_COUNT];
extern const char *const ir_record_style_words[RECORD_STYLE_COUNT];
extern const char *const ir_function_style_words[FUNCTION_STYLE_COUNT];
extern const char *const ir_algorithm_words[GROUP_ALGORITHM_COUNT];
extern const char *const ir_kernel_style_words[KERNEL_STYLE_COUNT];
