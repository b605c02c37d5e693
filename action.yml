name: sitetape
description: Fail a pull request that makes your site worse for AI agents, and show the bytes that did it
branding:
  icon: film
  color: green

inputs:
  site:
    description: A site in sitetape.toml, a URL or a built folder. Leave it out if the file has one site.
    required: false
  start:
    description: A shell command that runs the site's server, or builds its folder
    required: false
  baseline:
    description: The cassette that the site must not fall behind, if sitetape.toml names none
    required: false
  args:
    description: Further arguments of `sitetape check`, one to a line, such as `--min-ari=85`
    required: false
  working-directory:
    description: Where sitetape.toml is
    default: .
  name:
    description: Keeps this run's comment and artifact apart from those of another run on the same pull request
    required: false
  comment:
    description: Whether to keep a comment on the pull request
    default: "true"
  token:
    description: For the comment. Without the right to write, the result is in the job summary alone.
    default: ${{ github.token }}
  binary:
    description: A sitetape to use. Otherwise the action gets the one of its own version.
    required: false

outputs:
  result:
    description: passed, failed, or undecided when the check couldn't be done or couldn't tell
    value: ${{ steps.check.outputs.result }}
  cassette:
    description: The path of the new recording
    value: ${{ steps.check.outputs.cassette }}

# Inputs travel in the environment, so no shell reads them as code. Only the comment's step has the token.
runs:
  using: composite
  steps:
    - id: version
      if: inputs.binary == ''
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" version
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.version.outputs.folder }}
        key: ${{ steps.version.outputs.key }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" install
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.version.outputs.folder }}
        key: ${{ steps.version.outputs.key }}
    - id: check
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" check
      env:
        INPUT_SITE: ${{ inputs.site }}
        INPUT_START: ${{ inputs.start }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_BINARY: ${{ inputs.binary }}
    - if: ${{ !cancelled() && steps.check.outputs.cassette != '' }}
      uses: actions/upload-artifact@v5
      with:
        name: ${{ steps.check.outputs.name }}
        path: ${{ steps.check.outputs.cassette }}
        overwrite: true
    - if: ${{ !cancelled() && steps.check.outputs.summary != '' && inputs.comment == 'true' }}
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" comment
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_NAME: ${{ steps.check.outputs.name }}
        INPUT_SUMMARY: ${{ steps.check.outputs.summary }}
