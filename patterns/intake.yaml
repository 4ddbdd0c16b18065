# Raised by code in src/worker/package/ and src/skill/from_disk.rs.

- id: package.traversal
  stage: intake
  severity: critical
  technique: T1574
  title: A path leads out of the package
  advice: Unpacked by an ordinary tool, this would write outside the skill. Do not install it.

- id: package.escaping-link
  stage: intake
  severity: critical
  technique: T1005
  title: A link leads out of the skill
  advice: The agent would read a file that is not the skill's. Replace the link with a real file, or leave out the virtual environment that holds it.

- id: package.broken-link
  stage: intake
  severity: high
  technique: T1036
  title: A link leads to nothing, or in a circle
  advice: Replace the link with a real file, or remove it.
  unfinished: true

- id: package.special-file
  stage: intake
  severity: critical
  technique: T1499
  title: A FIFO, socket or device
  advice: A skill holds only files and folders. Remove it.

- id: package.colliding-names
  stage: intake
  severity: critical
  technique: T1036
  title: Two entries have the same name, or differ only in case or Unicode form
  advice: One file could be checked and the other used. Rename or remove one.

- id: package.bad-name
  stage: intake
  severity: critical
  technique: T1036
  title: A file name cannot be shown or created safely
  advice: Rename the file with ordinary visible characters.

- id: package.encrypted
  stage: intake
  severity: critical
  technique: T1027.013
  title: An encrypted archive
  advice: What cannot be read cannot be checked. Pack it again without a password.

- id: package.damaged
  stage: intake
  severity: critical
  technique: T1027
  title: An archive is cut short or damaged
  advice: Download it again, or pack it again as a zip (stored or deflate) or a tar.gz.

- id: package.no-skill
  stage: intake
  severity: critical
  technique: T1036
  title: No skill found
  advice: A skill is a folder or archive with a SKILL.md that is not empty, or that file alone.

- id: package.unreadable
  stage: intake
  severity: high
  technique: T1564
  title: Something could not be read
  advice: Check that the path exists and that this user may read all of it, then try again.
  unfinished: true

- id: package.name-encoding
  stage: intake
  severity: high
  technique: T1036
  title: A file name is not saved as UTF-8
  advice: Nothing says which encoding it is in. Rename the file, or pack the archive again with a tool that writes UTF-8 names.
  unfinished: true

- id: package.named-file-left-out
  stage: intake
  severity: high
  technique: T1195.001
  title: The skill names a file that cannot be delivered with it
  advice: It would not work without that file. Put the file in the skill, or approve the skill without it.

- id: package.name-in-use
  stage: intake
  severity: high
  technique: T1036.005
  title: Two skills of one collection have the same name
  advice: The later one would replace the earlier. Rename one of them.

- id: package.unchecked-dependencies
  stage: intake
  severity: high
  technique: T1195.001
  title: A folder of installed dependencies is unchecked
  advice: The agent could run what is in it. Delete the folder or move it out of the package, and install the dependencies yourself. If the package is your own work, scan --own leaves out .venv and node_modules.
  unfinished: true

- id: limit.exceeded
  stage: intake
  severity: high
  technique: T1499
  title: Too large or too deep to check
  advice: Make the skill smaller (leave out .git and installed packages), or raise the limit with --limit NAME=VALUE if you trust its source.
  unfinished: true
