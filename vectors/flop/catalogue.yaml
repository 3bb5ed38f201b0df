# Titles and expectations are our own words. No source is quoted: each cites a path.
format: plumbline-catalogue/1
name: flop
version: "1.0.0"
endpoints:
  gateway: {url: "https://api.flop.network/v1/models"}
  mcp: {url: "https://mcp.flop.network/mcp", protocol: mcp-without-handshake}
budget: 80
paceMs: 500
timeoutSeconds: 20
profiles:
  ci:
    budget: 12
    claims: [gateway-contract, price-source-expiry, audit-rate, hosted-session-boundary, docs-initial-block-reward]
identity: {tool: flop_health, pointer: "/chain"}
unknownIdentity:
  genesisHash: no public read gives it
  specVersion: no public read gives it
placeholders:
  model:
    - {tool: flop_discover_models, pointer: "/models/served=true/modelHash"}
    - {tool: flop_discover_models, pointer: "/models/0/modelHash"}
  block:
    - {tool: flop_get_stats, pointer: "/stats/latestBlockNumber"}
  agent:
    - {tool: flop_list_settlements, args: {limit: 1}, pointer: "/data/0/agent"}
  miner:
    - {tool: flop_list_settlements, args: {limit: 1}, pointer: "/data/0/miner"}
  channel:
    - {tool: flop_list_settlements, args: {limit: 1}, pointer: "/data/0/channelId"}
  hashlock:
    - {tool: flop_indexer_query, args: {query: "{ htlcs(limit: 1) { hashLock } }"}, pointer: "/htlcs/0/hashLock"}
  skill:
    - {tool: flop_agent_pack_manifest, pointer: "/skills/0/id"}
  concept:
    - {tool: flop_knowledge_search, args: {query: protocol, limit: 1}, pointer: "/results/0/id"}
