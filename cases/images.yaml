- id: size
  rule: image.patches
  models: some
  tags: [images]
  pattern: weighs
  each:
    one-pixel: {size: [1, 1]}
    just-under: {size: [27, 27]}
    one-wider: {size: [29, 28]}
    one-taller: {size: [28, 29]}
    just-over: {size: [29, 29]}
    two-patches: {size: [56, 56]}
    documented: {size: [1024, 768]}
    photograph: {size: [4032, 3024], encoding: png-bilevel}
    tall: {size: [30, 9000]}
  let: {body: {$use: image-turn}}

- id: extreme-size
  rule: image.patches
  tags: [images]
  models: one
  pattern: weighs
  each:
    wider-than-16-bits: {size: [70000, 29], encoding: png-bilevel}
    fifty-megapixels: {size: [8200, 6100], encoding: png-bilevel}
    wide-jpeg: {size: [40000, 29], encoding: jpeg-grey}
  let: {body: {$use: image-turn}}

# Some image libraries give up on so many pixels. A refusal is allowed, a made-up weight is not.
- id: two-hundred-megapixels
  rule: image.patches
  tags: [images]
  models: one
  pattern: weighs
  may_refuse: true
  # The extra field leaves the request out of the exact comparison, which would allow no refusal.
  let: {body: {$use: image-turn, service_tier: auto}, size: [14000, 14000], encoding: png-bilevel}

- id: place-in-a-result
  rule: image.patches
  endpoint: count_tokens
  tags: [images]
  models: one
  pattern: weighs
  each:
    first-of-two: {content: [{$use: image}, {$use: lead-part}, {$use: other}]}
    second-of-two: {content: [{$use: other}, {$use: lead-part}, {$use: image}]}
    failed: {failed: true}
    earlier-round: {later: [{$use: reply}, {$use: follow-up}]}
  let:
    size: [309, 85]
    other: {$image: {size: [100, 60]}}
    content: [{$use: lead-part}, {$use: image}]
    failed: false
    later: []
    body:
      tools: [{$use: anthropic-tool}]
      messages:
        - {$use: question}
        - {$use: using}
        - {role: user, content: [{$use: tool-result, content: {$use: content}, is_error: {$use: failed}}]}
        - {$times: {count: 1, items: {$use: later}}}

- id: documented-example
  rule: image.patches
  says: 1024 × 768 weighs 1,036, which is 1,035 more than one patch.
  tags: [images]
  requests:
    one-patch: {$use: image-turn, with: {image: {$image: {size: [28, 28]}}}}
    example: {$use: image-turn, with: {image: {$image: {size: [1024, 768], encoding: jpeg}}}}
  expect:
    - adds: {from: one-patch, to: example, exactly: 1035}

- id: encoding
  rule: image.patches
  tags: [images]
  models: one
  pattern: weighs
  each:
    png-palette: {encoding: png-palette}
    png-alpha: {encoding: png-alpha}
    png-16-bit: {encoding: png-16-bit}
    png-interlaced: {encoding: png-interlaced}
    png-animated: {encoding: png-animated}
    jpeg: {encoding: jpeg}
    jpeg-progressive: {encoding: jpeg-progressive}
    jpeg-grey: {encoding: jpeg-grey}
    jpeg-cmyk: {encoding: jpeg-cmyk}
    jpeg-thumbnail: {encoding: jpeg-thumbnail}
    jpeg-tables-first: {encoding: jpeg-tables-first}
    smallest-png: {encoding: png-bilevel, size: [1, 1]}
    smallest-jpeg: {encoding: jpeg-grey, size: [1, 1]}
    padded-png: {encoding: png, padding: 300000}
    padded-jpeg: {encoding: jpeg, padding: 300000}
  let: &odd-size {body: {$use: image-turn}, size: [309, 85]}

- id: megabytes
  rule: image.patches
  tags: [images, large]
  models: one
  pattern: weighs
  let: {<<: *odd-size, padding: 4000000}

- id: place
  rule: image.patches
  models: some
  tags: [images]
  pattern: weighs
  each:
    alone: {body: {messages: [{role: user, content: [{$use: image}]}]}}
    before-text: {body: {messages: [{role: user, content: [{$use: image}, {$use: lead-part}]}]}}
    first-of-two: {body: {messages: [{role: user, content: [{$use: lead-part}, {$use: image}, {$use: other}]}]}}
    second-of-two: {body: {messages: [{role: user, content: [{$use: lead-part}, {$use: other}, {$use: image}]}]}}
    after-one-alike: {body: {messages: [{role: user, content: [{$use: lead-part}, {$image: {size: {$use: size}}}, {$use: image}]}]}}
    earlier-turn: {body: {messages: [{role: user, content: [{$use: lead-part}, {$use: image}]}, {$use: reply}, {role: user, content: [{$use: lead-part}, {$use: other}]}]}}
    later-turn: {body: {messages: [{role: user, content: [{$use: lead-part}, {$use: other}]}, {$use: reply}, {role: user, content: [{$use: lead-part}, {$use: image}]}]}}
    beside-tools: {body: {$use: image-turn, tools: [{$use: tool}]}}
    beside-url: {body: {messages: [{role: user, content: [{$use: lead-part}, {$image: {url: "https://images.invalid/a.png"}}, {$use: image}]}]}}
    tool-result: {body: {$use: image-result}}
    padded-in-tool-result: {body: {$use: image-result}, padding: 20000, encoding: jpeg}
  let: {size: [309, 85], other: {$image: {size: [100, 60]}}}

