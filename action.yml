name: vault-skills
description: Scan agent skills, plugins and bot repositories, and write SARIF for code scanning.
branding:
  icon: shield
  color: green

inputs:
  path:
    description: What to scan, one path to a line.
    default: .
  fail-on:
    description: The least verdict that fails. With blocked, what the firewall would hold passes.
    default: held
  strict:
    description: A high finding fails, whatever fail-on says.
    default: "false"
  own:
    description: Honour .scanignore and scan:ignore markers. Leave it off for others' changes.
    default: "false"
  baseline:
    description: A file from `scan --write-baseline`. Only findings that are not in it fail.
    default: ""
  sarif-file:
    description: Where to write the SARIF. By default, in the runner's temporary folder.
    default: ""
  binary:
    description: An installed vault-skills to use. By default, this action's source is built.
    default: ""

outputs:
  sarif-file:
    description: The SARIF file. It is set whenever the scan ran to its end, passed or not.
    value: ${{ steps.scan.outputs.sarif-file }}

runs:
  using: composite
  steps:
    # Inputs go by way of the environment, so no shell ever reads one as code.
    - id: scan
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_OWN: ${{ inputs.own }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_BINARY: ${{ inputs.binary }}
