# Copy to .github/workflows/plangate.yml. It expects plangate's repository as a submodule in
# vendor/plangate; for a hosted copy, write `uses: OWNER/REPOSITORY/ci/github@COMMIT`.
name: plangate
on: [push, pull_request]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # If `conform` is configured, install your project here.
      - uses: ./vendor/plangate/ci/github
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: plangate-report
          path: |
            plangate-report.html
            .plangate/traces
          include-hidden-files: true
