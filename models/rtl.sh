#!/usr/bin/env bash
# The default RTL detector. The processors of large.tsv are left out, so that they can test it.
set -euo pipefail
"$HTSCAN" train "$HTSCAN_CORPUS/rtl.tsv" --method rtl -o models/rtl.model
