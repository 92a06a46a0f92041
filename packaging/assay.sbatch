#!/bin/sh
# A Slurm job array whose task K writes FOLDER/K.shard:
#
#     sbatch --wait --array=1-8 assay.sbatch 8 FOLDER inspect samples
#     assay merge FOLDER
#
# N is given twice so that `--array=2,5` can redo shards that are missing. $ASSAY names the command.
#SBATCH --job-name=assay
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

if [ $# -lt 3 ] || [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
    echo "usage: sbatch --array=1-N assay.sbatch N FOLDER COMMAND [ARGUMENT...]" >&2
    exit 2
fi
count=$1
shard=$2/$SLURM_ARRAY_TASK_ID.shard
mkdir -p -- "$2"
shift 2

# If this task fails, an earlier run's shard must not pass for its own.
rm -f -- "$shard"
# A task that is requeued goes on from its journal. `scan` and `bench` have their caches.
case $1 in
inspect) set -- "$@" --resume ;;
refine) set -- "$@" --resume "$shard.journal" ;;
esac
exec "${ASSAY:-assay}" "$@" --shard "$SLURM_ARRAY_TASK_ID/$count" --output "$shard" \
    --jobs "${SLURM_CPUS_ON_NODE:-1}"
