#!/usr/bin/env bash
# Trains models/code2vec.model on every RTL design of the corpus, the clean twins included. A small sample of
# an infected design often misses its Trojan and then looks like its twin, so each step sees more contexts.
set -euo pipefail
"$HTSCAN" train "$HTSCAN_CORPUS/rtl.tsv" --method code2vec --set contexts=4000 -o models/code2vec.model
