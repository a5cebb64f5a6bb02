name: tokenproof
description: Check a token-counting server against the API's rules
inputs:
  target:
    description: Base URL of the server. May be left to the config file.
    default: ""
  api-key:
    description: The server's API key. Pass a secret.
    default: ""
  config:
    description: A tokenproof config file.
    default: ""
  options:
    description: Further options of `tokenproof check`, one on each line.
    default: ""
outputs:
  reports:
    description: The folder that holds report.json, report.md, report.html and junit.xml.
    value: ${{ steps.check.outputs.reports }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install tokenproof apart from the project
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/tokenproof"
        "$RUNNER_TEMP/tokenproof/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - id: check
      name: Check the server
      shell: bash
      env:
        TOKENPROOF_API_KEY: ${{ inputs.api-key }}
        TARGET: ${{ inputs.target }}
        CONFIG: ${{ inputs.config }}
        OPTIONS: ${{ inputs.options }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/tokenproof-reports.XXXXXX")
        echo "reports=$reports" >> "$GITHUB_OUTPUT"
        options=("--junitxml=$reports/junit.xml" "--report=$reports/report."{json,md,html})
        if [ -n "$TARGET" ]; then options+=("--target=$TARGET"); fi
        if [ -n "$CONFIG" ]; then options+=("--config=$CONFIG"); fi
        if [[ -z $TARGET$CONFIG && $OPTIONS != *--baseline* ]]; then echo "::error::Give target or config."; exit 2; fi
        while IFS= read -r option; do
          if [ -n "$option" ]; then options+=("$option"); fi
        done <<< "$OPTIONS"
        status=0
        "$RUNNER_TEMP/tokenproof/bin/tokenproof" check "${options[@]}" || status=$?
        if [ -f "$reports/report.md" ]; then cat "$reports/report.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"
