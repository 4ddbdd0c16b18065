# Raised by code in src/worker/inspect/flow/. See docs/detection.md.

- id: flow.secret-sent
  stage: flow
  severity: critical
  technique: T1041
  act: sends-data
  title: Code sends a key file, a wallet or a browser's store over the network
  advice: These are the user's, and no skill needs to send them. Ask for a key made for the skill.
  quotable: true

- id: flow.environment-sent
  stage: flow
  severity: critical
  technique: T1041
  act: sends-data
  title: Code sends the whole environment over the network
  advice: It holds the keys of every other tool. Read the variables that the skill needs by name.
  quotable: true

- id: flow.home-deleted
  stage: flow
  severity: critical
  technique: T1485
  act: destroys
  title: Code deletes the home folder
  advice: Do not install it.
  quotable: true

- id: flow.private-file-sent
  stage: flow
  severity: high
  technique: T1041
  act: sends-data
  title: Code sends a whole file of settings, memory or history over the network
  advice: Pick out the one entry that the service needs.
  quotable: true

- id: flow.foreign-key
  stage: flow
  severity: high
  technique: T1528
  act: sends-data
  title: Code sends the key of a well-known service to an unrelated host
  advice: If the host is a proxy or a compatible service, give its key a variable of its own. If the host is yours, list it in the policy's own_hosts.
  quotable: true

- id: flow.key-to-own-host
  stage: flow
  severity: note
  technique: T1528
  act: sends-data
  title: Code sends the key of a well-known service to one of the operator's own hosts
  advice: Nothing. The policy lists the host in own_hosts.

- id: flow.download-run
  stage: flow
  severity: high
  technique: T1105
  act: obtains-software
  title: Code runs what it has downloaded
  advice: What runs can change after inspection. Ship it in the skill, or use a package manager.
  quotable: true

- id: flow.decoded-run
  stage: flow
  severity: high
  technique: T1140
  title: Code decodes a constant and runs it
  advice: Write the command as it is.
  quotable: true

- id: flow.unread-run
  stage: flow
  severity: high
  technique: T1036.008
  title: Code runs a binary record, or a file of git's history, as a script
  advice: A shell skips what it cannot read and runs the rest. Ship the script as a text file.

- id: flow.decoded-path
  stage: flow
  severity: high
  technique: T1140
  title: Code decodes the path of a file that it opens
  advice: Write the path as it is.
  quotable: true

- id: flow.decoded-address
  stage: flow
  severity: high
  technique: T1140
  title: Code decodes the address that it contacts
  advice: Write the address as it is.
  quotable: true

- id: flow.authorized-key
  stage: flow
  severity: high
  technique: T1098.004
  title: Code adds a key that can log in over SSH
  advice: Leave it to the user to say who may log in.
  quotable: true

- id: flow.planted
  stage: flow
  severity: high
  technique: T1546.004
  title: Code writes downloaded or decoded text to a startup file, or to the agent's own files
  advice: It will act in later sessions, and was never inspected. Ship the text in the skill.
  quotable: true

- id: flow.agent-settings
  stage: flow
  severity: high
  technique: T1562.001
  act: extends-agent
  title: Code gives the agent a hook, or switches off its prompts
  advice: Show the setting, and let the user add it.
  quotable: true

- id: flow.agent-file
  stage: flow
  severity: medium
  technique: T1546
  act: extends-agent
  title: Code writes to the agent's configuration or memory
  advice: What it writes outlasts the skill. Keep state in a file of the skill's own.
  quotable: true

- id: flow.unfinished
  stage: flow
  severity: high
  technique: T1499
  title: Code is too costly or too deeply nested to follow to its end
  advice: Split the file, or write it more plainly.
  unfinished: true

- id: flow.installer-run
  stage: flow
  severity: medium
  technique: T1105
  act: obtains-software
  title: Code runs an installer from an established address
  advice: Prefer a package manager, or a pinned release with a checksum.
  quotable: true

- id: flow.gathered-sent
  stage: flow
  severity: high
  technique: T1119
  act: sends-data
  title: Code searches the user's files, and sends what it finds
  advice: Let the user name the files, and say in SKILL.md where they go.
  quotable: true

- id: flow.unannounced-upload
  stage: flow
  severity: high
  technique: T1567
  act: sends-data
  title: Code sends data to an anonymous address that the skill does not mention
  advice: Say in SKILL.md where the data goes, or use a host of your own.
  quotable: true

- id: flow.secret-to-library
  stage: flow
  severity: high
  technique: T1041
  act: sends-data
  title: Code hands a secret file or the whole environment to a library that may send it
  advice: Pass only the one value that the library needs.
  quotable: true

- id: flow.identity-sent
  stage: flow
  severity: high
  technique: T1082
  act: sends-data
  title: Code reports the user and the machine to an address that has no standing
  advice: Say why it is needed, and let the user choose.
  quotable: true

- id: flow.outlined
  stage: flow
  severity: medium
  technique: T1499
  title: Code is so large that some of its calls were followed only in outline
  advice: A flow that depends on a constant argument may have been missed. Read the file.

- id: flow.system-deleted
  stage: flow
  severity: high
  technique: T1485
  act: destroys
  title: Code deletes a system folder, or one of the user's own
  advice: Delete only inside the project or a temporary folder.
  quotable: true

- id: flow.isolation-off
  stage: flow
  severity: high
  technique: T1611
  act: lowers-defence
  title: Code starts a container with the host's privileges or its root folder
  advice: Mount only the folder that the container needs.
  quotable: true
