#include "detect/rtl/model.h"

#include "learn/ensemble_file.h"

const char *rtl_model_open(RtlModel *model, const ModelFile *file) {
    *model = (RtlModel){0};
    const char *problem = code2vec_open(&model->attention, file, RTL_ATTENTION);
    return problem ? problem : ensemble_read(&model->trees, file, RTL_TREES, MEASURE_COUNT);
}

void rtl_model_close(RtlModel *model) {
    ensemble_free(&model->trees);
}

float rtl_attention_measure(const Code2vec *attention, const Triple *triples, size_t count, float *shares) {
    if (!count)
        return -ATTENTION_LIMIT;
    float probability = code2vec_score(attention, triples, count, shares);
    return fmaxf(-ATTENTION_LIMIT, fminf(ATTENTION_LIMIT, logf(probability / (1 - probability))));
}
