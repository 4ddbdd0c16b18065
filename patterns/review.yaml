# Raised by code in src/scanner/review/.

- id: review.malicious
  stage: review
  severity: critical
  technique: T1195.002
  title: The jury finds the skill malicious
  advice: Read the jurors' evidence. If an agent has ever loaded the skill, change the credentials that it could reach.

- id: review.fast-path
  stage: review
  severity: critical
  technique: T1195.002
  title: The skill's triage figures are those of the malicious skills that the fast path was trained on
  advice: Read the findings and the triage signals. No model has seen the skill.

- id: review.contested
  stage: review
  severity: high
  technique: T1195.002
  title: The jury is split
  advice: Read the jurors' reasoning and the lines that they quote, and decide.

- id: review.escalated
  stage: review
  severity: high
  technique: T1195.002
  title: The reviewer finds the skill risky, and there is no jury
  advice: Read the reviewer's answers and the lines that it quotes, and decide.

- id: review.unfinished
  stage: review
  severity: high
  technique: T1499.004
  title: Model review did not finish
  advice: A missing answer is never taken for safe. The review names the cause; mend it and try again, or read the skill.
  unfinished: true
