# Raised by code in src/worker/rebuild/reword/.

- id: rebuild.not-reworded
  stage: rebuild
  severity: high
  technique: T1204
  title: A passage that needs rewording did not get it
  advice: Read the passage and decide on it, or send the skill again with a stronger model or more time.

- id: rebuild.not-language
  stage: rebuild
  severity: high
  technique: T1027
  title: Prose that is not natural language
  advice: Such a string can be tuned to steer a model, and cannot be reworded. Remove it, or mark it as code if it is code.

- id: rebuild.nothing-reworded
  stage: rebuild
  severity: medium
  technique: T1204
  title: The model reworded nothing, so the author's words are delivered
  advice: Run `doctor --models`, then choose a stronger model or raise reword_seconds.
