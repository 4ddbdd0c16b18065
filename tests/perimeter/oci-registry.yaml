version: 0.1
storage: {filesystem: {rootdirectory: /tmp/registry}}
http:
  addr: ":443"
  tls: {certificate: /tls/certificate.pem, key: /tls/key.pem}
