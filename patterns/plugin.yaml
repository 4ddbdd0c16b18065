# Raised by code in src/worker/package/adapters/, for packages that are not skills.

- id: plugin.part-elsewhere
  stage: intake
  severity: medium
  technique: T1195.002
  title: The package loads code that is not among its files
  advice: That code was not inspected with it. Scan the built package, or the source that is named.

- id: plugin.settings-missing
  stage: intake
  severity: high
  technique: T1546
  title: A manifest takes hooks or servers from a file that is not among the package's own
  advice: Their commands could not be listed. Keep the file in the plugin, outside its skills.
  unfinished: true

- id: plugin.link-not-followed
  stage: intake
  severity: medium
  technique: T1036
  title: A link leads to none of the package's own files
  advice: What it leads to was not read under this name. Check it, or ship a copy.
