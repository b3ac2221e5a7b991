- id: skillwarden
  name: skillwarden
  description: Check each skill that has a changed file, for errors and signs of harm.
  language: python
  entry: skillwarden check --fail-on high
  # Ends the options, as a file's name may begin with a hyphen.
  args: ["--"]
  types_or: [file, symlink]
  types: []
  # Or a skill whose files fall into two batches is checked twice.
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: skillwarden-all
  name: skillwarden (every skill)
  description: Check every skill in the repository, also after a commit that only deletes files.
  language: python
  entry: skillwarden check --fail-on high .
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: skillwarden-fix
  name: skillwarden fix
  description: Mend what has one right answer in each skill that has a changed file.
  language: python
  entry: skillwarden fix --yes
  args: ["--"]
  types_or: [file, symlink]
  types: []
  require_serial: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
