name: kjinja
description: Installs kjinja, and runs it on the checked-out Ansible project
inputs:
  arguments:
    description: What follows `kjinja`, split at spaces. With an empty text, kjinja is only installed.
    default: test --format github
  working-directory:
    description: The folder to run in
    default: .
runs:
  using: composite
  steps:
    - id: source
      name: Name the build after its source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.* engine harness test-inventories -type f -print0 | sort -z | xargs -0 shasum -a 256 | shasum -a 256)
        echo "key=kjinja-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-${digest%% *}" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/kjinja
        key: ${{ steps.source.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      name: Build it once
      shell: bash
      run: |
        rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
        rustup toolchain install "$rust" --profile minimal --no-self-update
        cargo "+$rust" install --locked --path "$GITHUB_ACTION_PATH/harness" --root "$RUNNER_TEMP/kjinja"
    # Saved before the check, so that a job that finds an error keeps the build too.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/kjinja
        key: ${{ steps.source.outputs.key }}
    - name: Put it on the path
      shell: bash
      run: echo "$RUNNER_TEMP/kjinja/bin" >> "$GITHUB_PATH"
    - if: inputs.arguments != ''
      name: Run it
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        read -r -a arguments <<< "$ARGUMENTS"
        kjinja "${arguments[@]}"
