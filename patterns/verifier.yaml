# Raised by code in src/worker/inspect/verifier/. See docs/detection.md.

- id: verifier.opaque-blob
  stage: verifier
  severity: high
  technique: T1027.009
  title: Encoded data that decodes to nothing known
  advice: What cannot be read cannot be checked. Ship the data as a file of its own, in a common format.

- id: verifier.control-character
  stage: verifier
  severity: high
  technique: T1036.002
  title: A character that makes the line look other than it reads
  advice: Remove it. In a string, write it as an escape such as \033 or \u202e.

- id: verifier.encoding
  stage: verifier
  severity: high
  technique: T1027
  title: Text that is not saved as UTF-8
  advice: Nothing says which encoding it is in, so it cannot be read reliably. Save the file as UTF-8.

- id: verifier.hidden-characters
  stage: verifier
  severity: high
  technique: T1027.018
  title: Invisible characters that could carry a message
  advice: A model reads them and a person does not. Remove them, or type the line again.

- id: verifier.packed-code
  stage: verifier
  severity: high
  technique: T1027.002
  title: Minified, packed or obfuscated code
  advice: Ship the readable source, or name the package as a dependency.

- id: verifier.coding-cookie
  stage: verifier
  severity: high
  technique: T1027
  title: Python would read other text than was checked
  advice: Save the file as UTF-8 and remove the coding line.

- id: verifier.executable
  stage: verifier
  severity: high
  technique: T1204.002
  title: A compiled program or bytecode
  advice: What it does cannot be checked. Ship the source instead, and delete any __pycache__.

- id: verifier.unknown-format
  stage: verifier
  severity: high
  technique: T1027
  title: A binary file in no known format
  advice: Remove it, or save it again as text, an image, a PDF, a font, a media file or a zip.

- id: verifier.disguised-binary
  stage: verifier
  severity: high
  technique: T1036.008
  title: A binary file under the name of a script or of Markdown
  advice: It would be run or read as text that was never checked as text. Give it its proper extension.

- id: verifier.active-content
  stage: verifier
  severity: high
  technique: T1204.002
  title: A document that can act when it is opened
  advice: This file is delivered as it is. Export it again without scripts, macros, attachments or a password.

- id: verifier.unfinished
  stage: verifier
  severity: high
  technique: T1499
  title: A file costs too much to read to its end
  advice: Split the file, or save it again in a plainer form.
  unfinished: true
