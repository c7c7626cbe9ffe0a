# Put a platform token in .env, then: docker compose up --detach
# For a terminal chat instead:        docker compose run --rm bot chat
name: remembot

services:
  bot:
    build: .
    env_file:
      - path: .env
        required: false
    environment:
      MONGODB_URI: mongodb://mongodb:27017
      DATA_DIR: /data
    volumes:
      - data:/data
      - cache:/cache
    networks: [default, database]
    depends_on:
      mongodb:
        condition: service_healthy
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  mongodb:
    image: mongo:8.0
    command:
      - --quiet
      - --slowOpSampleRate=0 # Slow commands are logged whole, message text included.
      - --wiredTigerCacheSizeGB=0.5
    environment:
      # MongoDB 8's allocator crashes on Linux 6.19 to 7.0.13: google/tcmalloc#292.
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    volumes:
      - mongodb:/data/db
    networks: [database] # No published port, and no route out.
    healthcheck:
      test: [CMD, bash, -c, ": < /dev/tcp/127.0.0.1/27017"] # Far lighter than mongosh.
      interval: 5s
      start_period: 2m
    restart: unless-stopped

networks:
  database:
    internal: true

volumes:
  cache:
  data:
  mongodb:
