# A package is judged whole, so both hooks scan the paths in `args`, not the changed files.

- id: vault-skills
  name: vault-skills
  description: Scan this repository's skills and plugins. pre-commit builds the scanner once.
  language: rust
  entry: vault-skills scan --own
  args: [.]
  pass_filenames: false
  always_run: true

- id: vault-skills-system
  name: vault-skills
  description: The same, with the vault-skills that is on PATH.
  language: system
  entry: vault-skills scan --own
  args: [.]
  pass_filenames: false
  always_run: true
