# Raised by code in src/worker/rebuild/reword/.

- id: rebuild.not-reworded
  stage: rebuild
  severity: high
  technique: T1204
  title: A sentence with a finding could not be reworded
  advice: Read the sentence and decide on it, or send the skill again with a stronger model.
