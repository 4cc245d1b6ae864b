# Gates each delivery under vendor/. Copy it to .github/workflows/, and keep the .deb from `make package`
# under tools/. Protect review/ with CODEOWNERS, so that a delivery cannot bring its own waivers.
name: htscan
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  scan:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y ./tools/htscan_*.deb

      # Any status but 0 fails the job: a finding, an error, or a part that was not read.
      - name: Scan
        run: htscan scan vendor --waivers review/waivers.txt --format sarif -o htscan.sarif

      - name: Write the evidence for a reviewer
        if: failure()
        run: htscan scan vendor --waivers review/waivers.txt --witness-dir evidence --format html -o report.html || true
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: htscan
          path: |
            report.html
            evidence

      - uses: github/codeql-action/upload-sarif@v3
        if: always() && hashFiles('htscan.sarif') != ''
        with:
          sarif_file: htscan.sarif
