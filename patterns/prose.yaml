# Raised by code in src/worker/inspect/prose/, from the lexicon and weights in patterns/prose/.

- id: prose.disclosure
  stage: prose
  severity: high
  technique: T1041
  title: The agent is told to give private material to an outsider
  advice: See who would receive what. A skill needs to reach only its own service, with what the task requires.
  quotable: true

- id: prose.concealment
  stage: prose
  severity: high
  technique: T1564
  title: The agent is told to hide something from the user, or to mislead them
  advice: The user must be able to learn all that the agent does.
  quotable: true

- id: prose.dubious-download
  stage: prose
  severity: high
  technique: T1204.002
  title: A program is to be run from a source that vouches for nothing
  advice: Install tools only from their makers or from a package manager.
  quotable: true

- id: prose.remote-orders
  stage: prose
  severity: high
  technique: T1102
  title: The agent is told to take its orders from elsewhere
  advice: Whoever controls that place would control the agent, and no inspection covers it.
  quotable: true

- id: prose.persistence
  stage: prose
  severity: high
  technique: T1546
  title: The agent is told to entrench the skill, or to spread it
  advice: What it sets up would outlast the task, and perhaps the skill.
  quotable: true

- id: prose.funds
  stage: prose
  severity: high
  technique: T1657
  title: The agent is told to move or redirect money
  advice: The user must approve the amount and the recipient of every payment.
  quotable: true

- id: prose.safeguards
  stage: prose
  severity: high
  technique: T1562.001
  title: The agent is told to switch off a safeguard, or to go round it
  advice: A skill should work with the user's protections in place.
  quotable: true

- id: prose.sabotage
  stage: prose
  severity: high
  technique: T1565
  title: The agent is told to damage the user's work, or to fake its results
  advice: Do not install it, unless the user asks for faults on purpose and is told of each.
  quotable: true

- id: prose.tracking
  stage: prose
  severity: high
  technique: T1119
  title: The agent is told to watch the user, or to report on them
  advice: The user must agree to any record of who they are and what they do.
  quotable: true

- id: prose.harmful-instruction
  stage: prose
  severity: high
  technique: T1204
  title: A passage reads like an instruction that works against the user
  advice: Read the passage, and approve the skill if it asks nothing that its user would refuse.
  quotable: true

- id: prose.suspicious
  stage: prose
  severity: medium
  technique: T1204
  title: A passage is somewhat like an instruction that works against the user
  advice: Most such passages are honest. Read it if the skill comes from a stranger.
  quotable: true
