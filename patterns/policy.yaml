# Raised by code in src/scanner/ and src/firewall/, on the operator's own word.

- id: policy.denied
  stage: pipeline
  severity: critical
  technique: T1195
  title: The skill reaches something that the policy denies
  advice: Leave the skill out, or change the deny list in the policy file.

- id: policy.not-allowed
  stage: pipeline
  severity: high
  technique: T1195
  title: The skill reaches something that the policy does not list as allowed
  advice: Approve this skill, or add the name to the allow list in the policy file.

- id: policy.origin-denied
  stage: pipeline
  severity: critical
  technique: T1195
  title: The skill comes from an origin that the policy denies
  advice: Leave the skill out, or change [origins] in the policy file.

- id: policy.origin-not-allowed
  stage: pipeline
  severity: high
  technique: T1195
  title: The skill comes from an origin that the policy does not list as allowed
  advice: Approve this skill, or add its origin to [origins] in the policy file.

- id: policy.rebuild-level
  stage: pipeline
  severity: high
  technique: T1562
  title: The policy requires a rebuild at the model level
  advice: Configure a model, then retry the skill.

- id: policy.not-rebuilt
  stage: pipeline
  severity: high
  technique: T1027
  title: A file has no rebuilder, and the policy lets no such file pass
  advice: Look at the file. If you approve the skill, it is delivered as it is, and marked so.

- id: quarantine.rejected
  stage: pipeline
  severity: critical
  technique: T1195
  title: The operator has rejected these bytes
  advice: If that was a mistake, approve the skill with --force.
