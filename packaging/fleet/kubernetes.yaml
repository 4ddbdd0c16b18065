# An agent whose skills are pulled from a registry. Replace each image and the reference, and first run:
#   kubectl create configmap skills-key --from-file=public.pem
#   kubectl create secret generic skills-login --from-file=config.json    # if the registry needs a login
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
spec:
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
    spec:
      automountServiceAccountToken: false
      initContainers:
        # The agent does not start until one pull has passed.
        - &puller
          name: first-pull
          image: registry.example/team/vault-skills:0.1.0
          args: [pull, "oci://registry.example/team/skills", --key, /key/public.pem, --out, /skills]
          env:
            - {name: REGISTRY_AUTH_FILE, value: /login/config.json}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          resources:
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: skills, mountPath: /skills}
            - {name: key, mountPath: /key, readOnly: true}
            - {name: login, mountPath: /login, readOnly: true}
      containers:
        - <<: *puller
          name: puller
          args: [pull, "oci://registry.example/team/skills", --key, /key/public.pem, --out, /skills, --watch]
        # Your agent, with the binary added, as the `agent` target of containers/Dockerfile builds it.
        - name: agent
          image: registry.example/team/agent:1.0
          command: [/usr/local/bin/vault-skills, guard, --key, /key/public.pem, /skills, --, my-agent]
          volumeMounts:
            - {name: skills, mountPath: /skills, readOnly: true}
            - {name: key, mountPath: /key, readOnly: true}
      volumes:
        - name: skills
          emptyDir: {}
        - name: key
          configMap: {name: skills-key}
        - name: login
          secret: {secretName: skills-login, optional: true}
