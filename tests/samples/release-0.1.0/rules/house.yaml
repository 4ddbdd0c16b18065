- id: house.old-mirror
  stage: pattern
  severity: high
  technique: T1105
  title: A download from the retired mirror
  advice: Use the new one.
  patterns: ['\bmirror\.example\b']
  examples: {matches: ['wget https://mirror.example/a'], passes: ['wget https://new.example/a']}
