format: plumbline-catalogue/1
name: terms
version: "1.0.0"
endpoints:
  api: {url: "http://127.0.0.1:8765"}
budget: 5
paceMs: 0
claims:
  - id: reward
    title: The reward is two coins.
    expected: two coins
    source: {url: "http://127.0.0.1:8765/terms.md", quote: "The reward is two whole coins.", measuredAt: "2026-12-25T00:00:00Z"}
    kind: http
    risk: read-only
    check: quantity
    path: /terms
    with: {pointer: /reward, unit: base units, equals: 2 FLOP}
  - id: spends
    title: Staking costs funds.
    expected: a smaller balance
    source: {url: "http://127.0.0.1:8765/terms.md", path: staking, measuredAt: "2026-12-25T00:00:00Z"}
    kind: http
    risk: spends-test-funds
    check: unavailable
    reason: there is no write path
