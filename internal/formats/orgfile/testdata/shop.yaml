org: shop
description: Sells bicycles.

roles:
  builder:
    description: |
      # Builder

      Keep changes small: one fix each.
    tools: [publish]
    streams: [news]
  chief:
    description: Sets the order of work.

pods:
  web:
    repo: https://git.example.com/shop/web.git
    base: main
    gate: go vet ./... && test -z "$(gofmt -l .)"
    budget: {usd: 12.5, per: month}
    check_timeout: 1h30m

positions:
  web-chief: {role: chief, pod: web, subscribes: [news, tickets]}
  web-dev:
    role: builder
    pod: web
    reports_to: web-chief
    subscribes:
      - {stream: news, filter: message.subject.contains("web")}

workers:
  owner: {kind: human, position: web-chief}
  tidier:
    position: web-dev
    identity: Tidies the source.
    grants: [publish]
    secrets: {REGISTRY_KEY: registry}
    timeout: 10m
    shell:
      run: gofmt -w .
      cost_usd: 0.001

streams:
  news: {}
  tickets:
    tasks: {label: ready, pod: web}
    github: {repo: shop/web, events: ["*"], secret: hook}

settings:
  worker_policy: Be brief.
