# Raised by code in src/scanner/, src/firewall/ and src/worker/rebuild/.

- id: worker.failed
  stage: pipeline
  severity: high
  technique: T1499.004
  title: A check did not finish
  advice: An unfinished check is a failed one. `vault-skills doctor` shows whether this machine is the cause. Remove the cause, and try again.
  unfinished: true

- id: daemon.died
  stage: pipeline
  severity: high
  technique: T1499.004
  title: The daemon died with this drop in hand, and again when it tried it alone
  advice: Give the daemon more memory, or find what ended it. Then `quarantine retry` sends the drop through.
  unfinished: true

- id: rebuild.not-equivalent
  stage: rebuild
  severity: high
  technique: T1027
  title: A file cannot be rebuilt without changing what it means
  advice: Simplify the unusual construct in this file and send the skill again.
  unfinished: true

- id: rebuild.new-capability
  stage: rebuild
  severity: high
  technique: T1027
  title: The rebuilt skill reaches something that the original did not show
  advice: Hidden text was splitting a name or an address. Read the original's source.

- id: publish.check-failed
  stage: pipeline
  severity: high
  technique: T1565.001
  title: What was published is not what was signed
  advice: It was withdrawn. Find out what else can write to the certified volume.
  unfinished: true

- id: own.suppression-too-long
  stage: pipeline
  severity: high
  technique: T1562
  title: A suppressed run of more than 50 lines
  advice: Suppress only the lines that need it. Ranges and markers that touch count together.
  unfinished: true

- id: own.bad-suppression
  stage: pipeline
  severity: high
  technique: T1562
  title: A line of .scanignore is not understood
  advice: Write L10 or L10-L20 for lines of SKILL.md, or path/to/file:L10 for another file.
  unfinished: true