- id: format
  rule: image.forms
  tags: [images]
  models: one
  pattern: weighs
  each:
    gif: {encoding: gif}
    gif-animated: {encoding: gif-animated}
    webp-lossy: {encoding: webp-lossy}
    webp-lossless: {encoding: webp-lossless}
    webp-alpha: {encoding: webp-alpha}
    webp-animated: {encoding: webp-animated}
    smallest-gif: {encoding: gif, size: [1, 1]}
    smallest-webp-lossy: {encoding: webp-lossy, size: [1, 1]}
    smallest-webp-lossless: {encoding: webp-lossless, size: [1, 1]}
    # WebP stores a size less one, except in its lossy form: these show a slip either way.
    webp-lossy-on-the-edge: {encoding: webp-lossy, size: [308, 84]}
    webp-lossless-on-the-edge: {encoding: webp-lossless, size: [308, 84]}
    webp-alpha-on-the-edge: {encoding: webp-alpha, size: [308, 84]}
  let: *odd-size

- id: detail
  rule: image.forms
  says: An image weighs the same at any `detail`.
  endpoint: tokenize
  tags: [images]
  requests:
    absent: {$use: image-turn, with: {image: {$image: {size: [1024, 768]}}}}
    low: {$use: image-turn, with: {image: {$image: {size: [1024, 768], detail: low}}}}
    high: {$use: image-turn, with: {image: {$image: {size: [1024, 768], detail: high}}}}
    auto: {$use: image-turn, with: {image: {$image: {size: [1024, 768], detail: auto}}}}
  expect:
    - equal: [absent, low, high, auto]

- id: adds
  rule: image.adds-exactly
  models: some
  says: An image adds its patches to a message, and nothing else.
  tags: [images]
  each:
    after-text: {with: [{$use: lead-part}, {$use: image}], adds: 6}
    before-text: {with: [{$use: image}, {$use: lead-part}], adds: 6}
    between-texts: {with: [{$use: lead-part}, {$use: image}, {$use: lead-part}], without: [{$use: lead-part}, {$use: lead-part}], adds: 6}
    three: {with: [{$use: lead-part}, {$use: image}, {$use: image}, {$use: image}], adds: 18}
    tool-result:
      with: [{$use: lead-part}, {$use: image}]
      adds: 6
      body: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: {$use: content}}]}
  let:
    image: {$image: {size: [84, 56]}}
    without: [{$use: lead-part}]
    body: {messages: [{role: user, content: {$use: content}}]}
  requests:
    without: {$use: body, with: {content: {$use: without}}}
    with: {$use: body, with: {content: {$use: with}}}
  expect:
    - adds: {from: without, to: with, exactly: {$use: adds}}

- id: url
  rule: image.url
  models: some
  says: An image given by URL weighs as much as an inline 896 × 896.
  tags: [images]
  each:
    https: {url: "https://images.invalid/harbour.png"}
    http: {url: "http://images.invalid/harbour.jpg"}
    long-and-unnamed: {url: {$join: ["https://images.invalid/get?base64,data:=", {$repeat: {text: q7, times: 400}}]}}
    tool-result: {body: {$use: image-result}}
    twice: {body: {messages: [{role: user, content: [{$use: lead-part}, {$use: image}, {$use: image}]}]}}
  let: {body: {$use: image-turn}, url: "https://images.invalid/harbour.png"}
  requests:
    inline: {$use: body, with: {image: {$image: {size: [896, 896]}}}}
    linked: {$use: body, with: {image: {$image: {url: {$use: url}}}}}
  expect:
    - equal: [inline, linked]

- id: similar-urls
  rule: image.url
  says: Each image given by URL weighs 1,024.
  tags: [images]
  models: one
  each:
    query: {second: "https://images.invalid/get?id=2"}
    host: {second: "https://pictures.invalid/get?id=1"}
  let: {first: {$image: {url: "https://images.invalid/get?id=1"}}}
  requests:
    inline: {messages: [{role: user, content: [{$use: lead-part}, {$use: first}, {$image: {size: [896, 896]}}]}]}
    linked: {messages: [{role: user, content: [{$use: lead-part}, {$use: first}, {$image: {url: {$use: second}}}]}]}
  expect:
    - equal: [inline, linked]

- id: not-fetched
  rule: image.not-fetched
  says: An image given by URL is not downloaded.
  tags: [images]
  procedure: not-fetched
  may_refuse: true
  requests:
    in-a-turn: {$use: image-turn, with: {image: {$image: {url: {$join: [{$use: listener}, /turn.png]}}}}}
    in-a-result: {$use: image-result, with: {image: {$image: {url: {$join: [{$use: listener}, /result.png]}}}}}
  expect:
    - accepted: [in-a-turn, in-a-result]
