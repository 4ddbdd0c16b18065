# Raised by code in src/worker/download.rs and src/vault/origins.rs.

- id: download.not-as-listed
  stage: intake
  severity: critical
  technique: T1195.002
  title: The download is not what the registry lists
  advice: Try once more. If it recurs, tell the registry; the files may have been changed on the way.

- id: download.no-skill
  stage: intake
  severity: critical
  technique: T1195.002
  title: The download holds no skill at that path
  advice: Name the folder that holds SKILL.md, in its exact case, and check the ref.

- id: origin.damaged
  stage: pipeline
  severity: high
  technique: T1565.001
  title: The record of where this drop came from cannot be read
  advice: Fetch the skill again, which writes a new record. Find out what else can write to the origins volume.
  unfinished: true
