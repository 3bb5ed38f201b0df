format: plumbline-catalogue/1
name: shop
version: "1.0.0"
endpoints:
  api:
    url: http://127.0.0.1:8000/v1
    headers:
      Authorization: {text: "Bearer ", env: SHOP_TOKEN}
budget: 20
paceMs: 100
placeholders:
  product: [{path: /products, pointer: /data/0/id}]
claims:
  - id: product-shape
    title: Products have an id and a name.
    expected: both members in every product
    source: {url: "https://shop.example/api.md", quote: "each with an integer `id` and a `name`", measuredAt: "2026-12-25T00:00:00Z"}
    kind: http
    risk: read-only
    check: schema
    path: /products
    with:
      schema:
        required: [data]
        properties:
          data: {items: {required: [id, name], properties: {id: {type: integer}, name: {type: string}}}}

  - id: product-paging
    title: The list is paged.
    expected: two pages of one make the page of two
    source: {url: "https://shop.example/api.md", quote: "The list is paged by `limit` and `offset`.", measuredAt: "2026-12-25T00:00:00Z"}
    kind: http
    risk: read-only
    check: pagination
    path: /products

  - id: zero-limit
    title: A limit of 0 is refused.
    expected: status 400
    source: {url: "https://shop.example/api.md", quote: "A `limit` under 1 is refused with 400.", measuredAt: "2026-12-25T00:00:00Z"}
    kind: http
    risk: read-only
    check: bad-input
    path: /products
    args: {limit: 0}
    with: {status: 400}

  - id: one-product
    title: A product is priced in euros.
    expected: status 200, and the currency EUR
    source: {url: "https://shop.example/api.md", quote: "gives one product, priced in euros", measuredAt: "2026-12-25T00:00:00Z"}
    kind: http
    risk: read-only
    check: value
    path: /products/$product
    with: {status: 200, json: {/currency: EUR}}

  - id: fee
    title: The fee is 2.5 %.
    expected: 25,000 parts per million
    source: {url: "https://shop.example/api.md", quote: "2.5 % of each sale", measuredAt: "2026-12-25T00:00:00Z"}
    kind: http
    risk: read-only
    check: quantity
    path: /terms
    with: {pointer: /feePpm, unit: ppm, equals: "2.5 %"}

  - id: refund-window
    title: Refunds are given for 14 days.
    expected: 336 hours
    source: {url: "https://shop.example/api.md", quote: "within 14 days", measuredAt: "2026-12-25T00:00:00Z"}
    kind: http
    risk: read-only
    check: quantity
    path: /terms
    with: {pointer: /refundHours, unit: hours, equals: 14 days}
