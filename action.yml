name: tokenproof
description: Check a token-counting server against the API's rules, or say which counts moved between two tokenizers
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
  old:
    description: With `new`, runs `tokenproof diff OLD NEW` in place of a check. A baseline, a URL, a model folder or a hub repo.
    default: ""
  new:
    description: The other side of the diff.
    default: ""
  options:
    description: Further options of `tokenproof check` or `tokenproof diff`, one on each line.
    default: ""
outputs:
  reports:
    description: The folder that holds report.json, report.md, report.html and, after a check, junit.xml.
    value: ${{ steps.check.outputs.reports }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.15"
        update-environment: false
    - name: Install tokenproof apart from the project
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/tokenproof"
        "$RUNNER_TEMP/tokenproof/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - id: check
      name: Run tokenproof
      shell: bash
      env:
        TOKENPROOF_API_KEY: ${{ inputs.api-key }}
        TARGET: ${{ inputs.target }}
        CONFIG: ${{ inputs.config }}
        OLD: ${{ inputs.old }}
        NEW: ${{ inputs.new }}
        OPTIONS: ${{ inputs.options }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/tokenproof-reports.XXXXXX")
        echo "reports=$reports" >> "$GITHUB_OUTPUT"
        refuse() { echo "::error::$1"; exit 2; }
        if [ -n "$OLD$NEW" ]; then
          if [[ -z $OLD || -z $NEW ]]; then refuse "Give both old and new."; fi
          if [ -n "$TARGET" ]; then refuse "Give target, or old and new, but not both."; fi
          options=(diff "$OLD" "$NEW")
        else
          if [[ -z $TARGET$CONFIG && $OPTIONS != *--baseline* ]]; then refuse "Give target, config, or old and new."; fi
          options=(check "--junitxml=$reports/junit.xml")
          if [ -n "$TARGET" ]; then options+=("--target=$TARGET"); fi
        fi
        options+=("--report=$reports/report."{json,md,html})
        if [ -n "$CONFIG" ]; then options+=("--config=$CONFIG"); fi
        while IFS= read -r option; do
          if [ -n "$option" ]; then options+=("$option"); fi
        done <<< "$OPTIONS"
        status=0
        "$RUNNER_TEMP/tokenproof/bin/tokenproof" "${options[@]}" || status=$?
        if [ -f "$reports/report.md" ]; then
          cat "$reports/report.md" >> "$GITHUB_STEP_SUMMARY"
        else
          echo "## tokenproof wrote no report (exit status $status): the step's log says why" >> "$GITHUB_STEP_SUMMARY"
        fi
        exit "$status"
