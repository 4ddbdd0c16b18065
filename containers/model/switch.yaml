# Compose has no conditions, so Ollama's services in compose.yaml extend the one of these that the
# settings spell: the level, and "-elsewhere" if an endpoint is set. A service in a profile that
# nobody turns on is not pulled, built or started.
services:
  model: {}
  model-elsewhere: &unused
    profiles: [unused]
  structural: *unused
  structural-elsewhere: *unused
