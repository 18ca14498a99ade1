# Copy this to .github/workflows/. It fails a pull request that makes an estimator worse.
name: Variance gate
on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4

      # In a project of your own, build the program that calls varbench::main here, and run that below.
      - name: Build
        shell: bash
        run: |
          source tools/packages.sh
          require build
          build build

      - name: Compare with the baseline
        run: >
          build/bin/varbench check .ci/baseline.json
          --markdown "$GITHUB_STEP_SUMMARY" --junit gate.xml -o report.json

      - name: Keep the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: variance-gate
          path: |
            gate.xml
            report.json