claims:
  - id: gateway-contract
    title: "The model list has the published structure."
    expected: "a list of models, each with id, object, created and owned_by"
    source: {url: "https://docs.flop.network/docs/sdk-references", path: "docs/sdk-references", measuredAt: "2026-11-05T22:52:19Z"}
    kind: http
    risk: read-only
    check: contracts

  - id: price-source-expiry
    title: "A price lasts two minutes; this is a habit that was seen, not a promise."
    expected: "expires_at is 120,000 ms after effective_at in every price source"
    source: {url: "https://api.flop.network/v1/models", path: "data[].x-flop.price_sources[]", measuredAt: "2026-11-05T22:52:19Z"}
    kind: http
    risk: read-only
    check: expiry

  - id: model-registry
    title: "Discovery lists only registered models."
    expected: "every discovered modelHash is in the trust root"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_discover_models.description", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: registry

  - id: model-serving
    title: "Discovery and the gateway agree on who serves each model."
    expected: "the same models and the same miners in both"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_discover_models.description", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: serving

  - id: settlement-conservation
    title: "Every escrow is fully accounted for."
    expected: "minerPaid + unusedEscrow + burned = escrow in every settlement"
    source: {url: "https://github.com/zkasuran/flop-lab/blob/38872e3/packages/mcp/src/api.ts", path: "packages/mcp/src/api.ts", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: settlements
    tool: flop_list_settlements

  - id: settlement-pagination
    title: "Settlements are paged correctly."
    expected: "two pages of one row make the page of two"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_list_settlements.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: pagination
    tool: flop_list_settlements

  - id: offer-pagination
    title: "Session offers are paged correctly."
    expected: "two pages of one row make the page of two"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_list_session_offers.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: pagination
    tool: flop_list_session_offers
    evidenceNeeded: "at least one open offer"

  - id: invalid-limit
    title: "A limit of 0 is refused."
    expected: "a JSON-RPC error or isError"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_list_settlements.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: bad-input
    tool: flop_list_settlements
    args: {limit: 0}

  - id: indexer-stats-fields
    title: "The statistics are fields of the indexer's schema."
    expected: "each key of get_stats is a field of the type Stats"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_stats.description", measuredAt: "2026-11-05T22:52:19Z"}
    kind: graphql
    risk: read-only
    check: graphql

  - id: simulated-tee-label
    title: "The simulated verifier says that it is simulated."
    expected: "verified false, status unverified, simulated true"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_verify_tee_quote.description", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: simulated

  - id: hosted-session-boundary
    title: "Nothing that writes is hosted."
    expected: "every tool is read-only, and none is flop_run_session"
    source: {url: "https://docs.flop.network/docs/send-to-specific-miner", path: "docs/send-to-specific-miner", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: hosted-read-only

  - id: offer-miner-selection
    title: "Offers can be filtered by miner."
    expected: "every offer returned is that miner's"
    source: {url: "https://docs.flop.network/docs/send-to-specific-miner", path: "docs/send-to-specific-miner", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: offer-miner-filter
    evidenceNeeded: "an open offer from a miner that has settled"

  - id: audit-rate
    title: "2.5 % of soft-tier work is audited."
    expected: "softTierSpotCheckRatePpm is 25000"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: audit

  - id: block-time
    title: "The block time is 1 s."
    expected: "1 s in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: block-size
    title: "The block size is 2 MB."
    expected: "2 MB in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: block-reward
    title: "The block reward is 96 FLOP."
    expected: "96 FLOP in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: halving
    title: "The time between halvings is 730 days."
    expected: "730 days in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: halving-count
    title: "The number of halvings is 5."
    expected: "5 in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: miner-share
    title: "The miners' share is 75 %."
    expected: "75 % in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: validator-share
    title: "The validators' share is 10 %."
    expected: "10 % in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: agent-share
    title: "The agents' share is 10 %."
    expected: "10 % in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: staker-share
    title: "The stakers' share is 5 %."
    expected: "5 % in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: validator-cap
    title: "The cap on validators is 1,000."
    expected: "1,000 in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: miner-stake
    title: "A miner's least stake is 10,000 FLOP."
    expected: "10,000 FLOP in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: challenge-window
    title: "The challenge window is about 7 days."
    expected: "about 7 days in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: response-deadline
    title: "The deadline for a response is 2 hours."
    expected: "2 hours in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: dispute-bond
    title: "The bond for a dispute is 100 FLOP."
    expected: "100 FLOP in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: fraud-slash
    title: "The slash for fraud is 100 %."
    expected: "100 % in the running chain"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: chain
    risk: read-only
    check: unavailable
    reason: "no public read shows what the chain enforces"
    evidenceNeeded: "versioned runtime state at a finalized block"

  - id: chaos-spend-limit
    title: "Spending past an account's cap is refused."
    expected: "the transaction is refused"
    source: {url: "https://docs.flop.network/docs/agent-accounts-and-spend-control", path: "docs/agent-accounts-and-spend-control", measuredAt: "2026-11-05T22:52:19Z"}
    kind: sdk
    risk: spends-test-funds
    check: unavailable
    reason: "Plumbline has no write path"
    evidenceNeeded: "a disposable wallet, a faucet that matches the genesis, and a write transport"

  - id: chaos-session-budget
    title: "A session key cannot spend more than it has left."
    expected: "the transaction is refused"
    source: {url: "pkg:npm/@flop-labs/sdk@0.4.0", path: "README.md", measuredAt: "2026-11-05T22:52:19Z"}
    kind: sdk
    risk: spends-test-funds
    check: unavailable
    reason: "Plumbline has no write path"
    evidenceNeeded: "a disposable wallet, a faucet that matches the genesis, and a write transport"

  - id: chaos-htlc-refund
    title: "A refund works after the timelock, and not before."
    expected: "an early refund is refused, and a late one paid"
    source: {url: "https://docs.flop.network/docs/atomic-swaps", path: "docs/atomic-swaps", measuredAt: "2026-11-05T22:52:19Z"}
    kind: sdk
    risk: spends-test-funds
    check: unavailable
    reason: "Plumbline has no write path"
    evidenceNeeded: "a disposable wallet, a faucet that matches the genesis, and a write transport"

  - id: chaos-escrow-ceiling
    title: "An escrow stays within its ceiling, fees apart."
    expected: "no more than the ceiling is locked"
    source: {url: "https://docs.flop.network/docs/send-to-specific-miner", path: "docs/send-to-specific-miner", measuredAt: "2026-11-05T22:52:19Z"}
    kind: sdk
    risk: spends-test-funds
    check: unavailable
    reason: "Plumbline has no write path"
    evidenceNeeded: "a disposable wallet, a faucet that matches the genesis, and a write transport"

  - id: chaos-expiry-refund
    title: "An escrow that no miner acknowledged returns on expiry."
    expected: "the whole escrow comes back"
    source: {url: "https://docs.flop.network/docs/send-to-specific-miner", path: "docs/send-to-specific-miner", measuredAt: "2026-11-05T22:52:19Z"}
    kind: sdk
    risk: spends-test-funds
    check: unavailable
    reason: "Plumbline has no write path"
    evidenceNeeded: "a disposable wallet, a faucet that matches the genesis, and a write transport"

  - id: mcp-health
    title: "The tool flop_health answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_health.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_health

  - id: mcp-trust-root
    title: "The tool flop_trust_root answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_trust_root.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_trust_root

  - id: mcp-list-session-offers
    title: "The tool flop_list_session_offers answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_list_session_offers.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_list_session_offers

  - id: mcp-list-settlements
    title: "The tool flop_list_settlements answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_list_settlements.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_list_settlements

  - id: mcp-list-swaps
    title: "The tool flop_list_swaps answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_list_swaps.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_list_swaps

  - id: mcp-get-stats
    title: "The tool flop_get_stats answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_stats.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_get_stats

  - id: mcp-get-poui-leaderboard
    title: "The tool flop_get_poui_leaderboard answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_poui_leaderboard.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_get_poui_leaderboard

  - id: mcp-get-tcb-status
    title: "The tool flop_get_tcb_status answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_tcb_status.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_get_tcb_status

  - id: mcp-discover-models
    title: "The tool flop_discover_models answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_discover_models.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_discover_models

  - id: mcp-compare-pricing
    title: "The tool flop_compare_pricing answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_compare_pricing.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_compare_pricing

  - id: mcp-list-providers
    title: "The tool flop_list_providers answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_list_providers.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_list_providers

  - id: mcp-agent-pack-manifest
    title: "The tool flop_agent_pack_manifest answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_agent_pack_manifest.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_agent_pack_manifest

  - id: mcp-agent-pack-install
    title: "The tool flop_agent_pack_install answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_agent_pack_install.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_agent_pack_install

  - id: mcp-knowledge-manifest
    title: "The tool flop_knowledge_manifest answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_knowledge_manifest.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_knowledge_manifest

  - id: mcp-get-balance
    title: "The tool flop_get_balance answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_balance.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_get_balance
    args: {address: "$agent"}

  - id: mcp-check-htlc
    title: "The tool flop_check_htlc answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_check_htlc.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_check_htlc
    args: {hash_lock: "$hashlock"}

  - id: mcp-get-inference-receipt
    title: "The tool flop_get_inference_receipt answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_inference_receipt.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_get_inference_receipt
    args: {hash_lock: "$hashlock"}

  - id: mcp-check-session
    title: "The tool flop_check_session answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_check_session.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_check_session
    args: {owner: "$agent", delegate: "$miner"}

  - id: mcp-get-compute-channel
    title: "The tool flop_get_compute_channel answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_compute_channel.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_get_compute_channel
    args: {channel_id: "$channel"}

  - id: mcp-get-block
    title: "The tool flop_get_block answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_block.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_get_block
    args: {number: "$block"}

  - id: mcp-get-result
    title: "The tool flop_get_result answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_result.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_get_result
    args: {task_id: "$hashlock"}

  - id: mcp-indexer-query
    title: "The tool flop_indexer_query answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_indexer_query.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_indexer_query
    args: {query: "{ __schema { queryType { name } } }"}

  - id: mcp-verify-tee-quote
    title: "The tool flop_verify_tee_quote answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_verify_tee_quote.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_verify_tee_quote
    args: {quote_hex: "0x00"}

  - id: mcp-find-best-miner
    title: "The tool flop_find_best_miner answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_find_best_miner.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_find_best_miner
    args: {model_hash: "$model"}

  - id: mcp-estimate-cost
    title: "The tool flop_estimate_cost answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_estimate_cost.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_estimate_cost
    args: {model_hash: "$model", prompt_length: 1}

  - id: mcp-estimate-inference-cost
    title: "The tool flop_estimate_inference_cost answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_estimate_inference_cost.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_estimate_inference_cost
    args: {model_hash: "$model", input_tokens: 1}

  - id: mcp-get-model-info
    title: "The tool flop_get_model_info answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_model_info.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_get_model_info
    args: {model_id: "$model"}

  - id: mcp-get-model-pricing
    title: "The tool flop_get_model_pricing answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_model_pricing.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_get_model_pricing
    args: {model_id: "$model"}

  - id: mcp-agent-skill-get
    title: "The tool flop_agent_skill_get answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_agent_skill_get.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_agent_skill_get
    args: {id_or_path: "$skill"}

  - id: mcp-knowledge-search
    title: "The tool flop_knowledge_search answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_knowledge_search.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_knowledge_search
    args: {query: protocol}

  - id: mcp-explain-requirement
    title: "The tool flop_explain_requirement answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_explain_requirement.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_explain_requirement
    args: {id: "R9.5"}

  - id: mcp-knowledge-get
    title: "The tool flop_knowledge_get answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_knowledge_get.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: probe
    tool: flop_knowledge_get
    args: {id_or_path: "$concept"}

  - id: mcp-get-agent-card
    title: "The tool flop_get_agent_card answers."
    expected: "a result that fits its output schema, or else a JSON object or array"
    source: {url: "https://mcp.flop.network/mcp", path: "tools/list#flop_get_agent_card.inputSchema", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: unavailable
    tool: flop_get_agent_card
    reason: "no read gives an agent_id to ask for"

  - id: docs-initial-block-reward
    title: "The docs and the parameter table agree on initial_block_reward."
    expected: "96 FLOP"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: initial_block_reward, value: "96", unit: "FLOP"}

  - id: docs-halving-interval-blocks
    title: "The docs and the parameter table agree on halving_interval_blocks."
    expected: "63072000 blocks"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: halving_interval_blocks, value: "63072000", unit: blocks}

  - id: docs-max-halvings
    title: "The docs and the parameter table agree on max_halvings."
    expected: "5 count"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: max_halvings, value: "5", unit: count}

  - id: docs-miner-share-ppt
    title: "The docs and the parameter table agree on miner_share_ppt."
    expected: "75 %"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: miner_share_ppt, value: "75", unit: "%"}

  - id: docs-validator-share-ppt
    title: "The docs and the parameter table agree on validator_share_ppt."
    expected: "10 %"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: validator_share_ppt, value: "10", unit: "%"}

  - id: docs-agent-share-ppt
    title: "The docs and the parameter table agree on agent_share_ppt."
    expected: "10 %"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: agent_share_ppt, value: "10", unit: "%"}

  - id: docs-staker-share-ppt
    title: "The docs and the parameter table agree on staker_share_ppt."
    expected: "5 %"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: staker_share_ppt, value: "5", unit: "%"}

  - id: docs-validator-active-set-cap
    title: "The docs and the parameter table agree on validator_active_set_cap."
    expected: "1000 validators"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: validator_active_set_cap, value: "1000", unit: validators}

  - id: docs-min-miner-self-stake
    title: "The docs and the parameter table agree on min_miner_self_stake."
    expected: "10000 FLOP"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: min_miner_self_stake, value: "10000", unit: "FLOP"}

  - id: docs-miner-stake-revocation-latency-blocks
    title: "The docs and the parameter table agree on miner_stake_revocation_latency_blocks."
    expected: "604800 blocks"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: miner_stake_revocation_latency_blocks, value: "604800", unit: blocks}

  - id: docs-soft-tier-spot-check-rate-ppm
    title: "The docs and the parameter table agree on soft_tier_spot_check_rate_ppm."
    expected: "2.5 %"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: soft_tier_spot_check_rate_ppm, value: "2.5", unit: "%"}

  - id: docs-channel-challenger-bond
    title: "The docs and the parameter table agree on channel_challenger_bond."
    expected: "100 FLOP"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: channel_challenger_bond, value: "100", unit: "FLOP"}

  - id: docs-slash-fraud-percent
    title: "The docs and the parameter table agree on slash_fraud_percent."
    expected: "100 %"
    source: {url: "https://docs.flop.network/docs/protocol-parameters", path: "docs/protocol-parameters", measuredAt: "2026-11-05T22:52:19Z"}
    kind: mcp
    risk: read-only
    check: catalog-parameter
    args: {name: slash_fraud_percent, value: "100", unit: "%"}
