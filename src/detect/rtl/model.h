// The RTL detector's model: attention scores a candidate's contexts, and boosted trees weigh that score with
// the circuit measures.
#pragma once

#include "detect/rtl/measures.h"
#include "learn/code2vec.h"
#include "learn/ensemble.h"

#define RTL_TREES "rtl-trees"
#define RTL_ATTENTION "rtl-attention"

// The attention measure never passes this, in either direction.
#define ATTENTION_LIMIT 8.0F

typedef struct {
    Ensemble trees;
    Code2vec attention;
} RtlModel;

// NULL, or why the file cannot be used. The file must outlive the model.
const char *rtl_model_open(RtlModel *model, const ModelFile *file);
void rtl_model_close(RtlModel *model);

// The value of the attention measure. `shares` is NULL or receives each context's share.
float rtl_attention_measure(const Code2vec *attention, const Triple *triples, size_t count, float *shares);
