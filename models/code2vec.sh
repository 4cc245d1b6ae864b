#!/usr/bin/env bash
# Trains models/code2vec.model on every RTL design of the corpus, the clean twins included.
set -euo pipefail
"$HTSCAN" train "$HTSCAN_CORPUS/rtl.tsv" --method code2vec -o models/code2vec.model
