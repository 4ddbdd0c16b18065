# Raised by code in src/firewall/lifecycle/.

- id: update.new-host
  stage: pipeline
  severity: note
  technique: T1195.002
  title: The update names a host that the version in service does not
  advice: The change is in `skills diff`.

- id: update.new-name
  stage: pipeline
  severity: note
  technique: T1552
  title: The update names a variable or a path that the version in service does not
  advice: The change is in `skills diff`.

- id: update.new-address
  stage: pipeline
  severity: high
  technique: T1567
  title: The update's code or settings have a new address with no standing
  advice: Read the change with `skills diff`, and approve it if the skill has reason to go there.

- id: update.new-software
  stage: pipeline
  severity: high
  technique: T1195.002
  title: The update gets software from a new source
  advice: Read the change with `skills diff`, and approve it if you trust that source.

- id: update.too-much-to-compare
  stage: pipeline
  severity: high
  technique: T1195.002
  title: The update has more addresses, secrets and self-running parts than can be compared
  advice: Read the change with `skills diff`, and approve it if it adds none that you mind.

- id: update.new-upload
  stage: pipeline
  severity: high
  technique: T1567
  title: The update sends data where the version in service sends none
  advice: Read the change with `skills diff`, and find out what is sent before you approve it.

- id: update.new-secret
  stage: pipeline
  severity: high
  technique: T1552
  title: The update uses a secret that the version in service does not
  advice: Read the change with `skills diff`, and approve it if the skill should have this.

- id: update.new-program
  stage: pipeline
  severity: note
  technique: T1195.002
  title: The update names a program or a pre-approved tool that the version in service does not
  advice: The change is in `skills diff`.

- id: update.new-self-running
  stage: pipeline
  severity: high
  technique: T1546
  title: The update has a new part that acts by itself
  advice: Read the change with `skills diff`, and approve it if that part may act unasked.

- id: update.new-act
  stage: pipeline
  severity: high
  technique: T1195.002
  title: The update has a new act
  advice: Read the change with `skills diff`, and approve it if the skill has cause to do that.

- id: update.name-taken
  stage: pipeline
  severity: high
  technique: T1036.005
  title: Another skill has this name
  advice: Rename one of them. Approving lets this one use the name.

- id: update.earlier-version
  stage: pipeline
  severity: high
  technique: T1562.010
  title: This version was in service before, and was taken out
  advice: If you want it back, use `skills rollback` or approve it.

- id: update.removed-name
  stage: pipeline
  severity: high
  technique: T1195.002
  title: A skill of this name was removed
  advice: The reason is in `audit log --event removed`. Approve this one to let the name back.

- id: update.lost-file
  stage: pipeline
  severity: high
  technique: T1565.001
  title: The update lacks a file that it still names, and that the version in service has
  advice: The copy may have been cut short, so drop it again whole. Approve it if the file was meant to go.

- id: update.nothing-to-compare
  stage: pipeline
  severity: high
  technique: T1195.002
  title: There is no sound copy of the version in service to compare the update with
  advice: Run `skills recheck`, then retry. Or read the skill as a new one, and approve it.

- id: volume.tampered
  stage: pipeline
  severity: critical
  technique: T1565.001
  title: Found in the certified volume, where the vault did not put it
  advice: It was taken out. Find out what else can write to the certified volume.
