# Traefik 3 in front of two replicas. From this folder:
#     traefik --configFile=traefik.yml
# This one file serves as both the static and the dynamic configuration.

global:
  checkNewVersion: false

entryPoints:
  grpc:
    address: 127.0.0.1:50051
    http2:
      # By default a connection may have 250 calls open, and the rest wait in silence.
      maxConcurrentStreams: 4096
    transport:
      respondingTimeouts:
        # The default of 60 s ends every match that lasts longer. The server has its own timeouts.
        readTimeout: 0

providers:
  file:
    filename: traefik.yml

http:
  routers:
    coinrow:
      rule: PathPrefix(`/`)
      service: coinrow
  services:
    coinrow:
      loadBalancer:
        servers:
          - url: h2c://127.0.0.1:50052
          - url: h2c://127.0.0.1:50053
        healthCheck:
          mode: grpc
          interval: 2s
          timeout: 1s
