name: plangate
description: Runs every check that [tool.plangate] configures, and annotates the findings.
inputs:
  working-directory:
    description: The folder that holds pyproject.toml.
    default: .
  extras:
    description: Extras of plangate to install, such as postgres.
    default: ""
  report:
    description: Where to write the HTML report.
    default: plangate-report.html
runs:
  using: composite
  steps:
    # Into the job's own Python, so that an adapter can import the project.
    - shell: bash
      env:
        EXTRAS: ${{ inputs.extras }}
      run: python -m pip install --quiet "$GITHUB_ACTION_PATH/../..${EXTRAS:+[$EXTRAS]}"
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        REPORT: ${{ inputs.report }}
      run: plangate --output-format github --report "$REPORT"
