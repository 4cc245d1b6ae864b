#include "lab/progress.h"

#include "lab/method.h"

void progress_begin(Progress *progress, const char *stage, double total) {
    progress->stage = stage;
    progress->total = total;
    progress->millionths = 0;
    progress_advance(progress, 0);
}

void progress_advance(Progress *progress, double amount) {
    progress->millionths += (uint64_t)(amount * 1e6);
    uint64_t millionths = progress->millionths;
    if (progress->show && progress->total > 0)
        progress->show(progress->context, progress->stage, (double)millionths / 1e6 / progress->total);
}

void training_advance(Training *training, double share) {
    share = MIN_OF(share, 1 - training->share_done);
    training->share_done += share;
    if (training->progress && share > 0)
        progress_advance(training->progress, share);
}
