#!/usr/bin/env bash
# Regenerate everything in results/ from real runs. It resumes, since finished cells are kept in results/cells/.
#
#     results/make.sh [STEP...]
#
# JOBS limits the cells that run at a time. MNIST and FASHION may name folders of IDX files; otherwise the
# datasets are downloaded. Give them as relative paths, since a path becomes part of the dataset's label.
set -euo pipefail
cd "$(dirname "$0")/.."
export COLUMNS=200

list() { local IFS=, && echo "$*"; }

QUICK=unbend,mle,mada,mom,tle,ess,lpca,ca-pca,abid,twonn,gride,mind-ml,abide,geomle,danco,knn,corrdim,regdim,ecap,edp
QUICK+=,ambient,pca-rank
# Those that share a denoiser go into one command. The second three are slow to read it in many coordinates.
DENOISERS=cascade,tangent,flipd,lhsd,lhsd-paper,denoising-loss
SLOW_READERS=nb,nb-paper,flipd-paper
# The rivals as `make tune` chose them.
POOLED=$(list {mle,mada,tle,ess,abid}:k=50:pool=30:round=true {mom,lpca,ca-pca}:k=20:pool=30:round=true)
ROUNDED=$(list {twonn:discard=0.25,gride:k=16,{mind-ml,danco,ecap,edp,abide}:k=20,regdim:k=10,knn:k=5}:round=true)
ROUNDED+=,$(list {geomle:k=40,corrdim:window=auto}:round=true)
POOLED_DENOISERS=$(list {lhsd-paper,denoising-loss}:pool=30:round=true)
ORACLES=$(list {flipd-paper,lhsd-paper,denoising-loss}:sigma=0.02+0.03+0.045+0.07+0.1+0.14+0.2+0.3+0.45)
EVERYWHERE=unbend,cascade,tangent,lhsd-paper,mle,twonn,ess,abid,ambient,pca-rank,ess:k=50:pool=30:round=true
# The figures leave out most tuned forms and the oracles, which would crowd them.
FIELD=cascade,unbend,tangent,flipd,nb,lhsd,flipd-paper,nb-paper,lhsd-paper,lidl,mle,tle,ess,lpca,ca-pca,abid
FIELD+=,twonn,abide,geomle,danco,corrdim,mle:k=50:pool=30:round=true,mom:k=20:pool=30:round=true
MNIST=mnist:n=5000${MNIST:+:path=$MNIST}
FASHION=fashion-mnist:n=5000${FASHION:+:path=$FASHION}

# A failed cell is a result, and the tables show it.
run() { lidbench run "$@" ${JOBS:+--jobs "$JOBS"} >/dev/null || [ $? = 1 ]; }
table() { lidbench report "$@" --format markdown && echo; }

paper() {
  local store=results/cells/paper
  run --suite table1 --estimators ecap,edp,mle,corrdim:window=closest,regdim,lidl --seeds 3 --out $store
  run --suite table1 --estimators lidl-nsf,lidl-paper --seeds 1 --out $store
  run --suite table2 --seeds 2 --out $store
  run --suite lollipop --estimators unbend,lidl,mle --seeds 3 --out $store
  {
    printf '## Three seeds, and one of `lidl-nsf` and `lidl-paper`\n\n'
    table $store --suite table1 --with-published --transpose
    table $store --suite table1 --metric relative-mae --transpose
    table $store --suite table1 --metric time --estimators lidl,lidl-nsf,lidl-paper --seeds 1 --transpose
    printf '## The baselines over 100 seeds\n\n'
  } >results/table1.md
  {
    table $store --suite table2 --with-published
    echo "These sets are flat, so LIDL's exact whitening solves them by itself. The scaling curves have curved sets."
  } >results/table2.md
  table $store --suite lollipop --by-part >results/lollipop.md
  run --suite table1 --estimators ecap,edp,mle,corrdim:window=closest,regdim --seeds 100 --out results/cells/baselines
  table results/cells/baselines --with-published --transpose >>results/table1.md
  lidbench plot scaling $store --suite table1 --to results/table1.png
  lidbench plot points $store --suite lollipop --to results/lollipop.png
}

scaling() {
  local store=results/cells/scaling
  run --suite scaling --estimators unbend,tangent,lidl,mle,twonn,ess --seeds 1 --out $store
  lidbench plot scaling $store --to results/scaling.png
  lidbench plot scaling $store --metric time --to results/scaling-time.png
  table $store >results/scaling.md
}

images() {
  local store=results/cells/images
  run --estimators lidl-glow,tangent,mle,ess --datasets blobs:dims=2+6+2-4-8 --seeds 1 --out $store
  run --estimators lidl-glow --datasets "$MNIST,$FASHION" --seeds 1 --out $store
  { table $store --by-part && table $store --datasets blobs --metric mae; } >results/images.md
  for kind in gallery ecdf; do
    lidbench plot $kind $store --datasets mnist,fashion-mnist --to results/$kind.png
  done
}

# docs/reports.md says who gets how many seeds, and who is left out for time.
leaderboard() {
  local store=results/cells/leaderboard open=(--suite={table1,manifolds,holdout,stress,mixtures,lifelike,strata})
  local once=(--seeds 1 --out $store)
  run --suite outside --estimators $QUICK,$DENOISERS,$SLOW_READERS,$POOLED,$ROUNDED,$POOLED_DENOISERS,$ORACLES "${once[@]}"
  run --suite outside --estimators $QUICK,$DENOISERS,nb-paper,$POOLED --seeds 3 --out $store
  run --suite paired --estimators $QUICK,$DENOISERS "${once[@]}"
  run "${open[@]}" --estimators $QUICK,$DENOISERS,$SLOW_READERS,$POOLED "${once[@]}"
  run --suite={table1,manifolds} --estimators $QUICK --seeds 3 --out $store
  run "${open[@]}" --suite={outside,paired} --estimators lidl,lidl-gmm "${once[@]}"
  run --suite leaderboard --estimators $EVERYWHERE "${once[@]}"
}

boards() {
  local store=results/cells/leaderboard
  {
    printf '# Leaderboard\n\n'
    lidbench leaderboard $store --by-suite --format markdown --to results/leaderboard.html \
      --summaries lidbench/report/published.json
  } >results/leaderboard.md
  local sealed=($store --suite outside --estimators $FIELD)
  lidbench plot pareto "${sealed[@]}" --board per-point --to results/pareto.png
  lidbench plot heatmap "${sealed[@]}" --board whole-dataset --to results/heatmap.png
  lidbench plot cd "${sealed[@]}" --board per-point --to results/cd.png
  lidbench plot heatmap $store --by-suite --estimators $EVERYWHERE --board per-point --to results/suites.png
}

# The suite lifelike has put this file in the cache.
example() {
  local cache=$(python -c 'import pooch; print(pooch.os_cache("lidbench"))')
  lidbench estimate "$cache/pointsCycloOctane.mat" --plot results/estimate.png
}

spectrum() { python results/spectrum.py results/spectrum.png; }

for step in ${@:-paper scaling images leaderboard boards example spectrum}; do "$step"; done
