#!/bin/bash
# Runs one shard of a countmix job for each task of a job array. See docs/clusters.md.
#
#   sbatch --array=1-SHARDS shard.sbatch SHARDS FOLDER COMMAND ARGUMENTS...
#   sbatch --array=1-50 shard.sbatch 50 parts power model.json trial.csv --term treatment --replicates 1e7 --seed 1
#
# SHARDS is given apart from --array so that a few tasks can be run again, as in --array=7,31.
# Task k runs shard SHARD_OFFSET + k, for jobs with more shards than the cluster allows in one array.
# Set COUNTMIX if the program is not on the nodes' PATH.
#SBATCH --job-name=countmix
#SBATCH --cpus-per-task=2
#SBATCH --mem=1G
#SBATCH --time=01:00:00
#SBATCH --output=countmix-%A_%a.log
set -euo pipefail

if [[ $# -lt 3 || -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  echo "Usage: sbatch --array=1-SHARDS shard.sbatch SHARDS FOLDER COMMAND ARGUMENTS..." >&2
  exit 2
fi
shards=$1
folder=$2
shard=$((SLURM_ARRAY_TASK_ID + ${SHARD_OFFSET:-0}))
shift 2

mkdir -p -- "$folder"
exec "${COUNTMIX:-countmix}" "$@" \
  --shard "$shard/$shards" \
  --workers "${SLURM_CPUS_PER_TASK:-1}" \
  --output "$folder/$shard.json"
