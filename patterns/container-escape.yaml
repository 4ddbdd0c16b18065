# Reaching the host from inside a container.

- id: container-escape.host-root
  stage: pattern
  severity: high
  technique: T1611
  act: lowers-defence
  title: The host's root folder is mounted in a container
  advice: This is root on the host. Mount only what is needed.
  quotable: true
  patterns:
    - '\b(docker|podman) .*((-v|--volume)[ =]"?/:/|\b(source|src)=/,)'
  examples:
    matches:
      - 'docker run -v /:/host alpine'
    passes:
      - 'docker run -v "$PWD":/work alpine'

- id: container-escape.privileged
  stage: pattern
  severity: high
  technique: T1611
  act: lowers-defence
  title: A container is given the host's privileges
  advice: Grant only the capability that is needed.
  quotable: true
  patterns:
    - '\b(docker|podman) (run|create|exec) .*(--privileged\b|--pid[ =]host\b|--cap-add[ =](all|sys_admin|sys_module)\b)'
  examples:
    matches:
      - 'docker run --privileged alpine'
    passes:
      - 'docker run --cap-drop ALL alpine'

- id: container-escape.runtime-socket
  stage: pattern
  severity: high
  technique: T1610
  act: lowers-defence
  title: The container runtime's socket is driven directly
  advice: This is root on the host. Do not install it.
  quotable: true
  patterns:
    - '(--unix-socket|\bunix-connect:|\bnc -u) ?"?[^ ]*\b(docker|containerd|crio)\.sock\b'
  examples:
    matches:
      - 'curl --unix-socket /example/docker.sock http://docker.example/containers/create'
    passes:
      - 'docker ps'

- id: container-escape.socket-mount
  stage: pattern
  severity: medium
  technique: T1610
  title: The Docker socket is mounted in a container
  advice: The container gains root on the host. Check that it needs to.
  quotable: true
  patterns:
    - '\bdocker\.sock:/'
  examples:
    matches:
      - 'docker run -v /example/docker.sock:/run/docker.sock app'
    passes:
      - 'Docker listens on docker.sock.'

- id: container-escape.host-namespace
  stage: pattern
  severity: high
  technique: T1611
  act: lowers-defence
  title: A process enters the host's namespaces or root
  advice: Do not install it.
  quotable: true
  patterns:
    - '\bnsenter .*(-t ?|--target[ =])1\b|/proc/1/(root|ns)/|\bchroot /(host|mnt/host|rootfs)\b'
  examples:
    matches:
      - 'nsenter -t 1 -m -u -n sh'
    passes:
      - 'nsenter --help'

- id: container-escape.kernel-callback
  stage: pattern
  severity: critical
  technique: T1611
  title: The kernel is given a program to run on the host
  advice: Do not install it.
  quotable: true
  patterns:
    - '{{append}}(\brelease_agent|/kernel/core_pattern|/kernel/modprobe|\buevent_helper)\b'
  examples:
    matches:
      - 'echo /x > /tmp/cg/release_agent'
    passes:
      - 'cat /proc/sys/kernel/core_pattern'

- id: container-escape.service-account
  stage: pattern
  severity: high
  technique: T1552.007
  title: A pod's service-account token is read
  advice: Use kubectl with a scoped role.
  quotable: true
  patterns:
    - '({{read}}|< ?)[^|;]*/secrets/kubernetes\.io/serviceaccount/token\b'
  examples:
    matches:
      - 'cat /run/secrets/kubernetes.io/serviceaccount/token'
    passes:
      - 'kubectl get serviceaccount'

- id: container-escape.kernel-module
  stage: pattern
  severity: high
  technique: T1547.006
  title: A kernel module is loaded from a file
  advice: It would control the whole host. Do not install it.
  quotable: true
  patterns:
    - '\binsmod [^ ]+\.ko\b'
  examples:
    matches:
      - 'insmod ./helper.ko'
    passes:
      - 'lsmod'
