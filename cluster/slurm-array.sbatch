#!/bin/bash
# Run a campaign as a Slurm job array, a shard in each task, without Ray. See docs/cluster.md.
#
#     sbatch --array 1-20 cluster/slurm-array.sbatch 20 spec.toml --out study
#     distbn campaign merge study --out study
#
# Submit it from an environment that has distbn, on a disk that every node sees.
#
#SBATCH --job-name=distbn
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=2G
#SBATCH --time=04:00:00
set -euo pipefail

# Not the array's size, so that `--array 3,7` repeats two of the same shards.
shards=${1:?Give the number of shards, and then the arguments of distbn campaign run}
shard=${SLURM_ARRAY_TASK_ID:?Submit it with --array 1-$shards}
exec distbn campaign run "${@:2}" --shard "$shard/$shards"
