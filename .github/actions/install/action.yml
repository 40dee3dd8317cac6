name: Install the workbench
description: Sets up Python, Qt's system libraries and the workbench.

inputs:
  requirements:
    description: The arguments of `pip install`.
    required: true

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        cache: pip
    # install.sh has the one list of the system's packages. Its environment is not used.
    - if: runner.os == 'Linux'
      shell: bash
      run: sh install.sh && rm -r .venv
    - shell: bash
      run: |
        set -o noglob
        python -m pip install --upgrade pip
        python -m pip install ${{ inputs.requirements }}
