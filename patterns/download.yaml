# Raised by code in src/sources/, src/worker/download/, src/worker/lfs.rs, src/skill/origin.rs and src/firewall/vault/origins.rs.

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

- id: download.incomplete
  stage: intake
  severity: high
  technique: T1564
  title: A clone would have files that the download cannot give
  advice: Name a folder that does not have them, or clone the repository and check the clone.
  unfinished: true

- id: package.lfs-pointer
  stage: intake
  severity: high
  technique: T1564
  title: A Git LFS pointer stands in for the real file
  advice: The real file has not been seen. Clone the repository with Git LFS installed, and check the clone.
  unfinished: true

- id: origin.suspicious
  stage: pipeline
  severity: high
  technique: T1195.002
  title: The registry marks this skill as suspicious
  advice: Read the registry's reasons on the skill's page before you approve it.

- id: origin.damaged
  stage: pipeline
  severity: high
  technique: T1565.001
  title: The record of where this drop came from cannot be read
  advice: Fetch the skill again, which writes a new record. Find out what else can write to the origins volume.
  unfinished: true
