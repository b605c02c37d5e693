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
  base:
    description: The git ref whose merge base the site must not fall behind. If sitetape.toml has one, the event decides.
    required: false
  setup:
    description: A shell command that readies the base's checkout, such as `npm ci`
    required: false
  history:
    description: A folder for the recordings of a scheduled watch. The action keeps it between runs.
    required: false
  update:
    description: With `history`, whether this recording becomes the green one
    default: "false"
  issue:
    description: With `history`, whether to keep an issue up to date
    default: "true"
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
    description: Keeps this run's comment, issue, caches and artifacts apart from those of another use of the action
    required: false
  comment:
    description: Whether to keep a comment on the pull request
    default: "true"
  token:
    description: For the comment, the issue and fetching the base. The site's commands never get it.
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
  report:
    description: The path of the result as JSON
    value: ${{ steps.check.outputs.report }}

# Inputs travel in the environment, so no shell reads them as code. The step that runs the site's commands has no token.
# No cache or artifact decides the result, so their steps may fail. Enterprise Server lacks these artifacts altogether.
runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" prepare
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_SITE: ${{ inputs.site }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_START: ${{ inputs.start }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_ARGS: ${{ inputs.args }}

    - id: version
      if: inputs.binary == ''
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" version
    - id: program
      if: inputs.binary == ''
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.version.outputs.folder }}
        key: ${{ steps.version.outputs.key }}
    - if: inputs.binary == '' && steps.program.outputs.cache-hit != 'true'
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" install
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - if: inputs.binary == '' && steps.program.outputs.cache-hit != 'true'
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.version.outputs.folder }}
        key: ${{ steps.version.outputs.key }}

    - id: base
      if: steps.prepare.outputs.base-key != ''
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.base-folder }}
        key: ${{ steps.prepare.outputs.base-key }}
        restore-keys: ${{ steps.prepare.outputs.base-key }}
    - if: inputs.history != ''
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.history-folder }}
        key: ${{ steps.prepare.outputs.history-key }}
        restore-keys: ${{ steps.prepare.outputs.history-name }}.
    - id: spare
      if: inputs.history != ''
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" find-spare
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_SITE: ${{ inputs.site }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_HISTORY: ${{ inputs.history }}
    - if: steps.spare.outputs.run != ''
      continue-on-error: true
      uses: actions/download-artifact@v8
      with:
        name: ${{ steps.prepare.outputs.history-name }}
        path: ${{ steps.prepare.outputs.history-folder }}
        run-id: ${{ steps.spare.outputs.run }}
        github-token: ${{ inputs.token }}

    - id: check
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" check
      env:
        INPUT_SITE: ${{ inputs.site }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_UPDATE: ${{ inputs.update }}
        INPUT_START: ${{ inputs.start }}
        INPUT_MAY_START: ${{ steps.prepare.outputs.may-start }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_BASE: ${{ steps.prepare.outputs.base }}
        INPUT_BASE_FOLDER: ${{ steps.prepare.outputs.base-folder }}
        INPUT_BASE_KEY: ${{ steps.prepare.outputs.base-key }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BINARY: ${{ inputs.binary }}

    - if: ${{ !cancelled() && steps.check.outputs.base-key != '' && steps.check.outputs.base-key != steps.base.outputs.cache-matched-key }}
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.base-folder }}
        key: ${{ steps.check.outputs.base-key }}
    - if: ${{ !cancelled() && steps.check.outputs.has-history == 'true' }}
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.history-folder }}
        key: ${{ steps.prepare.outputs.history-key }}
    - if: ${{ !cancelled() && steps.check.outputs.has-history == 'true' && (github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com')) }}
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.prepare.outputs.history-name }}
        path: ${{ steps.prepare.outputs.history-folder }}
        include-hidden-files: true
        retention-days: 35
        overwrite: true
    - if: ${{ !cancelled() && steps.check.outputs.cassette != '' && (github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com')) }}
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.prepare.outputs.name }}
        path: ${{ steps.check.outputs.cassette }}
        overwrite: true

    - if: ${{ !cancelled() && steps.check.outputs.summary != '' && steps.prepare.outputs.pull-request != '' && inputs.comment == 'true' }}
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" comment
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_NAME: ${{ steps.prepare.outputs.name }}
        INPUT_PULL_REQUEST: ${{ steps.prepare.outputs.pull-request }}
        INPUT_SUMMARY: ${{ steps.check.outputs.summary }}
    - if: ${{ !cancelled() && steps.check.outputs.alerts != '' && steps.prepare.outputs.pull-request == '' && inputs.issue == 'true' }}
      shell: bash
      run: node "$GITHUB_ACTION_PATH/packages/action/main.mjs" issue
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_IS_WORKFLOW_TOKEN: ${{ inputs.token == github.token }}
        INPUT_NAME: ${{ steps.prepare.outputs.name }}
        INPUT_ALERTS: ${{ steps.check.outputs.alerts }}
