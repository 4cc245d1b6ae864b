#!/bin/sh
# Scans a manifest in shares: sbatch slurm-array.sh designs.tsv; then cat results-*.jsonl
#SBATCH --array=1-16
#SBATCH --cpus-per-task=4
htscan scan "$1" --shard "$SLURM_ARRAY_TASK_ID" --shards "$SLURM_ARRAY_TASK_COUNT" \
    --jobs "$SLURM_CPUS_PER_TASK" -o "results-$SLURM_ARRAY_TASK_ID.jsonl"
# A verdict is a result; only an error fails the task.
[ $? != 2 ]
