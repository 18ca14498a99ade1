#!/bin/sh
#SBATCH --job-name=varbench
#SBATCH --requeue
#SBATCH --open-mode=append
# With --resume, a task that Slurm requeues, or that is submitted again, keeps the cells that it had finished.
suite=$1 shards=$2 folder=$3
exec "${VARBENCH:-varbench}" run "$suite" --shard "$SLURM_ARRAY_TASK_ID/$shards" --resume \
  --threads "${SLURM_CPUS_PER_TASK:-1}" -o "$folder/$SLURM_ARRAY_TASK_ID-of-$shards.json"
