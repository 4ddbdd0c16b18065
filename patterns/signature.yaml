# Raised by src/scanner/stages/publisher.rs, when the policy names publishers.

- id: signature.mismatch
  stage: pipeline
  severity: high
  technique: T1195.002
  title: The files are not the ones that a trusted publisher signed
  advice: Fetch the skill again from its publisher. If it still differs, tell them.

- id: signature.untrusted
  stage: pipeline
  severity: note
  technique: T1553.002
  title: The skill has a signature that leads to no trusted publisher
  advice: It counts as unsigned. If you know the publisher, add their key or root to the policy.

- id: signature.required
  stage: pipeline
  severity: high
  technique: T1195.002
  title: The policy requires a trusted publisher's signature
  advice: Ask the publisher to sign the skill, and add their key or root to the policy.
