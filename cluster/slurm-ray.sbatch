#!/bin/bash
# Start Ray over a Slurm allocation, and run one distbn command on it. See docs/cluster.md.
#
#     sbatch --nodes 4 cluster/slurm-ray.sbatch campaign run spec.toml --out study
#
# Submit it from an environment that has distbn, on a disk that every node sees.
#
#SBATCH --job-name=distbn
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=2G
#SBATCH --time=04:00:00
# Two minutes before the limit, distbn is told to save its work and end.
#SBATCH --signal=B:TERM@120
set -euo pipefail
: "${1:?Give the arguments of distbn, such as: campaign run spec.toml --out study}"

# Other users can reach Ray's ports. The token is new for each job, and is in no file or argument.
RAY_AUTH_TOKEN=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
export RAY_AUTH_MODE=token RAY_AUTH_TOKEN
# With these and cluster/slurm.py, Ray tries no address outside the allocation.
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled://
export RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0
# Or a node that is told to end would wait 30 s for the head, which has ended too.
export RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S=0
# Sockets and logs. Each node makes this folder on a disk of its own, and deletes it at the end.
RAY_TMPDIR=$(mktemp -u "${RAY_TMPDIR:-/tmp}/distbn-XXXXXXXX")
export RAY_TMPDIR

step=(python -P -m cluster.slurm)
host=$(scontrol show node "$SLURMD_NODENAME" | grep -oP 'NodeAddr=\K\S+')
head=$("${step[@]}" address "$host")

# Slurm signals the processes of this job's steps, and so spares any other Ray on the nodes.
trap 'scancel --signal=TERM "$SLURM_JOB_ID"; wait' EXIT
DISTBN_HEAD_NODE=$SLURMD_NODENAME srun --export=ALL --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    "${step[@]}" start "$head" >/dev/null &
"${step[@]}" wait "$head"

distbn "$@" --address "$head" &
driver=$!
trap 'kill -TERM "$driver"; wait "$driver"; exit' TERM
wait "$driver"
