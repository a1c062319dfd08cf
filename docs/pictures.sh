#!/usr/bin/env bash
# Regenerates the README's pictures. Needs TeX, and pdftoppm from poppler-utils.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

../run lindley prove negbin-limit --detail sketch -o "$scratch/proof.pdf"
pdftoppm -png -singlefile -r 110 -x 70 -y 85 -W 780 -H 680 "$scratch/proof.pdf" proof
../run lindley figure 9 --format pdf -o "$scratch"
pdftoppm -png -singlefile -scale-to-x 780 -scale-to-y -1 "$scratch/figure-9.pdf" paradox
